"""Fixtures for every test area: one real Kafka broker and the shipped model."""

import pytest
from hypothesis import HealthCheck, settings

from adestream import Extractor
from adestream.local.broker import Broker

# The same examples on every run, and no verdict that depends on how busy the machine is.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def broker():
    """Shared by all tests: give topics and groups names of your own, and leave it running."""
    with Broker() as running:
        yield running


@pytest.fixture(scope="session")
def extractor():
    return Extractor.load()

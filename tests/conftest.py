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


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail the run if any test was skipped")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter.stats.get("skipped"):
        reporter.write_line("\nFailing, because --no-skips was given and tests were skipped.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def broker():
    """Shared by all tests: give topics and groups names of your own, and leave it running."""
    with Broker() as running:
        yield running


@pytest.fixture(scope="session")
def extractor():
    return Extractor.load()

import pytest

from coding.marked import load


@pytest.fixture(scope="session")
def coder():
    return load()

from contextlib import ExitStack, closing

import pytest

from streaming.harness import DELIVERIES, Stream


@pytest.fixture
def stream_on(tmp_path):
    with ExitStack() as streams:
        yield lambda broker, **settings: streams.enter_context(closing(Stream(broker, tmp_path, **settings)))


@pytest.fixture
def stream(stream_on, broker):
    return stream_on(broker)


@pytest.fixture(params=DELIVERIES)
def delivery(request):
    return request.param

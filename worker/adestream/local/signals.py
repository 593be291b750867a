"""Make every polite way of ending a command unwind its `with` blocks."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class _Stopped(BaseException):
    pass


def _unwind(*_: object) -> None:
    # A second Ctrl-C must not cut the clean-up short.
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise _Stopped


@contextmanager
def until_stopped() -> Iterator[None]:
    """Leave the block quietly on Ctrl-C, SIGTERM or a closed terminal."""
    previous = {number: signal.signal(number, _unwind) for number in _STOP_SIGNALS}
    try:
        yield
    except _Stopped:
        pass
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)

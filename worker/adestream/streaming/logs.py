"""JSON logs on standard error that cannot carry a narrative or a secret.

Our own messages name positions and codes. Whatever others wrote may quote data, so an exception
shows only its type and frames, and a library's message only its fixed words and numbers.
"""

import json
import logging
import sys
import threading
import traceback
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

REPEAT_SECONDS = 60


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": record.getMessage() if _is_ours(record) else _censored_message(record),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)
            line["exception"] = type(error).__name__
            line["frames"] = [f"{Path(frame.filename).name}:{frame.lineno} {frame.name}" for frame in frames]
        return json.dumps(line)


class Unrepeated(logging.Filter):
    """Passes each line of a library once a minute: in an outage, the Kafka client writes dozens a second."""

    def __init__(self) -> None:
        super().__init__()
        self._passed_at: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        line = (record.pathname, record.lineno)
        if not _is_ours(record) and record.created - self._passed_at.get(line, 0) < REPEAT_SECONDS:
            return False
        self._passed_at[line] = record.created
        return True


def configure() -> None:
    """Take over every way in which Python prints a message or a traceback."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    handler.addFilter(Unrepeated())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # Its report of a failed log call prints the arguments.
    log = logging.getLogger("adestream")
    log.setLevel(logging.INFO)
    sys.excepthook = lambda _, error, __: log.error("crashed", exc_info=error)
    threading.excepthook = lambda failure: log.error("thread crashed", exc_info=failure.exc_value)
    sys.unraisablehook = lambda failure: log.warning("clean-up failed", exc_info=failure.exc_value)
    show_kafka_client(False)


def show_kafka_client(shown: bool) -> None:
    """Hidden during start-up, where one line with the remedy says more."""
    logging.getLogger("kafka").propagate = shown


def fields(**values: object) -> dict[str, Any]:
    """For `extra=`: further keys of the line."""
    return {"fields": values}


def _is_ours(record: logging.LogRecord) -> bool:
    return record.name.partition(".")[0] == "adestream"


def _censored_message(record: logging.LogRecord) -> str:
    if isinstance(record.msg, str) and isinstance(record.args, tuple) and record.args:
        return record.msg % tuple(map(_censored, record.args))
    # With no arguments there is no telling a fixed message from one that was formatted already.
    return f"{_censored(record.msg)} at {record.filename}:{record.lineno}"


def _censored(value: object) -> object:
    return value if isinstance(value, int | float) else f"<{type(value).__name__}>"

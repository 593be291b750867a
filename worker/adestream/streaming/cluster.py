"""Ask the cluster whether work can start, and say in one line what to mend if it cannot."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

from kafka import KafkaAdminClient
from kafka.admin import ConfigResource
from kafka.errors import (
    InvalidTopicError,
    KafkaError,
    TopicAuthorizationFailedError,
    UnknownTopicOrPartitionError,
)

from adestream.errors import AdestreamError
from adestream.streaming.clients import open_client
from adestream.streaming.remedies import REFUSALS, UNEXPLAINED_HANG_UPS
from adestream.streaming.settings import Connection

REQUEST_TIMEOUT_MS = 5_000


class UnreachableError(AdestreamError):
    """No broker answers. Unlike a refusal, this may pass by itself."""


@dataclass(frozen=True)
class Topic:
    """What a topic accepts. A compacted one refuses messages that have no key."""

    name: str
    max_bytes: int
    compacted: bool


class Cluster:
    """An admin connection, for start-up checks and readiness."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._admin = _reach(connection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._admin.close()

    def require(self, name: str, *operations: str) -> list[int]:
        """The partitions of a topic that must exist, and allow this user the given ACL operations."""
        with self._answering():
            (topic,) = self._admin.describe_topics([name])
        if topic["error_code"] == UnknownTopicOrPartitionError.errno:
            raise AdestreamError(f"topic {name} does not exist; create it, or name another")
        if topic["error_code"] == InvalidTopicError.errno:
            raise AdestreamError(f"{name!r} is not a valid topic name; use letters, digits, '.', '_' and '-'")
        allowed = topic.get("authorized_operations") or ()
        if topic["error_code"] == TopicAuthorizationFailedError.errno or not set(operations) <= set(allowed):
            raise AdestreamError(f"access to topic {name} is denied; grant this user {' and '.join(operations)} on it")
        return sorted(partition["partition_index"] for partition in topic["partitions"])

    def writable(self, name: str) -> Topic:
        """One message that a topic rejects ends the producer, so its limits are learnt beforehand."""
        self.require(name, "WRITE", "DESCRIBE_CONFIGS")
        with self._answering():
            described = self._admin.describe_configs([ConfigResource("topic", name)], config_filter="all")
        config = described["topic"][name]
        if not config:
            raise UnreachableError(f"the broker cannot describe topic {name} yet; try again")
        return Topic(name, int(config["max.message.bytes"]["value"]), "compact" in config["cleanup.policy"]["value"])

    def holder(self, group: str, instance_id: str) -> str | None:
        """The id of the group's member that now goes by a static instance id."""
        with self._answering():
            members = self._admin.describe_groups([group])[group]["members"]
        return next((each["member_id"] for each in members if each["group_instance_id"] == instance_id), None)

    def answers(self) -> bool:
        try:
            self._admin.describe_topics([])
        except KafkaError:
            return False
        return True

    @contextmanager
    def _answering(self) -> Iterator[None]:
        try:
            yield
        except KafkaError as error:
            raise UnreachableError(
                f"{self._connection.bootstrap_servers} answered, but a broker that it names does not "
                f"({type(error).__name__}); check the cluster's advertised.listeners"
            ) from None


class _Refusals(logging.Handler):
    """kafka-python retries a refused login until it times out, and tells the cause only to its log."""

    remedy: str | None = None
    hung_up = False

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        self.hung_up |= "socket disconnected" in message or "Error receiving network data" in message
        self.remedy = next((remedy for sign, remedy in REFUSALS.items() if sign in message), self.remedy)


def _reach(connection: Connection) -> Any:
    """Try in ever longer attempts, so that a refusal is reported soon and a slow broker still gets its time."""
    deadline = time.monotonic() + connection.connect_timeout
    refusals, network_log = _Refusals(logging.WARNING), logging.getLogger("kafka.net")
    network_log.addHandler(refusals)
    try:
        attempt_seconds = 1.0
        while (seconds_left := deadline - time.monotonic()) > 0:
            timeout_ms = min(attempt_seconds, seconds_left) * 1000
            try:
                return open_client(
                    KafkaAdminClient, connection, bootstrap_timeout_ms=timeout_ms, request_timeout_ms=REQUEST_TIMEOUT_MS
                )
            except KafkaError:
                if refusals.remedy:
                    raise AdestreamError(f"the broker at {connection.bootstrap_servers} {refusals.remedy}") from None
                attempt_seconds *= 2
    finally:
        network_log.removeHandler(refusals)
    if refusals.hung_up and (guess := UNEXPLAINED_HANG_UPS.get(connection.protocol)):
        raise UnreachableError(f"the broker at {connection.bootstrap_servers} hung up: {guess}")
    raise UnreachableError(
        f"no Kafka broker answered at {connection.bootstrap_servers} over {connection.protocol} within "
        f"{connection.connect_timeout:g} s; check --bootstrap-servers and --security-protocol"
    )

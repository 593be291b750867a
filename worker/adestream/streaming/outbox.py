"""A producer that holds a bounded number of bytes, and on which no failed send goes unnoticed."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple, Self

from kafka import KafkaProducer
from kafka.errors import KafkaError
from kafka.record.default_records import DefaultRecordBatchBuilder

from adestream.streaming.clients import MIB, TUNING, open_client
from adestream.streaming.cluster import Topic
from adestream.streaming.settings import Connection

MAX_UNACKNOWLEDGED_BYTES = 8 * MIB
# A pending send also holds a future with its lock and lists.
BYTES_PER_FUTURE = 600

Headers = list[tuple[str, bytes]]


class Outgoing(NamedTuple):
    """A message that is ready to send."""

    topic: Topic
    key: bytes | None
    value: bytes
    headers: Headers

    @property
    def size(self) -> int:
        """At most this many bytes count against the topic's limit."""
        size: int = DefaultRecordBatchBuilder.estimate_size_in_bytes(self.key, self.value, self.headers)
        return size

    @property
    def fits(self) -> bool:
        return self.size <= self.topic.max_bytes


class Outbox:
    """Sends messages that fit their topics. They are safe only once `flush` has returned."""

    def __init__(self, connection: Connection, topics: Iterable[Topic], transactional_id: str | None = None) -> None:
        limits = [topic.max_bytes for topic in topics]
        batch_size = connection.client_settings.get("batch_size", TUNING["batch_size"])
        self.producer = open_client(
            KafkaProducer,
            connection,
            transactional_id=transactional_id,
            max_request_size=max(limits),
            batch_size=min(batch_size, *limits),  # A topic's limit applies to whole batches.
        )
        self._futures: list[Any] = []
        self._unacknowledged_bytes = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(KafkaError):
            self.producer.close(timeout=1)

    def send(self, message: Outgoing) -> None:
        self._futures.append(self.producer.send(message.topic.name, message.value, message.key, message.headers))
        self._unacknowledged_bytes += len(message.value) + BYTES_PER_FUTURE
        if self._unacknowledged_bytes > MAX_UNACKNOWLEDGED_BYTES:
            self.flush()

    def flush(self) -> None:
        """Wait for the broker's acknowledgements. The client's own `flush` returns normally after a failure."""
        self.producer.flush()
        for future in self._futures:
            future.get()
        self._futures.clear()
        self._unacknowledged_bytes = 0

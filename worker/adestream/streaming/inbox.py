"""A consumer that hands out batches bounded in bytes, each with the group membership that it was read under."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition

from adestream.streaming.clients import MIB, open_client
from adestream.streaming.messages import Incoming
from adestream.streaming.settings import Connection

POLL_MS = 500
BATCH_MESSAGES = 1_000
BATCH_BYTES = MIB
# The client counts messages, and fetches in compressed bytes. Small steps keep it from unpacking a flood at once.
STEP_MESSAGES = 40


class ExpelledError(Exception):
    """The group went on without this consumer."""


class Batch(NamedTuple):
    messages: list[Incoming]
    membership: Any

    @property
    def next_offsets(self) -> dict[Any, Any]:
        last = {message.partition: message for message in self.messages}.values()
        return {TopicPartition(each.topic, each.partition): OffsetAndMetadata(each.offset + 1, "", -1) for each in last}


class Inbox:
    def __init__(self, connection: Connection, topic: str, group: str, instance_id: str | None = None) -> None:
        self.consumer = open_client(KafkaConsumer, connection, [topic], group_id=group, group_instance_id=instance_id)
        self.consumer.subscribe([topic])
        self._member_id: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.consumer.close(timeout_ms=2_000)

    @property
    def generation(self) -> int | None:
        """Rises with each rebalance. None while this is no member of the group."""
        generation: int = self.consumer.group_metadata().generation_id
        return generation if generation > 0 else None

    def take(self) -> list[Batch]:
        """What has arrived, without waiting for more. Commit all of it before the next call, which may rebalance."""
        step = self._poll(POLL_MS)
        membership = self._membership()
        taken, size = step.copy(), sum(map(_size, step))
        while len(step) == STEP_MESSAGES and len(taken) < BATCH_MESSAGES and size < 0.9 * BATCH_BYTES:
            step = self._poll(0)
            taken += step
            size += sum(map(_size, step))
        if not self._member_id or self._membership() != membership:  # A later step may have begun a rebalance.
            self._put_back(taken)
            return []
        return [Batch(messages, membership) for messages in _bounded(taken)]

    def lag(self) -> dict[int, int]:
        """Messages still to read, for each partition of ours that has been fetched from."""
        lag = {}
        for partition in self.consumer.assignment():
            end = self.consumer.highwater(partition)
            if end is not None and (position := self.consumer.position(partition, timeout_ms=0)) is not None:
                lag[partition.partition] = max(end - position, 0)
        return lag

    def _membership(self) -> Any:
        """Once expelled, a consumer is not to be trusted.

        The broker takes a transaction's offsets from a non-member unchecked, and a consumer
        that was expelled in mid-rebalance comes back with positions that others have long passed.
        """
        membership = self.consumer.group_metadata()
        member_id = membership.member_id if membership.generation_id > 0 else None
        if self._member_id not in (None, member_id):
            raise ExpelledError
        self._member_id = member_id
        return membership

    def _poll(self, timeout_ms: int) -> list[Incoming]:
        return [message for messages in self.consumer.poll(timeout_ms, STEP_MESSAGES).values() for message in messages]

    def _put_back(self, taken: list[Incoming]) -> None:
        first_offsets = {TopicPartition(each.topic, each.partition): each.offset for each in reversed(taken)}
        for partition in first_offsets.keys() & self.consumer.assignment():
            self.consumer.seek(partition, first_offsets[partition])


def _size(message: Incoming) -> int:
    return len(message.value or b"")


def _bounded(messages: list[Incoming]) -> Iterator[list[Incoming]]:
    """Runs of at most `BATCH_BYTES`; a larger message stands alone."""
    start = size = 0
    for end, message_size in enumerate(map(_size, messages)):
        if size and size + message_size > BATCH_BYTES:
            yield messages[start:end]
            start, size = end, 0
        size += message_size
    if messages:
        yield messages[start:]

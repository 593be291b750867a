"""Send dead letters back to the input topic, once the cause of their failure has been mended."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.errors import KafkaError, KafkaTimeoutError

from adestream.errors import AdestreamError
from adestream.streaming.clients import open_client
from adestream.streaming.cluster import Cluster, Topic
from adestream.streaming.inbox import POLL_MS, STEP_MESSAGES
from adestream.streaming.messages import (
    ERROR_HEADER,
    OMITTED_HEADER,
    REPLAY_HEADER,
    SOURCE_HEADER,
    Incoming,
    Outgoing,
    position,
    senders_headers,
)
from adestream.streaming.outbox import Outbox
from adestream.streaming.remedies import raise_if_lasting
from adestream.streaming.settings import Connection, require_distinct_topics

PATIENCE_MS = 60_000


def replay(
    connection: Connection, dead_letter_topic: str, input_topic: str, group: str, on_refused: Callable[[str], None]
) -> Counter[str]:
    """Republish the dead letters that `group` has not yet replayed, up to the topic's present end. Counts by code.

    One that cannot be restored is told to `on_refused`, and the rest go on.
    """
    require_distinct_topics(dead_letter_topic, input_topic)
    with Cluster(connection) as cluster:
        partitions = [TopicPartition(dead_letter_topic, each) for each in cluster.require(dead_letter_topic, "READ")]
        target = cluster.writable(input_topic)
    replayed: Counter[str] = Counter()
    try:
        with (
            closing(open_client(KafkaConsumer, connection, group_id=group)) as letters,
            closing(open_client(KafkaConsumer, connection)) as originals,
            Outbox(connection, [target]) as outbox,
        ):
            letters.assign(partitions)
            for step in _read_up_to(letters, letters.end_offsets(partitions)):
                for letter in step:
                    try:
                        outbox.send(_restored(letter, originals, target))
                        replayed[_header(letter, ERROR_HEADER) or "unknown"] += 1
                    except AdestreamError as error:
                        on_refused(f"dead letter {position(letter)} was not replayed: {error}")
                outbox.flush()
                partition = TopicPartition(dead_letter_topic, step[-1].partition)
                letters.commit({partition: OffsetAndMetadata(step[-1].offset + 1, "", -1)})
    except KafkaError as error:
        raise_if_lasting(error, group)
        raise AdestreamError(f"the replay broke off ({type(error).__name__}); run it again to go on") from None
    return replayed


def _restored(letter: Incoming, originals: Any, target: Topic) -> Outgoing:
    source = _header(letter, SOURCE_HEADER)
    original = _fetch(originals, source) if _header(letter, OMITTED_HEADER) else letter
    headers = [header for header in senders_headers(original) if header[0] != REPLAY_HEADER]
    message = Outgoing(target, original.key, original.value or b"", [*headers, (REPLAY_HEADER, source.encode())])
    if not message.fits:
        message = message._replace(headers=headers)  # It fitted once, without our header.
    if obstacle := message.obstacle:
        raise AdestreamError(f"it {obstacle}")
    return message


def _fetch(consumer: Any, source: str) -> Incoming:
    """The input that a dead letter was too small to hold."""
    topic, number, offset = source.rsplit(":", 2)
    partition = TopicPartition(topic, int(number))
    if partition.partition in consumer.partitions_for_topic(topic):
        consumer.assign([partition])
        consumer.seek(partition, int(offset))
        end = min(int(offset) + 1, consumer.end_offsets([partition])[partition])
        for step in _read_up_to(consumer, {partition: end}):
            if position(step[0]) == source:
                return step[0]
    raise AdestreamError(f"its input, {source}, is no longer kept")


def _read_up_to(consumer: Any, end_by_partition: dict[Any, int]) -> Iterator[list[Incoming]]:
    """Runs of one partition's messages. What comes later is left, or a worker could feed us the same ones forever."""
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while any((consumer.position(each, PATIENCE_MS) or 0) < end for each, end in end_by_partition.items()):
        for partition, messages in consumer.poll(POLL_MS, STEP_MESSAGES).items():
            if wanted := [message for message in messages if message.offset < end_by_partition[partition]]:
                yield wanted
            deadline = time.monotonic() + PATIENCE_MS / 1000
        if time.monotonic() > deadline:
            raise KafkaTimeoutError


def _header(message: Incoming, name: str) -> str:
    return (dict(message.headers).get(name) or b"").decode(errors="replace")

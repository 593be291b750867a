"""Memory is bounded in bytes, however many messages wait and however well they compress."""

from hypothesis import given
from hypothesis import strategies as st
from kafka.record.default_records import DefaultRecordBatchBuilder

from adestream.streaming.cluster import Topic
from adestream.streaming.inbox import BATCH_BYTES, STEP_MESSAGES, Inbox, _bounded
from adestream.streaming.messages import Outgoing
from adestream.streaming.outbox import MAX_UNACKNOWLEDGED_BYTES, Outbox
from adestream.streaming.settings import Connection
from streaming.harness import wait_for


def test_a_compressed_backlog_is_unpacked_a_step_at_a_time(stream):
    value = b"x" * (BATCH_BYTES // 4)
    stream.send([value] * (4 * STEP_MESSAGES), compression_type="zstd")

    with Inbox(Connection(stream.broker.address), stream.input, stream.group) as inbox:
        batches = wait_for(inbox.take, "a batch")

    assert sum(len(batch.messages) for batch in batches) <= STEP_MESSAGES
    assert max(len(batch.messages) for batch in batches) == 4


def test_sending_waits_for_the_broker_before_it_holds_too_much(stream, monkeypatch):
    topic, value, futures = Topic(stream.input, 2**24, compacted=False), b"x" * 100_000, []
    # Left to itself, this client would hold everything for a minute.
    hoarding = Connection(stream.broker.address, client_settings={"batch_size": 2**24, "linger_ms": 60_000})
    with Outbox(hoarding, [topic]) as outbox:
        send = outbox.producer.send
        monkeypatch.setattr(outbox.producer, "send", lambda *given: futures.append(send(*given)) or futures[-1])
        for _ in range(3 * MAX_UNACKNOWLEDGED_BYTES // len(value)):
            outbox.send(Outgoing(topic, None, value, []))
            assert sum(not future.is_done for future in futures) * len(value) <= MAX_UNACKNOWLEDGED_BYTES


class Sized:
    def __init__(self, size):
        self.value = range(size)


@given(st.lists(st.integers(0, 2 * BATCH_BYTES).map(Sized)))
def test_batches_keep_every_message_in_order_within_the_bound(messages):
    batches = list(_bounded(messages))

    assert [message for batch in batches for message in batch] == messages
    for batch in batches:
        sizes = [len(message.value) for message in batch]
        assert sum(sizes) <= BATCH_BYTES or sum(sizes) == max(sizes)


PAYLOADS = st.sampled_from([0, 1, 63, 64, 8_191, 8_192, 2**20, 2**27]).map(range)  # Where a length needs a byte more.


@given(st.none() | PAYLOADS, PAYLOADS, st.lists(st.tuples(st.text(), PAYLOADS)))
def test_a_messages_size_is_never_below_the_clients_own_count(key, value, headers):
    size = Outgoing(Topic("any", 0, compacted=False), key, value, headers).size

    assert 0 <= size - DefaultRecordBatchBuilder.estimate_size_in_bytes(key, value, headers) <= 15 + 10 * len(headers)

"""`adestream replay`, and publishing."""

import json

import pytest
from kafka import TopicPartition
from kafka.errors import KafkaError

from adestream import AdestreamError, Narrative
from adestream.streaming.cluster import Topic
from adestream.streaming.messages import Outgoing
from adestream.streaming.outbox import Outbox
from adestream.streaming.publishing import publish
from adestream.streaming.settings import Connection
from streaming.harness import header, position

SMALL_TOPICS = {"output": {"max.message.bytes": 10_000}, "dead_letters": {"max.message.bytes": 20_000}}


def padded(key, size):
    value = json.dumps({"text": "fever", "meta": "x" * size}).encode()
    return {"key": key, "value": value, "headers": [("trace", key)], "partition": 0}


def test_dead_letters_become_records_once_the_cause_is_mended(stream_on, broker, delivery):
    stream = stream_on(broker, **SMALL_TOPICS)
    stream.send([padded(b"whole", 15_000), padded(b"pointer", 25_000), {"key": b"broken", "value": b"{"}])
    originals = {each.key: position(each) for each in stream.read(stream.input)}
    worker = stream.worker("--delivery", delivery)
    assert [len(answers) for answers in stream.audit()] == [0, 3]
    worker.stop()
    stream.configure(stream.output, {"max.message.bytes": 100_000})

    first, second = stream.replay(), stream.replay()

    assert (first.returncode, second.returncode) == (0, 0)
    assert first.stdout.split("\n", 1)[1].split() == ["2", "record_too_large", "1", "invalid_json"]
    assert second.stdout == f"Replayed 0 dead letters to {stream.input}.\n"
    stream.worker("--delivery", delivery)
    records, dead_letters = stream.audit()
    assert {each.key: len(json.loads(each.value)["meta"]) for each in records} == {b"whole": 15_000, b"pointer": 25_000}
    for each in [*records, dead_letters[-1]]:
        assert header(each, "adestream-replay-of") == originals[each.key]
    for each in records:
        assert [name for name, _ in each.headers] == ["trace", "adestream-replay-of", "adestream-source"]
    assert [each.key for each in dead_letters[3:]] == [b"broken"]


def test_an_input_that_is_no_longer_kept_is_reported_and_the_rest_go_on(stream_on, broker):
    stream = stream_on(broker, **SMALL_TOPICS)
    stream.send([padded(b"pointer", 25_000), padded(b"whole", 15_000)])
    worker = stream.worker()
    stream.audit()
    worker.stop()
    with stream.admin() as admin:
        admin.delete_records({TopicPartition(stream.input, 0): 2})

    result = stream.replay()

    assert result.returncode == 1
    assert f"its input, {stream.input}:0:0, is no longer kept" in result.stderr
    assert [each.key for each in stream.read(stream.input)] == [b"whole"]


def test_publishing_leaves_out_what_the_topic_would_reject(stream_on, broker):
    stream = stream_on(broker, input={"max.message.bytes": 2_000})
    narratives = [Narrative("x" * (5_000 if number == 7 else 100), f"case-{number}") for number in range(100)]

    with pytest.raises(AdestreamError, match=r"published 99 .* case-7 takes 5,1\d\d bytes; raise max.message.bytes"):
        publish(narratives, Connection(broker.address), stream.input)

    assert {each.key.decode() for each in stream.read(stream.input)} == {f"case-{n}" for n in range(100) if n != 7}


def test_a_rejected_send_is_not_taken_for_delivered(stream_on, broker):
    stream = stream_on(broker, input={"max.message.bytes": 2_000})
    misjudged = Topic(stream.input, max_bytes=10_000, compacted=False)

    with Outbox(Connection(broker.address), [misjudged]) as outbox:
        outbox.send(Outgoing(misjudged, None, b"x" * 5_000, []))
        with pytest.raises(KafkaError):
            outbox.flush()

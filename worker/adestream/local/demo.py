"""Send the sample narratives through a real broker and a real worker, and show what comes back."""

import time
from contextlib import ExitStack, closing

import msgspec
from rich.console import Console

from adestream.errors import AdestreamError
from adestream.files.terminal import show
from adestream.local.broker import Broker
from adestream.local.samples import SAMPLES
from adestream.local.topics import create_default_topics, reader
from adestream.local.worker import Worker
from adestream.records import Record
from adestream.streaming.publishing import publish
from adestream.streaming.settings import INPUT_TOPIC, OUTPUT_TOPIC, Connection

ANSWER_SECONDS = 120


def run(console: Console, keep_running: bool) -> None:
    with ExitStack() as started:
        console.print("Starting Apache Kafka. The first run downloads it, which takes about a minute.")
        broker = started.enter_context(Broker())
        create_default_topics(broker)
        worker = started.enter_context(Worker(broker))
        worker.wait_until_ready()
        console.print(f"Kafka is at {broker.address}")
        console.print(f"The worker's metrics are at {worker.url}/metrics")

        sent = publish(SAMPLES, Connection(broker.address))
        record_by_id = _await_records(broker, worker, sent)
        console.print(f"Sent {sent} narratives to the topic {INPUT_TOPIC}. From {OUTPUT_TOPIC} came:\n")
        for narrative in SAMPLES:
            show(console, narrative, record_by_id[str(narrative.id)])

        if keep_running:
            console.print(f"\nSend your own: adestream publish --bootstrap-servers {broker.address} FILE")
            console.print("Ctrl-C stops Kafka and the worker.")
            while broker.running:
                worker.require_running()
                time.sleep(0.5)
            raise broker.failure("Kafka stopped by itself")
    console.print("\nKafka and the worker have stopped. With --keep-running, they stay up.")


def _await_records(broker: Broker, worker: Worker, expected: int) -> dict[str, Record]:
    record_by_id: dict[str, Record] = {}
    deadline = time.monotonic() + ANSWER_SECONDS
    with closing(reader(broker, OUTPUT_TOPIC)) as consumer:
        while len(record_by_id) < expected:
            worker.require_running()
            if time.monotonic() > deadline:
                raise AdestreamError(f"only {len(record_by_id)} of {expected} records came back in {ANSWER_SECONDS} s")
            for messages in consumer.poll(timeout_ms=200).values():
                records = [msgspec.json.decode(message.value, type=Record) for message in messages]
                record_by_id |= {record.id: record for record in records}
    return record_by_id

"""Time the worker through a real Kafka broker: rates, scaling, latency, idle CPU, memory and start-up.

python benchmarks/stream.py --data DIR
"""

import statistics
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import get_args

import click
import msgspec
from kafka import KafkaProducer

from adestream import Extractor, Narrative
from adestream.local.broker import Broker
from adestream.local.signals import until_stopped
from adestream.local.topics import reader
from adestream.streaming.publishing import publish
from adestream.streaming.settings import Connection, Delivery
from fleet import Fleet, cpu_seconds, machine, megabytes, paused
from narratives import numbered

WORKER_COUNTS = (1, 2, 4)
STEADY_RATE = 200
NARRATIVES_A_CALL = 1000


def in_process_rate(narratives: Sequence[Narrative]) -> float:
    """Narratives a CPU second for extraction alone, with no JSON in or out."""
    extractor = Extractor.load()
    start = time.process_time()
    for first in range(0, len(narratives), NARRATIVES_A_CALL):
        extractor.extract(narratives[first : first + NARRATIVES_A_CALL])
    return len(narratives) / (time.process_time() - start)


def report_publishing(broker: Broker, narratives: Sequence[Narrative]) -> None:
    topic = broker.create_topic("published")
    cpu, wall = time.process_time(), time.perf_counter()
    count = publish(narratives, Connection(broker.address), topic)
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    print(f"publish: {count / wall:,.0f} narratives/s, {count / cpu:,.0f} a CPU second")


def drain(fleet: Fleet, narratives: Sequence[Narrative]) -> tuple[float, float]:
    """Narratives a worker CPU second, and a second of the clock, on a backlog that is whole when they begin."""
    fleet.wait_until_balanced()
    with paused(*fleet.workers):
        fleet.publish(narratives)
        cpu, wall = cpu_seconds(*fleet.workers), time.perf_counter()
    fleet.wait_until(lambda: sum(fleet.committed()) == len(narratives), "the backlog to drain")
    cpu, wall = cpu_seconds(*fleet.workers) - cpu, time.perf_counter() - wall

    def records() -> float:
        return sum(worker.metric("adestream_narratives_total", outcome="ok") for worker in fleet.workers)

    fleet.wait_until(lambda: records() >= len(narratives), "a record for every narrative")
    return len(narratives) / cpu, len(narratives) / wall


def report_rates(broker: Broker, narratives: Sequence[Narrative], in_process: float) -> None:
    print("\n| Delivery | Workers | A worker CPU second | Of in-process | A second | Peak MB a worker |")
    print("|---|--:|--:|--:|--:|--:|")
    for delivery in get_args(Delivery):
        for count in WORKER_COUNTS:
            with Fleet(broker, [f"--delivery={delivery}"]) as fleet:
                workers = [fleet.add_worker() for _ in range(count)]
                by_cpu, by_clock = drain(fleet, narratives)
                peak = max(megabytes(worker, peak=True) for worker in workers)
            print(
                f"| {delivery} | {count} | {by_cpu:,.0f} | {by_cpu / in_process:.0%} | {by_clock:,.0f} | {peak:.0f} |"
            )


def latencies(fleet: Fleet, narratives: Sequence[Narrative]) -> list[float]:
    """Seconds from each send, at a steady rate, until a `read_committed` consumer holds its record."""
    sent_at: dict[bytes, float] = {}
    received_at: dict[bytes, float] = {}

    def send() -> None:
        with closing(KafkaProducer(bootstrap_servers=fleet.broker.address, linger_ms=0)) as producer:
            start = time.perf_counter()
            for number, narrative in enumerate(narratives):
                time.sleep(max(0, start + number / STEADY_RATE - time.perf_counter()))
                key = str(narrative.id).encode()
                sent_at[key] = time.perf_counter()
                producer.send(fleet.input, msgspec.json.encode(narrative), key)

    def all_received() -> bool:
        for messages in consumer.poll(timeout_ms=200).values():
            for message in messages:
                received_at.setdefault(message.key, time.perf_counter())
        return len(received_at) == len(narratives)

    with closing(reader(fleet.broker, fleet.output)) as consumer, ThreadPoolExecutor(1) as pool:
        sending = pool.submit(send)
        fleet.wait_until(all_received, "the records", pause=0)
        sending.result()
    return [received_at[key] - sent for key, sent in sent_at.items()]


def report_light_load(broker: Broker, narratives: Sequence[Narrative], seconds: int) -> None:
    print(f"\nOne worker at {STEADY_RATE} narratives/s for {seconds} s, after a second in which the clients connect.")
    print("\n| Delivery | Start to ready, s | p50, ms | p99, ms | Idle, share of a core |")
    print("|---|--:|--:|--:|--:|")
    for delivery in get_args(Delivery):
        with Fleet(broker, [f"--delivery={delivery}"]) as fleet:
            start = time.perf_counter()
            worker = fleet.add_worker()
            worker.wait_until_ready()
            ready = time.perf_counter() - start

            waits = latencies(fleet, narratives[: STEADY_RATE * (seconds + 1)])[STEADY_RATE:]
            percentiles = statistics.quantiles([1000 * wait for wait in waits], n=100, method="inclusive")

            before = cpu_seconds(worker)
            time.sleep(seconds / 2)
            idle = (cpu_seconds(worker) - before) / (seconds / 2)
        print(f"| {delivery} | {ready:.2f} | {percentiles[49]:.1f} | {percentiles[98]:.1f} | {idle:.1%} |")


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--data", type=click.Path(exists=True, path_type=Path), required=True, help="Folder of the corpora.")
@click.option("--narratives", "count", type=click.IntRange(1), default=20_000, help="Size of each backlog.")
@click.option("--seconds", type=click.IntRange(1, 60), default=10, help="Length of each latency run.")
def main(data: Path, count: int, seconds: int) -> None:
    narratives = numbered(data, max(count, STEADY_RATE * (seconds + 1)))
    backlog = narratives[:count]
    characters = statistics.mean(len(narrative.text) for narrative in backlog)
    print(f"{machine()}\n{count:,} distinct narratives of {characters:,.0f} characters on average\n")
    in_process = in_process_rate(backlog)
    print(f"in-process: {in_process:,.0f} narratives a CPU second")
    with until_stopped(), Broker() as broker:
        report_publishing(broker, backlog)
        report_rates(broker, backlog, in_process)
        report_light_load(broker, narratives, seconds)


if __name__ == "__main__":
    main()

"""`adestream broker`."""

import time

import click

from adestream.cli.options import needs_extra


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=9092, help="Port on 127.0.0.1; 0 picks a free one.")
def broker(port: int) -> None:
    """Run a throw-away Apache Kafka with the default topics.

    Prints `ready HOST:PORT` once it serves. Ctrl-C stops it and deletes its data. The first run downloads Kafka,
    unless KAFKA_HOME names one.
    """
    with needs_extra("demo"):
        from adestream.local.broker import Broker
        from adestream.local.signals import until_stopped
        from adestream.local.topics import create_default_topics

    with until_stopped(), Broker(port) as kafka:
        create_default_topics(kafka)
        click.echo(f"ready {kafka.address}")
        while kafka.running:
            time.sleep(0.5)
        raise kafka.failure("Kafka stopped by itself")

"""The worker's default topics."""

from adestream.local.broker import Broker

INPUT, OUTPUT, DEAD_LETTERS = "narratives", "ade-records", "ade-dead-letters"


def create_default_topics(broker: Broker) -> None:
    for name in (INPUT, OUTPUT, DEAD_LETTERS):
        broker.create_topic(name)

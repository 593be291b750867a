"""Create the worker's default topics on a local broker, and read them."""

from kafka import KafkaConsumer, TopicPartition

from adestream.local.broker import Broker
from adestream.streaming.settings import DEAD_LETTER_TOPIC, INPUT_TOPIC, OUTPUT_TOPIC


def create_default_topics(broker: Broker) -> None:
    for name in (INPUT_TOPIC, OUTPUT_TOPIC, DEAD_LETTER_TOPIC):
        broker.create_topic(name)


def reader(broker: Broker, topic: str) -> KafkaConsumer:
    """A consumer of all the topic's committed messages, from the first. It joins no group."""
    consumer = KafkaConsumer(
        bootstrap_servers=broker.address,
        auto_offset_reset="earliest",
        isolation_level="read_committed",
        receive_message_max_bytes=2**30,
        max_poll_records=10_000,
    )
    consumer.assign([TopicPartition(topic, number) for number in consumer.partitions_for_topic(topic)])
    return consumer

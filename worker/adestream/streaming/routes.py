"""The worker's topics, checked before it takes a message."""

from dataclasses import dataclass

from adestream.errors import AdestreamError
from adestream.streaming.cluster import Cluster, Topic
from adestream.streaming.settings import WorkerSettings

# Room for a dead letter that is only a pointer, even with the longest topic name.
MIN_DEAD_LETTER_BYTES = 512


@dataclass(frozen=True)
class Routes:
    output: Topic
    dead_letters: Topic


def check_routes(cluster: Cluster, settings: WorkerSettings) -> Routes:
    cluster.require(settings.input_topic, "READ")
    output, dead_letters = cluster.writable(settings.output_topic), cluster.writable(settings.dead_letter_topic)
    if dead_letters.compacted:
        raise AdestreamError(
            f"topic {dead_letters.name} is compacted, which would drop dead letters; set its cleanup.policy to delete"
        )
    if dead_letters.max_bytes < MIN_DEAD_LETTER_BYTES:
        raise AdestreamError(
            f"topic {dead_letters.name} is too small for a dead letter; "
            f"raise its max.message.bytes from {dead_letters.max_bytes} to {MIN_DEAD_LETTER_BYTES} or more"
        )
    return Routes(output, dead_letters)

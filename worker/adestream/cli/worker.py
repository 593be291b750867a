"""`adestream worker`"""

from typing import Any, get_args

import click

from adestream.cli import options
from adestream.cli.connection import connection_options, dead_letter_topic, input_topic
from adestream.cli.options import option
from adestream.streaming.settings import Delivery, InputFormat, WorkerSettings

SECONDS = click.FloatRange(0, min_open=True)


@click.command()
@input_topic
@option("--output-topic", default=WorkerSettings.output_topic, help="Topic of records.")
@dead_letter_topic
@option("--group", default=WorkerSettings.group, help="Consumer group. Its workers share the input.")
@option("--instance-id", help="A lasting name, unique in the group: a restart under it causes no rebalance.")
@option(
    "--delivery",
    type=click.Choice(get_args(Delivery)),
    default=WorkerSettings.delivery,
    help="Whether a failure may repeat a record. Neither loses one.",
)
@option(
    "--input-format",
    type=click.Choice(get_args(InputFormat)),
    default=WorkerSettings.input_format,
    help="A message is a JSON object, or the bare text in UTF-8.",
)
@option("--text-field", default=WorkerSettings.text_field, help="JSON field that holds the text.")
@option("--id-field", default=WorkerSettings.id_field, help="JSON field that holds the id.")
@options.source
@options.model
@options.meddra
@options.serious_threshold
@options.summary_sentences
@option("--processes", type=click.IntRange(1), default=WorkerSettings.processes, help="Each uses one core.")
@option("--metrics-host", default=WorkerSettings.metrics_host, help="Address of /metrics, /healthz and /readyz.")
@option(
    "--metrics-port", type=click.IntRange(0, 65535), default=WorkerSettings.metrics_port, help="0 picks a free port."
)
@option("--stop-timeout", type=SECONDS, default=WorkerSettings.stop_timeout, help="Seconds to finish after SIGTERM.")
@option(
    "--stuck-timeout",
    type=SECONDS,
    default=WorkerSettings.stuck_timeout,
    help="Seconds without progress, while the broker answers, after which /healthz fails.",
)
@connection_options
def worker(**values: Any) -> None:
    """Consume narratives from Kafka and publish their records."""
    from adestream.streaming.supervisor import serve

    serve(WorkerSettings(**values))

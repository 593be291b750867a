"""`adestream publish`: from files to the input topic."""

from itertools import chain
from typing import Any

import click

from adestream.cli import reading
from adestream.cli.connection import connection_options, input_topic
from adestream.files.inputs import Inputs
from adestream.files.progress import Progress
from adestream.files.readers.base import ReadOptions, Rejection
from adestream.streaming.settings import Connection


@click.command()
@click.argument("paths", metavar="FILE|FOLDER|-...", nargs=-1, required=True, type=reading.PATH)
@input_topic
@reading.read_options
@reading.quiet
@connection_options
def publish(paths: tuple[str, ...], input_topic: str, quiet: bool, connection: Connection, **how_to_read: Any) -> None:
    """Send the narratives in files to the input topic.

    Reads what extract reads. Exits with 3 when some inputs were left out, and names each on standard error.
    """
    from adestream.streaming import publishing

    progress = Progress(Inputs(paths, ReadOptions(**how_to_read)), quiet=quiet)
    narratives = chain.from_iterable(progress.batches())
    sent = publishing.publish(
        narratives, connection, input_topic, lambda cause: progress.reject(Rejection(input_topic, cause))
    )
    click.echo(f"Published {sent:,} {'narrative' if sent == 1 else 'narratives'} to {input_topic}.")
    reading.finish(progress)

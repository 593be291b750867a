"""`adestream demo`."""

import click

from adestream.cli.options import needs_extra


@click.command()
@click.option("--keep-running", is_flag=True, help="Leave Kafka and the worker up until Ctrl-C.")
def demo(keep_running: bool) -> None:
    """Run Kafka and a worker, and show sample narratives' records."""
    from rich.console import Console

    with needs_extra("demo"):
        from adestream.local.demo import run
        from adestream.local.signals import until_stopped

    with until_stopped():
        run(Console(highlight=False, markup=False), keep_running)

"""Options that several commands share. Each is also an `ADESTREAM_` environment variable."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from adestream.errors import AdestreamError
from adestream.narratives import SOURCES

Command = TypeVar("Command", bound=Callable[..., Any])
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def option(flag: str, **settings: Any) -> Callable[[Command], Command]:
    """`--input-topic` is also `ADESTREAM_INPUT_TOPIC`."""
    variable = "ADESTREAM_" + flag.removeprefix("--").replace("-", "_").upper()
    return click.option(flag, envvar=variable, show_envvar=True, **settings)


source = option("--source", type=click.Choice(SOURCES), default="report", help="Kind of text, where none is given.")
model = option("--model", type=FOLDER, help="Model bundle. Default: the shipped one.")
meddra = option("--meddra", type=FOLDER, help="Your licensed MedDRA release, to add codes and organ classes.")
serious_threshold = option(
    "--serious-threshold",
    type=click.FloatRange(0, 1),
    help="Score from which a case is serious. Default: the bundle's.",
)
summary_sentences = option(
    "--summary-sentences", type=click.IntRange(0), default=3, help="Most sentences in a summary."
)


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional dependency, so that a missing one says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise AdestreamError(f"{error.name} is not installed; in the checkout, run: pip install '.[{extra}]'") from None

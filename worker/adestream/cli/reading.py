"""What `extract` and `publish` share: the options that say how files are read, and the exit status."""

import codecs
from collections.abc import Callable
from typing import Any

import click

from adestream.cli import options
from adestream.files.inputs import MODULE_OF_FORMAT
from adestream.files.progress import Progress

SOME_LEFT_OUT = 3
PATH = click.Path(exists=True, allow_dash=True)


def _codec_name(_context: click.Context, _option: click.Parameter, encoding: str | None) -> str | None:
    if encoding is None:
        return None
    try:
        "".encode(encoding)  # Unlike a look-up, this refuses codecs that are not for text.
    except (LookupError, UnicodeError):
        raise click.BadParameter("no such encoding; try utf-8, cp1252 or utf-16") from None
    return codecs.lookup(encoding).name


_OPTIONS: list[Callable[[Any], Any]] = [
    options.source,
    options.option("--text-field", help="Column or JSON field with the narrative. Default: found by its name."),
    options.option("--id-field", help="Column or JSON field with the id. Default: found by its name."),
    options.option("--encoding", callback=_codec_name, help="Of text files, such as cp1252. Default: UTF-8."),
    options.option("--read-as", type=click.Choice(MODULE_OF_FORMAT), help="Input format. Default: by file suffix."),
    options.option("--sheet", help="Worksheet to read. Default: each that has a narrative column."),
]
quiet = click.option("-q", "--quiet", is_flag=True, help="Show no progress.")


def read_options(command: options.Command) -> options.Command:
    """Adds one option for each field of `ReadOptions`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def finish(progress: Progress) -> None:
    progress.finish()
    if progress.rejections:
        raise click.exceptions.Exit(SOME_LEFT_OUT)

"""`adestream evaluate`: measure a bundle on the public corpora."""

from pathlib import Path
from typing import Literal

import click
from rich.console import Console

from adestream.bundle import MODEL_CARD, shipped_folder
from adestream.cli import options
from adestream.errors import AdestreamError
from adestream.extraction.pipeline import Extractor


@click.command()
@click.argument("sets", metavar="[SET]...", nargs=-1)
@options.option("--data", type=options.FOLDER, required=True, help="Folder of corpora, laid out as in docs/data.md.")
@options.model
@click.option("--split", type=click.Choice(["dev", "test"]), default="test", help="Tune on dev; report test.")
@click.option("--format", "output_format", type=click.Choice(["text", "markdown"]), default="text")
@click.option("--check", is_flag=True, help="Fail unless the bundle's model card states the scores, within 0.005.")
def evaluate(
    sets: tuple[str, ...],
    data: Path,
    model: Path | None,
    split: Literal["dev", "test"],
    output_format: str,
    check: bool,
) -> None:
    """Measure a bundle's accuracy on the public corpora.

    SET is ade, phee, tac, vaers-spans or vaers-cases. Default: all.
    """
    with options.needs_extra("train"):
        from adestream_training import evaluation
        from adestream_training.evaluation import tables

    card_path = (model or shipped_folder()) / MODEL_CARD
    card = _read_card(card_path) if check else ""
    extractor = Extractor.load(model)
    with Console(stderr=True).status("Scoring"):
        scores = evaluation.evaluate(extractor, data, split, sets)
    title = f"Scores of {extractor.model} on the {split} split."
    if output_format == "markdown":
        click.echo("\n\n".join([title, *(table.markdown() for table in tables.tabulate(scores))]))
    else:
        Console(markup=False, highlight=False).print(title, *tables.tabulate(scores))
    if check and (faults := tables.differences(scores, card)):
        raise AdestreamError("\n  ".join([f"{card_path} does not match the {split} split's scores:", *faults]))


def _read_card(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise AdestreamError(f"cannot read the model card {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise AdestreamError(f"the model card {path} is not UTF-8: save it as UTF-8") from None

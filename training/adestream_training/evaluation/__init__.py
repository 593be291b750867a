"""Score an extractor's records against the corpora's own labels, never the cleaned ones that it learned from."""

from collections.abc import Callable, Iterable
from pathlib import Path

from adestream.errors import AdestreamError
from adestream_training.corpora.documents import Split
from adestream_training.corpora.sources import require
from adestream_training.evaluation import labels, literature, reports
from adestream_training.evaluation.counts import Scores
from adestream_training.evaluation.records import Extracts

SETS: dict[str, tuple[str, Callable[[Extracts, Path, Split], Scores]]] = {
    "ade": ("ade-corpus-v2", literature.score_ade),
    "phee": ("phee", literature.score_phee),
    "tac": ("tac2017", labels.score_tac),
    "vaers-spans": ("vaers-fda", reports.score_spans),
    "vaers-cases": ("vaers", reports.score_cases),
}


def evaluate(extractor: Extracts, data: Path, split: Split, sets: Iterable[str] = ()) -> dict[str, Scores]:
    """Scores by set and metric; all sets by default. Those of one entity type are named like `drug/strict_f1`."""
    names = list(dict.fromkeys(sets)) or list(SETS)
    if unknown := [name for name in names if name not in SETS]:
        raise AdestreamError(f"no set is named {', '.join(unknown)}; choose from {', '.join(SETS)}")
    require(data, (SETS[name][0] for name in names))
    return {name: SETS[name][1](extractor, data, split) for name in names}

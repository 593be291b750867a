"""Fit one tiered ensemble for each tag head, with the network as a further member."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from adestream.extraction.heads import COLUMNS, TAG_HEADS, TagHead
from adestream.extraction.stacks import find_candidates, stack_inputs
from adestream.text.arrays import Floats, Indexes
from adestream.text.windows import BUCKET_BITS, DENSE_COLUMNS, HASHED_COLUMNS
from adestream_training.ensemble import TieredEnsemble
from adestream_training.tagging.examples import Examples
from adestream_training.tagging.targets import targets_of

_EASY_NEGATIVES = 120_000


@dataclass(frozen=True)
class Rows:
    columns: Floats
    tags: Indexes


def labelled_rows(examples: Examples, margins: Floats, easy_negatives: int, seed: int) -> dict[str, Rows]:
    """Each head's candidates; for training, also the mentions that the network missed and a sample of the rest."""
    rng, allowed = np.random.default_rng(seed), targets_of(examples).allowed
    narrative_of_token = examples.tokens.narrative_of_token
    chosen = find_candidates(margins, examples.sources[narrative_of_token])
    for head, wanted in zip(TAG_HEADS, chosen, strict=True):
        labels_head = [d.source in head.sources and not d.complete.isdisjoint(head.kinds) for d in examples.documents]
        labelled = np.array(labels_head)[narrative_of_token] & (allowed[head.name] != 2**head.class_count - 1)
        if easy_negatives:
            wanted |= (allowed[head.name] & 1 == 0) | (rng.random(len(wanted)) * labelled.sum() < easy_negatives)
        wanted &= labelled
    rows = {}
    for found in stack_inputs(examples.tokens, examples.features, margins, chosen):
        # Where a corpus leaves several tags open, the network chooses among them.
        open_tags = allowed[found.head.name][found.places, None] >> np.arange(found.head.class_count) & 1
        own_margins = np.pad(margins[found.places, COLUMNS[found.head.name]], ((0, 0), (1, 0)))
        rows[found.head.name] = Rows(found.columns, np.where(open_tags, own_margins, -np.inf).argmax(axis=1))
    return rows


def fit_stacks(
    train: Examples, train_margins: Floats, dev: Examples, dev_margins: Floats, seed: int
) -> Iterator[tuple[TagHead, TieredEnsemble]]:
    """The combiner learns on the dev split, the only text that no member has seen."""
    seen, unseen = labelled_rows(train, train_margins, _EASY_NEGATIVES, seed), labelled_rows(dev, dev_margins, 0, seed)
    for head in TAG_HEADS:
        parts = seen[head.name], unseen[head.name]
        columns = np.concatenate([part.columns for part in parts])
        stack = TieredEnsemble(
            hashed=HASHED_COLUMNS,
            dense=DENSE_COLUMNS,
            outside=range(DENSE_COLUMNS.stop, columns.shape[1]),
            n_buckets=2**BUCKET_BITS,
            C=0.3,
            combiner_C=0.1,
            random_state=seed,
        )
        held_out = np.arange(len(columns)) >= len(parts[0].tags)
        yield head, stack.fit(columns, np.concatenate([part.tags for part in parts]), held_out=held_out)

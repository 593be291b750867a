"""Labelled pairs of mentions, as the link classifier will see them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from adestream.extraction.linker import NEGATES, RELATED, UNRELATED, mention_states
from adestream.extraction.mentions import KINDS, RELATION_OF_KIND, Mentions
from adestream.extraction.pairs import candidate_pairs, pair_rows
from adestream.text.arrays import Floats, Indexes
from adestream_training.corpora.documents import Document
from adestream_training.tagging.examples import Examples

_UNKNOWN = -1


@dataclass(frozen=True)
class LabelledPairs:
    states: Floats
    """Of each mention."""
    heads: Indexes
    tails: Indexes
    rows: NDArray[np.int32]
    labels: Indexes


def labelled_pairs(examples: Examples, states: Floats) -> LabelledPairs:
    found = sorted(
        (each.hull.start, each.hull.stop, KINDS.index(each.mention.type), number, index)
        for number, placed in enumerate(examples.placed())
        for index, each in placed.mentions.items()
        if each.mention.type in KINDS
    )
    first, stop, kind, narrative, index_in_document = np.array(found).T
    mentions = Mentions(kind, first, stop, narrative, np.ones(len(found), np.float32), kind * 0, kind * 0, [], [])
    heads, tails = candidate_pairs(examples.tokens, mentions)
    linked = [{(link.head, link.tail): link.type for link in document.links} for document in examples.documents]
    pairs = zip(
        narrative[heads].tolist(), index_in_document[heads].tolist(), index_in_document[tails].tolist(), strict=True
    )
    labels = np.array([_label(examples.documents[n], linked[n], head, tail) for n, head, tail in pairs])
    heads, tails, labels = (array[labels != _UNKNOWN] for array in (heads, tails, labels))
    rows = pair_rows(examples.tokens, examples.features, mentions, heads, tails, examples.sources)
    return LabelledPairs(mention_states(mentions, states), heads, tails, rows, labels)


def _label(document: Document, linked: dict[tuple[int, int], str], head: int, tail: int) -> int:
    if relation := linked.get((head, tail)):
        return NEGATES if relation == "negated" else RELATED
    drug, other = document.mentions[head], document.mentions[tail]
    if RELATION_OF_KIND[other.type] in document.complete_links:
        return UNRELATED
    if other.type in document.complete and other.type in ("severity", "negation"):
        return UNRELATED
    if document.source == "report" and other.type == "adverse_event" and drug.role and other.assertion:
        # A spontaneous report is itself the claim that its suspect drugs caused its reactions.
        return RELATED if drug.role == "suspect" and other.assertion in ("present", "possible") else UNRELATED
    return _UNKNOWN

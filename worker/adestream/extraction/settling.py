"""Let the links decide what the tagger left open: which modifiers stand, reason or adverse event, and assertions."""

from dataclasses import dataclass, replace

import numpy as np

from adestream.extraction.linker import Links
from adestream.extraction.mentions import (
    ADVERSE_EVENT,
    DOUBTS,
    DRUG,
    FAMILY,
    HYPOTHETICAL,
    KINDS,
    NEGATED,
    POSSIBLE,
    PRESENT,
    REASON,
    TREATMENT,
    Mentions,
    kind_table,
)
from adestream.extraction.pairs import IS_MODIFIER
from adestream.extraction.thresholds import Thresholds
from adestream.narratives import SOURCES
from adestream.text.arrays import Floats, Indexes, Mask, ranges

_LITERATURE, _LABEL = SOURCES.index("literature"), SOURCES.index("label")
_SEVERITY, _NEGATION, _FACTOR = (KINDS.index(kind) for kind in ("severity", "negation", "factor"))
_IS_DOUBT = kind_table(DOUBTS)


@dataclass(frozen=True, slots=True)
class Findings:
    mentions: Mentions
    links: Links
    """In order of head, then tail."""
    counts: Mask
    """The adverse events that are listed as reactions."""


def settle(mentions: Mentions, links: Links, source: Indexes, event_scores: Floats, thresholds: Thresholds) -> Findings:
    """`source` and `event_scores` are those of each mention's narrative and sentence."""
    is_event, in_label, in_literature = mentions.kind == ADVERSE_EVENT, source == _LABEL, source == _LITERATURE
    kept = ~(is_event & in_literature & (event_scores < thresholds.may_tell_of_event))

    tail_kind = mentions.kind[links.tails]
    least_scores = np.array([thresholds.links.get(kind, 1.0) for kind in KINDS])
    untold = (in_literature & is_event & (event_scores < thresholds.tells_of_event / 2))[links.tails]
    links = replace(links, negates=(tail_kind == _NEGATION) | (links.negates & (tail_kind == _FACTOR)))
    links = links.take((links.scores > least_scores[tail_kind]) & kept[links.heads] & ~untold)

    mentions = replace(mentions, assertion=np.where(in_label, _assertions_by_link(mentions, links), mentions.assertion))
    links = links.take(_agrees_with_assertion(mentions, links, in_label))
    kept &= ~_outranked(mentions, links, in_literature)
    links = links.take(kept[links.heads] & kept[links.tails])

    stands_alone = (
        (mentions.kind == DRUG) | is_event | (~IS_MODIFIER[mentions.kind] & (mentions.score > thresholds.unlinked))
    )
    kept &= stands_alone | _marked(links.tails, len(mentions))
    tail_kind = mentions.kind[links.tails]
    of_others = _marked(links.heads[_IS_DOUBT[tail_kind] & (tail_kind != _FACTOR)], len(mentions))
    counts = mentions.happened | (is_event & in_label & (mentions.assertion == HYPOTHETICAL) & ~of_others)

    links, new_index = links.take(np.lexsort((links.tails, links.heads))), kept.cumsum() - 1
    links = replace(links, heads=new_index[links.heads], tails=new_index[links.tails])
    return Findings(mentions.take(kept.nonzero()[0]), links, counts[kept])


def _marked(indexes: Indexes, count: int) -> Mask:
    marked = np.zeros(count, np.bool_)
    marked[indexes] = True
    return marked


def _assertions_by_link(mentions: Mentions, links: Links) -> Indexes:
    """A label's reactions are present unless a modifier says otherwise."""
    assertion = np.full(len(mentions), PRESENT)
    assertion[links.heads[_IS_DOUBT[mentions.kind[links.tails]]]] = HYPOTHETICAL
    assertion[links.heads[links.negates]] = NEGATED
    return assertion


def _agrees_with_assertion(mentions: Mentions, links: Links, in_label: Mask) -> Mask:
    """No cue for an assertion that the event does not have, and no cause for an event that the patient did not have."""
    tail_kind, of_head, of_tail = (
        mentions.kind[links.tails],
        mentions.assertion[links.heads],
        mentions.assertion[links.tails],
    )
    doubted = (tail_kind == _FACTOR) & ((of_head == POSSIBLE) | (of_head == HYPOTHETICAL))
    cue_fits = in_label[links.heads] | (tail_kind == _SEVERITY) | np.where(links.negates, of_head == NEGATED, doubted)
    never_had = (tail_kind == ADVERSE_EVENT) & ((of_tail == NEGATED) | (of_tail == FAMILY))
    return np.where(IS_MODIFIER[tail_kind], cue_fits, ~never_had)


def _outranked(mentions: Mentions, links: Links, in_literature: Mask) -> Mask:
    """Where words were tagged as a reason and as an adverse event, the one with the weaker claim.

    A reaction that was then treated is both, so a treatment's reason makes no claim against an event.
    """
    is_reason, is_event = mentions.kind == REASON, mentions.kind == ADVERSE_EVENT
    if not is_reason.any():
        return is_reason
    treats = (mentions.role[links.heads] == TREATMENT) & is_reason[links.tails] & ~in_literature[links.tails]
    best_link = np.zeros(len(mentions), np.float32)
    np.maximum.at(best_link, links.tails, links.scores)
    claims = mentions.score * (1 + best_link)
    contests = (is_reason | is_event) & ~_marked(links.tails[treats], len(mentions))

    places, owners = ranges(mentions.first * contests, mentions.stop * contests)
    side = is_reason[owners].astype(np.int64)
    strongest = np.zeros((2, mentions.stop.max()), np.float32)
    np.maximum.at(strongest, (side, places), claims[owners])
    return _marked(owners[strongest[1 - side, places] > claims[owners]], len(mentions))

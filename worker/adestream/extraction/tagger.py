"""From each token's tag probabilities to mentions, with their assertions and roles."""

from dataclasses import dataclass

import numpy as np

from adestream.bundle import Bundle
from adestream.extraction.disjoint import split
from adestream.extraction.heads import COLUMNS, GAP, TAG_HEADS
from adestream.extraction.mentions import ADVERSE_EVENT, KINDS, Mentions
from adestream.extraction.stacks import StackInput, find_candidates, stack_inputs
from adestream.extraction.thresholds import Thresholds
from adestream.records import Span
from adestream.text.arrays import Floats, Indexes, Mask
from adestream.text.cues import Cue
from adestream.text.features import Features
from adestream.text.tokens import Tokens

_FIRST_KIND = {head.name: KINDS.index(head.kinds[0]) for head in TAG_HEADS}
_NOTHING_TAGGED = np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32), np.zeros(0, np.bool_)


@dataclass(frozen=True, slots=True)
class _Runs:
    """Tagged tokens, head by head. Run `r` is `places[firsts[r]:stops[r]]`."""

    places: Indexes
    kinds: Indexes
    scores: Floats
    firsts: Indexes
    stops: Indexes


class Tagger:
    def __init__(self, bundle: Bundle, thresholds: Thresholds) -> None:
        self._stacks = {head.name: bundle.session(head.file) for head in TAG_HEADS}
        self._thresholds = thresholds.tags

    def __call__(self, tokens: Tokens, features: Features, margins: Floats, source_of_narrative: Indexes) -> Mentions:
        candidates = find_candidates(margins, source_of_narrative[tokens.narrative_of_token])
        tagged = map(self._tag, stack_inputs(tokens, features, margins, candidates))
        places, kinds, scores, begins = map(np.concatenate, zip(_NOTHING_TAGGED, *tagged, strict=True))
        begins[:1] = True
        sentences = tokens.sentence_of_token[places]
        begins[1:] |= (places[1:] != places[:-1] + 1) | (kinds[1:] != kinds[:-1]) | (sentences[1:] != sentences[:-1])
        bounds = np.append(begins, True).nonzero()[0]
        return _mentions(_Runs(places, kinds, scores, bounds[:-1], bounds[1:]), tokens, features, margins)

    def _tag(self, stack_input: StackInput) -> tuple[Indexes, Indexes, Floats, Mask]:
        """The tokens inside a mention, their kinds and scores, and whether each begins one."""
        name = stack_input.head.name
        (probabilities,) = self._stacks[name].run(None, {"features": stack_input.columns})
        scores = 1 - probabilities[:, 0]
        inside = (scores > self._thresholds[name]).nonzero()[0]
        likeliest = probabilities[inside, 1:].argmax(axis=1)
        return stack_input.places[inside], (likeliest >> 1) + _FIRST_KIND[name], scores[inside], likeliest & 1 == 0


def _likeliest(margins: Floats) -> Indexes:
    """Margins are over the first class, whose own is 0."""
    with_first = np.zeros((len(margins), margins.shape[1] + 1), np.float32)
    with_first[:, 1:] = margins
    classes: Indexes = with_first.argmax(axis=1)
    return classes


def _mentions(runs: _Runs, tokens: Tokens, features: Features, margins: Floats) -> Mentions:
    margins = margins.take(runs.places, axis=0)
    parts = _likeliest(margins[:, COLUMNS["part"]]) * (runs.kinds == ADVERSE_EVENT)
    parts += (parts == GAP) & (features.cues.here[runs.places] == Cue.COORDINATION.value)
    merged = np.add.reduceat(parts, runs.firsts) > 0

    # Most runs are one mention of one piece. The others add theirs behind those.
    plain = (~merged).nonzero()[0]
    first_of_run = runs.places[runs.firsts]
    run_of_mention, piece_counts, edges = [], [], []
    part_bytes, to_split = parts.astype(np.uint8).tobytes(), merged.nonzero()[0]
    described = (to_split, runs.firsts[to_split], runs.stops[to_split], first_of_run[to_split])
    for run, start, stop, first in zip(*(array.tolist() for array in described), strict=True):
        for pieces in split(part_bytes[start:stop]):
            run_of_mention.append(run)
            piece_counts.append(len(pieces))
            edges += [first + edge for piece in pieces for edge in piece]
    run_of = np.append(plain, np.array(run_of_mention, np.int64))
    piece_firsts = np.append(first_of_run[plain], np.array(edges[::2], np.int64))
    piece_stops = np.append(runs.places[runs.stops[plain] - 1] + 1, np.array(edges[1::2], np.int64))
    counts = np.ones(len(run_of), np.int64)
    counts[len(plain) :] = piece_counts
    last_pieces = counts.cumsum() - 1
    first, stop = piece_firsts[last_pieces + 1 - counts], piece_stops[last_pieces]
    spans, texts = _slices(tokens, piece_firsts, piece_stops, len(plain), piece_counts)

    totals = np.add.reduceat(margins[:, COLUMNS["assertion"].start :], runs.firsts)
    assertion_columns = COLUMNS["assertion"].stop - COLUMNS["assertion"].start
    scores = np.add.reduceat(runs.scores, runs.firsts) / (runs.stops - runs.firsts).astype(np.float32)
    kind = runs.kinds[runs.firsts[run_of]]
    mentions = Mentions(
        kind=kind,
        first=first,
        stop=stop,
        narrative=tokens.narrative_of_token[first],
        score=scores[run_of],
        assertion=_likeliest(totals[:, :assertion_columns])[run_of],
        role=_likeliest(totals[:, assertion_columns:])[run_of],
        spans=spans,
        texts=texts,
    )
    return mentions.take(np.lexsort((kind, stop, first)))


def _slices(
    tokens: Tokens, piece_firsts: Indexes, piece_stops: Indexes, single_count: int, piece_counts: list[int]
) -> tuple[list[tuple[Span, ...]], list[str]]:
    """Each mention's spans and text. `single_count` mentions of one piece come first."""
    starts, ends = tokens.starts[piece_firsts], tokens.ends[piece_stops - 1]
    offsets = tokens.narrative_offsets[tokens.narrative_of_token[piece_firsts]]
    piece_spans = list(zip((starts - offsets).tolist(), (ends - offsets).tolist(), strict=True))
    text = tokens.text
    piece_texts = [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    spans: list[tuple[Span, ...]] = list(zip(piece_spans[:single_count]))
    texts, done = piece_texts[:single_count], single_count
    for count in piece_counts:
        spans.append(tuple(piece_spans[done : done + count]))
        texts.append(" ".join(piece_texts[done : done + count]))
        done += count
    return spans, texts

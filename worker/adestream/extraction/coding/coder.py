"""The coding stage."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from adestream.bundle import Bundle
from adestream.extraction.coding import tables
from adestream.extraction.coding.drugs import DrugCoder
from adestream.extraction.coding.meddra import read_release
from adestream.extraction.coding.memo import Memo
from adestream.extraction.coding.places import Places
from adestream.extraction.coding.reactions import ReactionCoder
from adestream.extraction.mentions import ADVERSE_EVENT, DRUG, Mentions
from adestream.records import Source, Term
from adestream.text.tokens import Tokens

ONE_PATIENT: tuple[Source, ...] = ("report", "review")


class Coder:
    """`meddra` is the folder of a licensed release, which adds codes, organ classes and its own terms."""

    def __init__(self, bundle: Bundle, meddra: Path | None = None) -> None:
        learned = bundle.json(tables.REACTIONS_FILE, tables.ReactionTables)
        reactions = ReactionCoder(learned, read_release(meddra) if meddra else {})
        self.reactions = Memo(reactions, reactions.phrases)
        self.drugs = Memo(DrugCoder(bundle.json(tables.DRUGS_FILE, tables.DrugTables), learned.stems), {})

        places = bundle.json(tables.PLACES_FILE, tables.PlaceTables)
        self._places = Places(places)
        general_terms = reactions(list(places.local_terms))
        self._general_numbers = {term.name: number for number, term in enumerate(general_terms) if term}
        self._local_terms = reactions(list(places.local_terms.values()))

    def __call__(self, tokens: Tokens, mentions: Mentions, sources: Sequence[Source]) -> list[Term | None]:
        """One for each mention. `sources` has one for each narrative."""
        terms: list[Term | None] = [None] * len(mentions)
        for kind, code in ((DRUG, self.drugs), (ADVERSE_EVENT, self.reactions)):
            chosen = (mentions.kind == kind).nonzero()[0].tolist()
            for mention, term in zip(chosen, code([mentions.texts[mention] for mention in chosen]), strict=True):
                terms[mention] = term
        self._move_to_injection_site(terms, tokens, mentions, sources)
        return terms

    def _move_to_injection_site(
        self, terms: list[Term | None], tokens: Tokens, mentions: Mentions, sources: Sequence[Source]
    ) -> None:
        numbers = self._general_numbers
        movable = [mention for mention, term in enumerate(terms) if term and term.name in numbers]
        if not movable:
            return
        general = [term for mention in movable if (term := terms[mention])]
        general_numbers, chosen = [numbers[term.name] for term in general], np.array(movable)
        one_patient = np.array([source in ONE_PATIENT for source in sources])[mentions.narrative[chosen]]
        at_site = self._places(
            tokens, mentions.first[chosen], mentions.stop[chosen], np.array(general_numbers), one_patient
        )
        moved = (at_site > 0.5).nonzero()[0]
        for place, probability in zip(moved.tolist(), at_site[moved].round(3).tolist(), strict=True):
            if local := self._local_terms[general_numbers[place]]:
                terms[movable[place]] = replace(local, score=min(general[place].score, probability))

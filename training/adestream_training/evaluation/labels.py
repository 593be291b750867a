"""Scores on drug labels, after the four tasks of TAC 2017."""

from collections import defaultdict
from pathlib import Path

from adestream.records import Record
from adestream_training.corpora import tac
from adestream_training.corpora.documents import Split
from adestream_training.evaluation.counts import ByType, Counts, Scores, mean, share, strict
from adestream_training.evaluation.records import Extracts, coded_terms, edges_of, extract, spans_of


def score_tac(extractor: Extracts, data: Path, split: Split) -> Scores:
    sections = tac.read(data, split)
    types = ByType()
    relations = Counts()
    records_of_label: dict[str, list[Record]] = defaultdict(list)
    for section, record in zip(sections, extract(extractor, (each.text for each in sections), "label"), strict=True):
        for kind in tac.TYPES.values():
            types.add(kind, spans_of(record, kind), spans_of(section, kind))
        relations += strict(*(edges_of(side, tac.LINK_TYPES.values()) for side in (record, section)))
        records_of_label[section.id.partition("/")[0]].append(record)
    labels = [(label, records_of_label[label.label]) for label in tac.read_terms(data, split)]
    return {
        "mention_f1": sum(types.strict.values(), Counts()).f1,
        "relation_f1": relations.f1,
        "reaction_macro_f1": mean([_reactions(*label).f1 for label in labels]),
        "term_macro_f1": mean([_terms(*label).f1 for label in labels]),
        **_unseen(labels, _seen_strings(data, split)),
        **types.scores(),
    }


def _plain(text: str) -> str:
    return " ".join(text.lower().split())


def _reactions(label: tac.LabelTerms, records: list[Record]) -> Counts:
    evidence = (record.entities[at] for record in records for reaction in record.reactions for at in reaction.entities)
    return strict((_plain(entity.text) for entity in evidence), label.reactions)


def _terms(label: tac.LabelTerms, records: list[Record]) -> Counts:
    gold = (coding.pt.lower() for codings in label.reactions.values() for coding in codings)
    return strict((term for record in records for term in coded_terms(record)), gold)


def _seen_strings(data: Path, split: Split) -> set[str]:
    """Dev strings count as seen on test, because they guided the tuning."""
    earlier: tuple[Split, ...] = ("train", "dev") if split == "test" else ("train",)
    return {string for name in earlier for label in tac.read_terms(data, name) for string in label.reactions}


def _unseen(labels: list[tuple[tac.LabelTerms, list[Record]]], seen: set[str]) -> Scores:
    """How many new reaction strings were found to the letter, and how many of those got a right term."""
    total = found = right = 0
    for label, records in labels:
        events = [entity for record in records for entity in record.entities if entity.type == "adverse_event"]
        term_of = {_plain(event.text): event.term.name.lower() if event.term else None for event in events}
        for string, codings in label.reactions.items():
            if codings and string not in seen:
                total += 1
                found += string in term_of
                right += term_of.get(string) in {coding.pt.lower() for coding in codings}
    return {"unseen_strings_found": share(found, total), "unseen_coding_accuracy": share(right, found)}

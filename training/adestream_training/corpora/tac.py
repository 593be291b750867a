"""TAC 2017's drug labels: reactions, their modifiers and their MedDRA terms."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from adestream.records import Assertion
from adestream_training.corpora.documents import Document, Link, Mention, Split, split_of
from adestream_training.corpora.sources import locate, reading

TYPES = {
    "AdverseReaction": "adverse_event",
    "Animal": "animal",
    "DrugClass": "drug_class",
    "Factor": "factor",
    "Negation": "negation",
    "Severity": "severity",
}
LINK_TYPES = {"Effect": "severity", "Hypothetical": "hypothetical", "Negated": "negated"}


@dataclass(frozen=True)
class Coding:
    """A preferred term, and the lowest-level term where that differs."""

    pt: str
    llt: str | None = None


@dataclass(frozen=True)
class LabelTerms:
    """One label's positive reactions, in lower case. A reaction has no coding where MedDRA has none, or several."""

    label: str
    reactions: dict[str, tuple[Coding, ...]]


@reading("tac2017")
def read(data: Path, split: Split) -> list[Document]:
    """One document a section, with the id LABEL/SECTION."""
    return [_document(name, root, section) for name, root in _labels(data, split) for section in root.iter("Section")]


@reading("tac2017")
def read_terms(data: Path, split: Split) -> list[LabelTerms]:
    return [
        LabelTerms(name, {reaction.attrib["str"].lower(): _codings(reaction) for reaction in root.iter("Reaction")})
        for name, root in _labels(data, split)
    ]


def _labels(data: Path, split: Split) -> Iterator[tuple[str, Element]]:
    """The track's own test labels are our test split; dev is cut from its training labels."""
    folder = locate(data, "tac2017") / ("gold_xml" if split == "test" else "train_xml")
    for path in sorted(folder.glob("*.xml")):
        if split in ("test", "dev" if split_of(path.stem) == "dev" else "train"):
            yield path.stem, ElementTree.parse(path).getroot()


def _codings(reaction: Element) -> tuple[Coding, ...]:
    mapped = (node for node in reaction.iter("Normalization") if node.get("meddra_pt"))
    return tuple(Coding(node.attrib["meddra_pt"], node.get("meddra_llt")) for node in mapped)


def _document(name: str, root: Element, section: Element) -> Document:
    nodes = [node for node in root.iter("Mention") if node.get("section") == section.get("id")]
    mentions = [_mention(node) for node in nodes]
    index_of = {node.get("id"): index for index, node in enumerate(nodes)}
    links = [
        Link(LINK_TYPES[node.attrib["type"]], index_of[node.get("arg1")], index_of[node.get("arg2")])
        for node in root.iter("Relation")
        if node.get("arg1") in index_of and node.get("arg2") in index_of
    ]
    heads = {(link.type, link.head) for link in links}
    return Document(
        id=f"{name}/{section.get('id')}",
        corpus="tac",
        source="label",
        text=section.text or "",
        mentions=[
            replace(mention, assertion=_assertion(index, heads)) if mention.type == "adverse_event" else mention
            for index, mention in enumerate(mentions)
        ],
        links=links,
        complete=frozenset(TYPES.values()),
        complete_links=frozenset(LINK_TYPES.values()),
    )


def _mention(node: Element) -> Mention:
    starts, lengths = (map(int, node.attrib[name].split(",")) for name in ("start", "len"))
    spans = sorted((start, start + length) for start, length in zip(starts, lengths, strict=True))
    return Mention(TYPES[node.attrib["type"]], tuple(spans))


def _assertion(reaction: int, heads: set[tuple[str, int]]) -> Assertion:
    if ("negated", reaction) in heads:
        return "negated"
    return "hypothetical" if ("hypothetical", reaction) in heads else "present"

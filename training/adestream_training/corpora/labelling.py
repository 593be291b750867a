"""Small steps that the readers share."""

from collections.abc import Sequence

from adestream.records import Span
from adestream_training.corpora.documents import Document, Link, Mention


def overlap(these: Sequence[Span], those: Sequence[Span]) -> bool:
    return any(max(this[0], that[0]) < min(this[1], that[1]) for this in these for that in those)


def words_at(text: str, spans: Sequence[Span]) -> str:
    return " ".join(text[start:end] for start, end in spans)


def add_mention(document: Document, mention: Mention) -> int:
    """Return the mention's index. One of the same type and spans that is already there stands."""
    for index, known in enumerate(document.mentions):
        if known.spans == mention.spans and known.type == mention.type:
            return index
    document.mentions.append(mention)
    return len(document.mentions) - 1


def add_link(document: Document, kind: str, head: int, tail: int) -> None:
    if (link := Link(kind, head, tail)) not in document.links:
        document.links.append(link)

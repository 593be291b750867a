"""Group a stream of items into batches of the size that the extractor is fastest on."""

from collections.abc import Callable, Iterable, Iterator

from adestream.errors import AdestreamError
from adestream.files.readers.base import Item, Rejection
from adestream.records import Narrative

BATCH_CHARACTERS = 200_000
BATCH_NARRATIVES = 5_000


def batches(items: Iterable[Item], reject: Callable[[Rejection], None]) -> Iterator[list[Narrative]]:
    """A `Pause` ends a batch early, so that a slow pipe holds no record back."""
    batch: list[Narrative] = []
    characters = 0
    try:
        for item in items:
            if isinstance(item, Narrative):
                batch.append(item)
                characters += len(item.text)
                if characters < BATCH_CHARACTERS and len(batch) < BATCH_NARRATIVES:
                    continue
            elif isinstance(item, Rejection):
                reject(item)
                continue
            if batch:
                yield batch
                batch, characters = [], 0
    except AdestreamError:
        if batch:  # What was read before the damage still counts.
            yield batch
        raise
    if batch:
        yield batch

"""The probabilities at which a bundle's models are believed. Training chooses them on the dev split."""

import msgspec

FILE = "thresholds.json"


class Thresholds(msgspec.Struct, frozen=True):
    tags: dict[str, float]
    """By tag head: that a token is inside a mention."""
    links: dict[str, float]
    """By the tail's kind: that two mentions are related."""
    unlinked: float
    """That a reason or an attribute stands although no drug is linked to it."""
    tells_of_event: float
    """That a sentence tells of an adverse event."""
    may_tell_of_event: float
    """In literature: that a sentence's problems may be adverse events at all."""

"""Structured records from adverse drug event narratives."""

from adestream.errors import AdestreamError
from adestream.extraction.pipeline import Extractor
from adestream.records import Narrative, Record

__all__ = ["AdestreamError", "Extractor", "Narrative", "Record"]

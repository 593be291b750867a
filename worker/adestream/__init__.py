"""Structured records from adverse drug event narratives."""

import os

# ONNX Runtime's official builds report to their maker unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

from adestream.errors import AdestreamError
from adestream.extraction.pipeline import Extractor
from adestream.records import Narrative, Record

__all__ = ["AdestreamError", "Extractor", "Narrative", "Record"]

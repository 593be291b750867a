"""Give reactions their MedDRA preferred terms, and drugs their ingredients."""

from adestream.extraction.coding.coder import Coder

__all__ = ["Coder"]

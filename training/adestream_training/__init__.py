"""Offline work: corpora, training, export and evaluation."""

import adestream  # noqa: F401  (It must load before ONNX Runtime does.)

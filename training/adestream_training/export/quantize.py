"""Run a network in 8-bit integers, at scales fixed in training so that no narrative can sway another's result."""

import logging
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import onnx
from numpy.typing import NDArray
from onnxruntime import quantization


class _Samples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, samples: Iterable[dict[str, NDArray[Any]]]) -> None:
        self._samples = iter(samples)

    def get_next(self) -> dict[str, NDArray[Any]] | None:
        return next(self._samples, None)


def quantize(model: onnx.ModelProto, samples: Iterable[dict[str, NDArray[Any]]]) -> onnx.ModelProto:
    """The margins stay floats: their range is so wide that 256 steps would blur those near 0."""
    logging.disable(logging.WARNING)  # It advises another format, which is no faster here.
    try:
        with TemporaryDirectory() as folder:
            path = Path(folder, "network.onnx")
            quantization.quantize_static(
                model,
                path,
                _Samples(samples),
                quant_format=quantization.QuantFormat.QOperator,
                activation_type=quantization.QuantType.QUInt8,
                nodes_to_exclude=[node.name for node in model.graph.node if node.output[0] == "margins"],
                per_channel=True,
                reduce_range=True,  # With 8-bit weights, processors that lack VNNI overflow and give other results.
                extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.1},
            )
            return onnx.load(path)
    finally:
        logging.disable(logging.NOTSET)

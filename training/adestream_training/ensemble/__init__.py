"""The tiered ensemble of Wunnava et al. (HEALTHINF 2018), as a scikit-learn classifier that exports to ONNX."""

from adestream_training.ensemble.estimator import TieredEnsemble
from adestream_training.ensemble.export import to_onnx

__all__ = ["TieredEnsemble", "to_onnx"]

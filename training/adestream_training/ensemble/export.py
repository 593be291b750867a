"""The ensemble as an ONNX graph. Importing this registers its converter with skl2onnx.

The combiner is linear, so it folds into what the members hold. Each bucket and each tree node becomes one row of
logits in a single table; the graph gathers a sample's rows, adds them up and takes the softmax.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from skl2onnx import convert_sklearn, update_registered_converter
from skl2onnx.common.data_types import FloatTensorType
from sklearn.utils.validation import check_is_fitted

from adestream_training.ensemble.columns import MOST_BUCKETS, Floats
from adestream_training.ensemble.estimator import TieredEnsemble
from adestream_training.ensemble.members import TreeMember

OPSETS = {"": 18, "ai.onnx.ml": 3}


def to_onnx(estimator: TieredEnsemble, n_columns: int, half: bool = True) -> onnx.ModelProto:
    """A graph from "features" to "probabilities", in the order of `classes_`. `half` stores the table as float16."""
    check_is_fitted(estimator, "combiner_weights_")
    if n_columns != estimator.n_features_in_:
        raise ValueError(f"n_columns is {n_columns}, but the estimator was fitted on {estimator.n_features_in_}")
    model: onnx.ModelProto = convert_sklearn(
        estimator,
        name="tiered_ensemble",
        initial_types=[("features", FloatTensorType([None, n_columns]))],
        options={"half": half},
        target_opset=OPSETS,
    )
    # skl2onnx lists these in the order of a set, and the same estimator should give the same bytes.
    model.opset_import.sort(key=lambda opset: opset.domain)
    return model


@dataclass(frozen=True)
class Folded:
    """logits = features @ `column_logits` + `bias` + the rows of `table` at the sample's buckets and leaves."""

    table: Floats
    first_row_of_tree: list[int]
    column_logits: Floats
    bias: Floats


def fold(estimator: TieredEnsemble) -> Folded:
    """Multiply every member by its block of the combiner's weights."""
    columns, n_classes = estimator.columns_, len(estimator.classes_)
    *blocks, outside_block = np.split(
        estimator.combiner_weights_, n_classes * np.arange(1, len(estimator.members_) + 1)
    )
    tables = [np.zeros((columns.n_buckets if columns.hashed.size else 0, n_classes))]
    column_logits = np.zeros((estimator.n_features_in_, n_classes))
    column_logits[columns.outside] = outside_block
    bias = estimator.combiner_bias_.copy()
    for member, block in zip(estimator.members_, blocks, strict=True):
        if isinstance(member, TreeMember):
            tables.append(member.node_margins @ block)
            continue
        bias += member.bias @ block
        if columns.hashed.size:
            tables[0] += member.weights @ block
        else:
            column_logits[columns.dense] += member.weights @ block
    *first_row_of_tree, n_rows = np.cumsum([len(table) for table in tables]).tolist()
    if n_rows > MOST_BUCKETS:
        raise ValueError(f"buckets and tree nodes come to {n_rows}; float32 can index {MOST_BUCKETS}")
    return Folded(np.vstack(tables), first_row_of_tree, column_logits, bias)


class _Graph:
    """Adds to skl2onnx's container; each call returns the name of what it added."""

    def __init__(self, scope: Any, container: Any) -> None:
        self.scope = scope
        self.container = container

    def constant(self, name: str, values: NDArray[Any]) -> str:
        name = str(self.scope.get_unique_variable_name(name))
        self.container.add_initializer(name, None, None, onnx.numpy_helper.from_array(values, name))
        return name

    def node(self, operator: str, *inputs: str, output: str | None = None, **attributes: Any) -> str:
        output = output or str(self.scope.get_unique_variable_name(operator.lower()))
        name = self.scope.get_unique_operator_name(operator)
        self.container.add_node(operator, list(inputs), [output], name=name, **attributes)
        return output

    def times(self, inputs: str, name: str, matrix: NDArray[Any]) -> str:
        return self.node("MatMul", inputs, self.constant(name, matrix.astype(np.float32)))


def _convert(scope: Any, operator: Any, container: Any) -> None:
    estimator: TieredEnsemble = operator.raw_operator
    graph, features, folded = _Graph(scope, container), operator.inputs[0].full_name, fold(estimator)
    logits = graph.times(features, "column_logits", folded.column_logits)
    logits = graph.node("Add", logits, graph.constant("bias", folded.bias.astype(np.float32)))
    if folded.table.size:
        half = container.get_options(estimator, {"half": False})["half"]
        logits = graph.node("Add", logits, _table_logits(graph, features, estimator, folded, half))
    graph.node("Softmax", logits, output=operator.outputs[0].full_name, axis=1)


def _table_logits(graph: _Graph, features: str, estimator: TieredEnsemble, folded: Folded, half: bool) -> str:
    hashed, n_trees, n_classes = estimator.columns_.hashed, len(folded.first_row_of_tree), len(estimator.classes_)
    row_ids = []
    if hashed.size:
        # Picking columns by a product is exact, and several times as fast as a Gather along the rows.
        row_ids.append(graph.times(features, "hashed_columns", np.eye(estimator.n_features_in_)[:, hashed]))
    if n_trees:
        trees = _trees_that_give_row_ids(estimator, folded)
        row_ids.append(graph.node("TreeEnsembleRegressor", features, op_domain="ai.onnx.ml", op_version=3, **trees))
    indexes = graph.node("Cast", graph.node("Concat", *row_ids, axis=1), to=onnx.TensorProto.INT32)
    stored_table = graph.constant("table", folded.table.astype(np.float16 if half else np.float32))
    # ONNX Runtime widens a constant once, when it loads the graph.
    table = graph.node("Cast", stored_table, to=onnx.TensorProto.FLOAT)
    side_by_side = graph.node("Flatten", graph.node("Gather", table, indexes), axis=1)
    # ReduceSum picks its order of addition by the batch's shape, so a row's bits would depend on its neighbours.
    return graph.times(side_by_side, "sum_of_rows", np.tile(np.eye(n_classes), (hashed.size + n_trees, 1)))


def _trees_that_give_row_ids(estimator: TieredEnsemble, folded: Folded) -> dict[str, Any]:
    """TreeEnsembleRegressor's attributes, such that target t is the table row of the leaf reached in tree t."""
    trees = [member.tree.tree_ for member in estimator.members_ if isinstance(member, TreeMember)]
    lists: dict[str, list[Any]] = defaultdict(list)
    for tree_id, (tree, first_row) in enumerate(zip(trees, folded.first_row_of_tree, strict=True)):
        is_leaf = tree.children_left < 0
        leaves = np.flatnonzero(is_leaf)
        lists["nodes_treeids"] += [tree_id] * tree.node_count
        lists["nodes_nodeids"] += range(tree.node_count)
        lists["nodes_modes"] += np.where(is_leaf, "LEAF", "BRANCH_LEQ").tolist()
        lists["nodes_featureids"] += estimator.columns_.dense[np.maximum(tree.feature, 0)].tolist()
        lists["nodes_values"] += _round_down(tree.threshold).tolist()
        lists["nodes_truenodeids"] += np.maximum(tree.children_left, 0).tolist()
        lists["nodes_falsenodeids"] += np.maximum(tree.children_right, 0).tolist()
        lists["target_treeids"] += [tree_id] * len(leaves)
        lists["target_ids"] += [tree_id] * len(leaves)
        lists["target_nodeids"] += leaves.tolist()
        lists["target_weights"] += (first_row + leaves).astype(float).tolist()
    return {**lists, "n_targets": len(trees)}


def _round_down(thresholds: Floats) -> Floats:
    """The float32 thresholds that split float32 values just as these float64 ones do."""
    nearest = thresholds.astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)


def _declare_output(scope: Any, model: TieredEnsemble, inputs: Any, custom_parsers: Any = None) -> Any:
    """Probabilities only: skl2onnx's own parser would add labels and a ZipMap."""
    operator = scope.declare_local_operator("TieredEnsemble", model)
    operator.inputs = inputs
    operator.outputs.append(scope.declare_local_variable("probabilities", FloatTensorType()))
    return operator.outputs


def _set_output_shape(operator: Any) -> None:
    operator.outputs[0].type.shape = [operator.inputs[0].get_first_dimension(), len(operator.raw_operator.classes_)]


update_registered_converter(
    TieredEnsemble,
    "TieredEnsemble",
    _set_output_shape,
    _convert,
    parser=_declare_output,
    options={"half": [False, True]},
)

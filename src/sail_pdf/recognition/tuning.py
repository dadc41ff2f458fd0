"""Rewrite RapidOCR's ONNX models so that they do less arithmetic."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:  # onnx is slow to import, and not needed once the tuned models are cached
    from onnx import NodeProto

# Training left a quarter of a million denormal weights in the detector. Intel processors are so slow to
# multiply those that they took more than half of its time.
NEGLIGIBLE_WEIGHT = 1e-12
# Smaller convolutions save less in int8 than it costs to convert their input.
INT8_MIN_WEIGHTS = 192 * 384
# Seven bits, because processors without VNNI add pairs of 8-bit products in 16 bits, which would overflow.
INT8_LIMIT = 63
# The recogniser halves a line's height four times, then averages the rows that are left.
ROWS_PER_FEATURE = 16


class OnnxGraph(NamedTuple):
    """A model in a form that is easy to change. Its first node takes the input, and its last gives the output."""

    nodes: list["NodeProto"]
    weights: dict[str, np.ndarray]
    opset: int
    metadata: dict[str, str]


def load_graph(path: Path) -> OnnxGraph:
    """Return a model for grey pictures, without its negligible weights and the `Identity` nodes that pad it."""
    import onnx

    model = onnx.load(path)
    weights = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    nodes, sources = [], dict[str, str]()
    for node in model.graph.node:
        node.input[:] = [sources.get(name, name) for name in node.input]
        if node.op_type == "Identity":
            sources[node.output[0]] = node.input[0]
        elif node.op_type == "Constant":
            weights[node.output[0]] = onnx.numpy_helper.to_array(node.attribute[0].t)
        else:
            nodes.append(node)
    kernels = [node.input[1] for node in nodes if node.op_type == "Conv"]
    for name in kernels:
        weights[name] = weights[name] * (np.abs(weights[name]) > NEGLIGIBLE_WEIGHT)
    # Three equal colour channels give what one gives with their weights added up.
    weights[kernels[0]] = weights[kernels[0]].sum(axis=1, keepdims=True)
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    return OnnxGraph(nodes, weights, model.opset_import[0].version, metadata)


def serialise(graph: OnnxGraph, input_rank: int = 4) -> bytes:
    from onnx import TensorProto, helper, numpy_helper

    used = {name for node in graph.nodes for name in node.input}
    proto = helper.make_graph(
        graph.nodes,
        "tuned",
        [helper.make_tensor_value_info(graph.nodes[0].input[0], TensorProto.FLOAT, [1] + [None] * (input_rank - 1))],
        [helper.make_tensor_value_info(graph.nodes[-1].output[0], TensorProto.FLOAT, None)],
        [numpy_helper.from_array(values, name) for name, values in graph.weights.items() if name in used],
    )
    opsets = [helper.make_opsetid("", graph.opset), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(proto, opset_imports=opsets, ir_version=8).SerializeToString()


def int8_product(graph: OnnxGraph, source: str, matrix: np.ndarray, bias: np.ndarray, result: str) -> "NodeProto":
    """Return a node for `source @ matrix + bias` in int8, with a scale for each column, and add its weights."""
    from onnx import helper

    scales = np.maximum(np.abs(matrix).max(axis=0), NEGLIGIBLE_WEIGHT) / INT8_LIMIT
    graph.weights[f"{result}.matrix"] = np.round(matrix / scales).astype(np.int8)
    graph.weights[f"{result}.scales"] = scales.astype(np.float32)
    graph.weights[f"{result}.bias"] = bias.ravel()
    inputs = [source, f"{result}.matrix", f"{result}.scales", "", f"{result}.bias"]
    return helper.make_node("DynamicQuantizeMatMul", inputs, [result], domain="com.microsoft")


def in_int8(graph: OnnxGraph) -> OnnxGraph:
    """Return each large 1x1 convolution, with the addition of its bias, as an int8 matrix product."""
    from onnx import helper

    nodes = graph.nodes[:1]
    for node in graph.nodes[1:]:
        before = nodes[-1]
        kernel = graph.weights[before.input[1]] if before.op_type == "Conv" else np.empty(0)
        adds_bias = node.op_type == "Add" and node.input[0] == before.output[0] and node.input[1] in graph.weights
        if adds_bias and kernel.shape[2:] == (1, 1) and kernel.size >= INT8_MIN_WEIGHTS:
            name, bias = node.output[0], graph.weights[node.input[1]]
            # ONNX Runtime cancels the transpositions between two such products.
            nodes[-1:] = [
                helper.make_node("Transpose", before.input[:1], [f"{name}.in"], perm=[0, 2, 3, 1]),
                int8_product(graph, f"{name}.in", kernel[:, :, 0, 0].T, bias, f"{name}.out"),
                helper.make_node("Transpose", [f"{name}.out"], [name], perm=[0, 3, 1, 2]),
            ]
        else:
            nodes.append(node)
    return graph._replace(nodes=nodes)


def body(recogniser: OnnxGraph, line_height: int) -> OnnxGraph:
    """Return the recogniser without its last layer, for lines of the given height: pixels in, features out."""
    from onnx import helper

    *nodes, _product, _addition, _softmax = recogniser.nodes
    index = max(index for index, node in enumerate(nodes) if node.op_type == "AveragePool")
    window = [line_height // ROWS_PER_FEATURE, 2]
    pool = nodes[index]
    nodes[index] = helper.make_node("AveragePool", pool.input, pool.output, kernel_shape=window, strides=window)
    return recogniser._replace(nodes=nodes)


def head(recogniser: OnnxGraph, classes: list[int]) -> OnnxGraph:
    """Return the recogniser's last layer for some of its characters: features in, scores before the softmax out."""
    product, addition, _softmax = recogniser.nodes[-3:]
    matrix, bias = recogniser.weights[product.input[1]], recogniser.weights[addition.input[1]]
    node = int8_product(recogniser, "x", matrix[:, classes], bias[classes], "logits")
    return recogniser._replace(nodes=[node])

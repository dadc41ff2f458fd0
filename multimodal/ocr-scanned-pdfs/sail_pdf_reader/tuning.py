"""Rewrite RapidOCR's ONNX models, in memory, so that they do less arithmetic."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from onnx import ModelProto, NodeProto

Weights = dict[str, np.ndarray]

# Training left a quarter of a million denormal weights in the detector. Intel processors multiply those
# a hundred times slower than other numbers.
NEGLIGIBLE_WEIGHT = 1e-12
# Smaller convolutions save less in int8 than it costs to convert their input.
INT8_MIN_WEIGHTS = 96 * 192
# Seven bits, because processors without VNNI add pairs of 8-bit products in 16 bits, which would overflow.
INT8_LIMIT = 63


def take_apart(model: "ModelProto") -> tuple[list["NodeProto"], Weights]:
    """The model's nodes without its `Identity` padding, and its weights with the negligible ones at zero."""
    from onnx import numpy_helper

    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    for name, values in weights.items():
        if values.ndim == 4:
            weights[name] = values * (np.abs(values) > NEGLIGIBLE_WEIGHT)
    nodes, sources = [], dict[str, str]()
    for node in model.graph.node:
        node.input[:] = [sources.get(name, name) for name in node.input]
        if node.op_type == "Identity":
            sources[node.output[0]] = node.input[0]
        else:
            nodes.append(node)
    return nodes, weights


def put_together(nodes: list["NodeProto"], weights: Weights, original: "ModelProto") -> bytes:
    """A model with the original's input, now of any shape, and its metadata."""
    from onnx import TensorProto, helper, numpy_helper

    used = {name for node in nodes for name in node.input}
    graph = helper.make_graph(
        nodes,
        "tuned",
        [helper.make_tensor_value_info(original.graph.input[0].name, TensorProto.FLOAT, [1, 1, None, None])],
        [helper.make_tensor_value_info(nodes[-1].output[0], TensorProto.FLOAT, None)],
        [numpy_helper.from_array(values, name) for name, values in weights.items() if name in used],
    )
    opsets = [*original.opset_import, helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=original.ir_version)
    model.metadata_props.extend(original.metadata_props)
    return model.SerializeToString()


def int8_product(source: str, matrix: np.ndarray, bias: np.ndarray, result: str, weights: Weights) -> "NodeProto":
    """A node for `source @ matrix + bias` in int8, with one scale for each column."""
    from onnx import helper

    scales = np.maximum(np.abs(matrix).max(axis=0), NEGLIGIBLE_WEIGHT) / INT8_LIMIT
    weights[f"{result}.matrix"] = np.round(matrix / scales).astype(np.int8)
    weights[f"{result}.scales"] = scales.astype(np.float32)
    weights[f"{result}.bias"] = bias.ravel()
    inputs = [source, f"{result}.matrix", f"{result}.scales", "", f"{result}.bias"]
    return helper.make_node("DynamicQuantizeMatMul", inputs, [result], domain="com.microsoft")


def with_int8_convolutions(nodes: list["NodeProto"], weights: Weights) -> list["NodeProto"]:
    """Replace each large 1x1 convolution, and the addition of its bias, by an int8 matrix product."""
    from onnx import helper

    result: list[NodeProto] = []
    for node in nodes:
        before = result[-1] if result else node
        kernel = weights[before.input[1]] if before.op_type == "Conv" else np.empty(0)
        adds_bias = node.op_type == "Add" and node.input[0] == before.output[0] and node.input[1] in weights
        if adds_bias and kernel.shape[2:] == (1, 1) and kernel.size >= INT8_MIN_WEIGHTS:
            name = node.output[0]
            # ONNX Runtime cancels the transpositions between two such products.
            result[-1:] = [
                helper.make_node("Transpose", before.input[:1], [f"{name}.in"], perm=[0, 2, 3, 1]),
                int8_product(f"{name}.in", kernel[:, :, 0, 0].T, weights[node.input[1]], f"{name}.out", weights),
                helper.make_node("Transpose", [f"{name}.out"], [name], perm=[0, 3, 1, 2]),
            ]
        else:
            result.append(node)
    return result


def take_grey_input(nodes: list["NodeProto"], weights: Weights) -> None:
    """Three equal colour channels give what one gives with the first convolution's weights added up."""
    kernel = next(node.input[1] for node in nodes if node.op_type == "Conv")
    weights[kernel] = weights[kernel].sum(axis=1, keepdims=True)


def tune_detector(model: "ModelProto") -> bytes:
    nodes, weights = take_apart(model)
    take_grey_input(nodes, weights)
    return put_together(nodes, weights, model)


def tune_recogniser(model: "ModelProto", line_height: int) -> bytes:
    """A recogniser for lower lines, in int8, that gives scores before the softmax."""
    nodes, weights = take_apart(model)
    take_grey_input(nodes, weights)
    for node in nodes:
        if node.op_type == "AveragePool":  # folds what is left of the line's height into one row
            for attribute in node.attribute:
                if attribute.name in ("kernel_shape", "strides"):
                    attribute.ints[0] = -(-line_height // 16)
    *body, product, addition, _softmax = nodes
    last = int8_product(product.input[0], weights[product.input[1]], weights[addition.input[1]], "logits", weights)
    return put_together([*with_int8_convolutions(body, weights), last], weights, model)

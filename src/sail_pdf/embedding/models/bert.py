"""Make an ONNX graph in int8 of a plain BERT that comes only as safetensors. It takes one unpadded text at a time."""

from pathlib import Path
from typing import Any

import numpy as np

from sail_pdf.core.errors import Error

VERSION = 1  # goes up with every change to the graph, so that cached ones are not used
PLAIN = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}
# Processors without VNNI add two products in 16 bits, which weights of a full byte would overflow.
LARGEST_WEIGHT = 63
RUNTIME = "com.microsoft"


class Builder:
    def __init__(self, weights: dict[str, np.ndarray], config: dict[str, Any]) -> None:
        import onnx  # slow to import

        self.onnx, self.weights, self.config = onnx, weights, config
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self.constant(given) for given in inputs]
        self.nodes.append(self.onnx.helper.make_node(operator, names, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, values: np.ndarray) -> str:
        self.constants.append(self.onnx.numpy_helper.from_array(values, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def take(self, name: str) -> np.ndarray:
        return self.weights.pop(name).astype(np.float32, copy=False)

    def linear(self, values: str, *layers: str) -> str:
        """Several layers with one input are one product."""
        weight = np.concatenate([self.take(f"{layer}.weight") for layer in layers])
        bias = np.concatenate([self.take(f"{layer}.bias") for layer in layers])
        small, scale = in_int8(weight, LARGEST_WEIGHT)
        return self.add("DynamicQuantizeMatMul", values, small.T.copy(), scale, "", bias, domain=RUNTIME)

    def normalised(self, values: str, added: str, layer: str) -> str:
        gain, bias = self.take(f"{layer}.LayerNorm.weight"), self.take(f"{layer}.LayerNorm.bias")
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        return self.add("LayerNormalization", self.add("Add", values, added), gain, bias, epsilon=epsilon)

    def embeddings(self) -> str:
        table, scale = in_int8(self.take("embeddings.word_embeddings.weight"), 127)
        words = self.add("Cast", self.add("Gather", table, "input_ids"), to=self.onnx.TensorProto.FLOAT)
        words = self.add("Mul", words, self.add("Gather", scale[:, None], "input_ids"))
        length = self.add("Shape", "input_ids", start=1)
        places = self.add("Slice", self.take("embeddings.position_embeddings.weight"), np.array([0]), length)
        types = self.add("Gather", self.take("embeddings.token_type_embeddings.weight"), "token_type_ids")
        return self.normalised(self.add("Add", words, places), types, "embeddings")

    def layer(self, values: str, name: str) -> str:
        size, heads = self.config["hidden_size"], self.config["num_attention_heads"]
        together = self.linear(values, *(f"{name}.attention.self.{role}" for role in ("query", "key", "value")))
        parts = [self.add("Slice", together, *np.array([[n * size], [n * size + size], [2]])) for n in range(3)]
        attended = self.add("MultiHeadAttention", *parts, num_heads=heads, domain=RUNTIME)
        values = self.normalised(
            self.linear(attended, f"{name}.attention.output.dense"), values, f"{name}.attention.output"
        )
        wide = self.add("Gelu", self.linear(values, f"{name}.intermediate.dense"), domain=RUNTIME)
        return self.normalised(self.linear(wide, f"{name}.output.dense"), values, f"{name}.output")

    def score(self, values: str) -> str:
        def exact(values: str, layer: str) -> str:
            return self.add("Gemm", values, self.take(f"{layer}.weight"), self.take(f"{layer}.bias"), transB=1)

        first_token = self.add("Gather", values, np.array(0), axis=1)
        return exact(self.add("Tanh", exact(first_token, "pooler.dense")), "classifier")

    def serialised(self, output: str) -> bytes:
        helper, types = self.onnx.helper, self.onnx.TensorProto
        inputs = [
            helper.make_tensor_value_info(name, types.INT64, [1, "n"]) for name in ("input_ids", "token_type_ids")
        ]
        outputs = [helper.make_tensor_value_info(output, types.FLOAT, None)]
        graph = helper.make_graph(self.nodes, "bert", inputs, outputs, self.constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString()


def in_int8(rows: np.ndarray, largest: int) -> tuple[np.ndarray, np.ndarray]:
    """Quantise rows in place, and return them with a scale for each."""
    scale = np.maximum(np.maximum(rows.max(axis=1), -rows.min(axis=1)), 1e-12) / np.float32(largest)
    rows /= scale[:, None]
    return np.rint(rows, out=rows).astype(np.int8), scale


def graph_of(file: Path, config: dict[str, Any], gives_score: bool) -> bytes:
    """Build the graph. Its output is a vector for each token, or else a classifier's score."""
    from safetensors.numpy import load_file

    for key, plain in PLAIN.items():
        value = config.get(key, plain) if config else None
        if value != plain:
            raise Error(f"without ONNX weights it must be a plain BERT, but its config.json has {key} {value}")
    builder = Builder({name.removeprefix("bert."): values for name, values in load_file(file).items()}, config)
    values = builder.embeddings()
    for number in range(config["num_hidden_layers"]):
        values = builder.layer(values, f"encoder.layer.{number}")
    return builder.serialised(builder.score(values) if gives_score else values)

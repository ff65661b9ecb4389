"""Writes the trained network as two int8 ONNX graphs for one pair at a time.

The embeddings have 4 bits, and were frozen and quantised before training. The vocabulary is 35,000
of the base model's 128,000 pieces: 3,500 characters, the pieces that three or more written groups
use, and then the most probable.
"""

from collections.abc import Iterable

import numpy as np
import onnx
import torch
from corpus import Label
from deberta import (
    ATTENTION_SCALE,
    EARLY_LAYERS,
    EPSILON,
    HEAD_WIDTH,
    HEADS,
    WIDTH,
    Deberta,
    Head,
    Layer,
)
from fitting import Batch
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper
from released import Embeddings
from torch import Tensor, nn

from memsieve.inference.judge.encoding import WINDOW_TOKENS

# Without VNNI, x86 adds pairs of uint8 x int8 products in 16 bits: 2 * 255 * 64 is the most that
# cannot saturate.
_WEIGHT_LIMIT = 63
_CONTRIB = "com.microsoft"
_Signature = dict[str, tuple[int, list[int | str]]]


def export(model: Deberta, embeddings: Embeddings, samples: Iterable[Batch]) -> list[bytes]:
    """The first layers, and the rest.

    `samples` show how large each layer's inputs get, which decides how they are rounded.
    """
    inputs = _observe_inputs(model, samples)
    first, rest = _Graph(inputs), _Graph(inputs)
    embedded = first.op(
        "Add",
        first.norm(_embed(first, embeddings), model.input_norm),
        first.op("Gather", first.constant(model.marks), "marks"),
    )
    states = _layers(first, model, model.layers[:EARLY_LAYERS], embedded)
    early = _head(first, model.early_head, first.op("ReduceMean", states, first.constant([0])))
    final = _head(rest, model.head, _layers(rest, model, model.layers[EARLY_LAYERS:], "states"))
    tokens = (TensorProto.INT64, ["tokens"])
    hidden, scores = (TensorProto.FLOAT, ["tokens", WIDTH]), (TensorProto.FLOAT, [1, len(Label)])
    return [
        first.finish({"ids": tokens, "marks": tokens}, {early: scores, states: hidden}),
        rest.finish({"states": hidden}, {final: scores}),
    ]


def _layers(graph: "_Graph", model: Deberta, layers: Iterable[Layer], states: str) -> str:
    attention = _Attention(graph, model.positions, graph.op("Shape", states, end=1))
    for layer in layers:
        kept = graph.first_row(states) if layer is model.layers[-1] else states
        attended = graph.linear(attention.context(layer, states, kept), layer.attended)
        states = graph.norm(graph.op("Add", kept, attended), layer.attended_norm)
        expanded = graph.op("Gelu", graph.linear(states, layer.expand))
        contracted = graph.linear(expanded, layer.contract)
        states = graph.norm(graph.op("Add", states, contracted), layer.output_norm)
    return states


def _head(graph: "_Graph", head: Head, state: str) -> str:
    pooled = graph.op("Gelu", graph.linear(state, head.pooler))
    parts = [graph.constant(part) for part in (head.classifier.weight.T, head.classifier.bias)]
    return graph.op("Softmax", graph.op("Gemm", pooled, *parts))


class _Inputs:
    """What a linear layer was given: each channel's peak, and the channels' second moments."""

    def __init__(self, width: int) -> None:
        self.peak, self.moments = torch.zeros(width), torch.zeros(width, width)

    def record(self, _layer: nn.Module, arguments: tuple[Tensor]) -> None:
        rows = arguments[0].flatten(0, -2)
        self.peak = torch.maximum(self.peak, rows.abs().amax(0))
        self.moments += rows.T @ rows


def _observe_inputs(model: Deberta, samples: Iterable[Batch]) -> dict[nn.Module, _Inputs]:
    seen = {m: _Inputs(m.in_features) for m in model.modules() if isinstance(m, nn.Linear)}
    hooks = [layer.register_forward_pre_hook(inputs.record) for layer, inputs in seen.items()]
    with torch.no_grad():
        for batch in samples:
            model(batch.ids, batch.marks)
    for hook in hooks:
        hook.remove()
    return seen


def _round_weights(weights: Tensor, moments: Tensor) -> tuple[Tensor, Tensor]:
    """GPTQ: each input's rounding error is made up for by the inputs not yet rounded."""
    scale = weights.abs().amax(0) / _WEIGHT_LIMIT
    damped = moments.double() + 0.01 * moments.diagonal().mean() * torch.eye(len(moments))
    spread = torch.linalg.cholesky(torch.linalg.inv(damped), upper=True).float()
    remaining = (weights / scale).contiguous()
    for row in range(len(remaining)):
        rounded = remaining[row].round().clamp(-_WEIGHT_LIMIT, _WEIGHT_LIMIT)
        error = (remaining[row] - rounded) / spread[row, row]
        remaining[row + 1 :].addr_(spread[row, row + 1 :], error, alpha=-1)
        remaining[row] = rounded
    return remaining.to(torch.int8), scale


class _Graph:
    def __init__(self, inputs: dict[nn.Module, _Inputs]) -> None:
        self._inputs = inputs
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._quantised: dict[nn.Module, tuple[str, str, str, str]] = {}

    def constant(self, value: Tensor | ArrayLike) -> str:
        array = value.detach().numpy() if isinstance(value, Tensor) else np.asarray(value)
        self._constants.append(numpy_helper.from_array(array, f"c{len(self._constants)}"))
        return self._constants[-1].name

    def op(self, kind: str, *inputs: str, **attributes: object) -> str:
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def as_float(self, value: str) -> str:
        return self.op("Cast", value, to=TensorProto.FLOAT)

    def first_row(self, value: str) -> str:
        return self.op("Slice", value, self.constant([0]), self.constant([1]))

    def norm(self, value: str, layer: nn.LayerNorm) -> str:
        parts = self.constant(layer.weight), self.constant(layer.bias)
        return self.op("LayerNormalization", value, *parts, epsilon=EPSILON)

    def linear(self, value: str, layer: nn.Linear) -> str:
        smoothing, weights, scale, bias = self._quantise(layer)
        smoothed = self.op("Mul", value, smoothing)
        return self.op("DynamicQuantizeMatMul", smoothed, weights, scale, "", bias, domain=_CONTRIB)

    def linear_of_constant(self, value: str, layer: nn.Linear) -> str:
        """In standard operators, which the runtime evaluates once, as it loads the graph."""
        smoothing, weights, scale, bias = self._quantise(layer)
        product = self.op("MatMul", self.op("Mul", value, smoothing), self.as_float(weights))
        return self.op("Add", self.op("Mul", product, scale), bias)

    def _quantise(self, layer: nn.Linear) -> tuple[str, str, str, str]:
        if layer not in self._quantised:
            # SmoothQuant: a few channels are far larger than the rest, and would use up the
            # activations' eight bits. Part of their size moves into the weights.
            inputs = self._inputs[layer]
            smoothing = inputs.peak.clamp(min=0.1 * inputs.peak.median()).rsqrt().half()
            factor = smoothing.float()
            weights, scale = _round_weights(
                layer.weight.detach().T / factor[:, None], inputs.moments * factor * factor[:, None]
            )
            self._quantised[layer] = (
                self.as_float(self.constant(smoothing)),
                self.constant(weights),
                self.constant(scale),
                self.constant(layer.bias),
            )
        return self._quantised[layer]

    def finish(self, inputs: _Signature, outputs: _Signature) -> bytes:
        ends = (
            [helper.make_tensor_value_info(name, *form) for name, form in each.items()]
            for each in (inputs, outputs)
        )
        graph = helper.make_graph(self._nodes, "judge", *ends, self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(_CONTRIB, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()


def _embed(graph: _Graph, embeddings: Embeddings) -> str:
    packed = graph.op("Gather", graph.constant(embeddings.packed), "ids")
    codes = graph.op("Cast", packed, to=TensorProto.INT32)
    levels = graph.op("Gather", graph.constant(embeddings.levels), codes)
    return graph.op("Reshape", levels, graph.constant([-1, WIDTH]))


class _Attention:
    def __init__(self, graph: _Graph, positions: Tensor, length: str) -> None:
        self._graph = graph
        op, constant = graph.op, graph.constant
        self._positions = graph.as_float(constant(positions.half()))
        self._reach = (
            op("Sub", constant([WINDOW_TOKENS]), length),
            op("Add", constant([WINDOW_TOKENS - 1]), length),
            constant([2]),
        )
        steps = op("Range", constant(0), op("Squeeze", length), constant(1))
        difference = op("Sub", op("Unsqueeze", steps, constant([1])), steps)
        distance = op("Add", difference, op("Sub", length, constant([1])))
        self._distances = self._for_each_head(distance)
        self._first_distances = self._for_each_head(graph.first_row(distance))

    def context(self, layer: Layer, states: str, kept: str) -> str:
        graph, op = self._graph, self._graph.op
        distance, transposed = self._distances if kept == states else self._first_distances
        query = self._heads(graph.linear(kept, layer.query))
        key = self._heads(graph.linear(states, layer.key))
        value = self._heads(graph.linear(states, layer.value))
        to_position = self._against_positions(query, layer.key, distance)
        from_position = self._against_positions(key, layer.query, transposed)
        content = op("MatMul", query, op("Transpose", key, perm=[0, 2, 1]))
        scores = op("Sum", content, to_position, op("Transpose", from_position, perm=[0, 2, 1]))
        weights = op("Softmax", op("Mul", scores, graph.constant(np.float32(ATTENTION_SCALE))))
        context = op("Transpose", op("MatMul", weights, value), perm=[1, 0, 2])
        return op("Reshape", context, graph.constant([-1, WIDTH]))

    def _for_each_head(self, distance: str) -> tuple[str, str]:
        op = self._graph.op
        expanded = op("Expand", distance, self._graph.constant([HEADS, 1, 1]))
        return expanded, op("Transpose", expanded, perm=[0, 2, 1])

    def _heads(self, states: str, order: tuple[int, ...] = (1, 0, 2)) -> str:
        split = self._graph.op("Reshape", states, self._graph.constant([-1, HEADS, HEAD_WIDTH]))
        return self._graph.op("Transpose", split, perm=order)

    def _against_positions(self, content: str, projection: nn.Linear, distance: str) -> str:
        graph = self._graph
        table = self._heads(graph.linear_of_constant(self._positions, projection), (1, 2, 0))
        scores = graph.op("MatMul", content, graph.op("Slice", table, *self._reach))
        return graph.op("GatherElements", scores, distance, axis=2)

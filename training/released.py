"""Reads the network of release 0.1.0 back from git, to go on training it."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import onnx
import torch
from deberta import WIDTH, Deberta
from onnx import numpy_helper
from torch import Tensor

from memsieve.inference.judge.encoding import WINDOW_TOKENS

_FOLDER = "7042fa0:src/memsieve/inference/judge/model"


@dataclass(frozen=True)
class Embeddings:
    """Each byte of `packed` holds two codes, and indexes the two `levels` that they stand for."""

    packed: Tensor
    levels: Tensor


def released_file(name: str) -> bytes:
    command = ["git", "-C", str(Path(__file__).parent), "show", f"{_FOLDER}/{name}"]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def released_model() -> tuple[Deberta, Embeddings]:
    graph = onnx.load_from_string(released_file("judge.onnx")).graph
    values = {each.name: torch.tensor(numpy_helper.to_array(each)) for each in graph.initializer}
    inputs = {node.output[0]: node.input for node in graph.node}

    def of(kind: str) -> list[list[str]]:
        return [list(node.input) for node in graph.node if node.op_type == kind]

    packed, levels, marks = (values[names[0]] for names in of("Gather"))
    (positions,) = (v for v in values.values() if v.shape == (2 * WINDOW_TOKENS - 1, WIDTH))
    model = Deberta(levels[packed.long()].flatten(1), positions.float())
    model.marks.data = marks
    norms, linears = [model.input_norm], []
    for layer in model.layers:
        norms += [layer.attended_norm, layer.output_norm]
        linears += [layer.query, layer.key, layer.value, layer.attended]
        linears += [layer.expand, layer.contract]
    for norm, (_, weight, bias) in zip(norms, of("LayerNormalization"), strict=True):
        norm.load_state_dict({"weight": values[weight], "bias": values[bias]})
    products = zip([*linears, model.head.pooler], of("DynamicQuantizeMatMul"), strict=True)
    for linear, (smoothed, weight, scale, _, bias) in products:
        smoothing = values[inputs[inputs[smoothed][1]][0]].float()
        restored = (values[weight] * values[scale]).T * smoothing
        linear.load_state_dict({"weight": restored, "bias": values[bias]})
    # It had no output for "includes", which starts as that for "same".
    ((_, weight, bias),), rows = of("Gemm"), [0, 1, 2, 1]
    head = {"weight": values[weight].T[rows], "bias": values[bias][rows]}
    model.head.classifier.load_state_dict(head)
    return model, Embeddings(packed, levels)

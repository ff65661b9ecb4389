"""Turns text into unit vectors."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import tokenizers
from numpy.typing import NDArray

from memsieve.inference.hub import HubFile
from memsieve.inference.runtime import in_parallel, open_session

Vectors = NDArray[np.float32]

MINILM = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_WEIGHTS = HubFile(
    MINILM,
    _REVISION,
    "onnx/model_quantized.onnx",
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
)
_TOKENIZER = HubFile(
    MINILM,
    _REVISION,
    "tokenizer.json",
    "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
)
_WINDOW_TOKENS = 256


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit-length row for each text. Raises ModelUnavailableError if it cannot run."""
        ...


class MiniLmEmbedder:
    """all-MiniLM-L6-v2 in int8, on the CPU."""

    def __init__(self, folder: Path | None = None) -> None:
        self._session = open_session(_WEIGHTS.fetch(folder))
        self._tokenizer = load_tokenizer(_TOKENIZER.fetch(folder), _WINDOW_TOKENS)

    def embed(self, texts: Sequence[str]) -> Vectors:
        # One text a run: int8 activations are scaled per batch, so in a batch a text's vector
        # would depend on its companions.
        return np.stack(in_parallel(self._embed_one, texts))

    def _embed_one(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean: Vectors = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.float32(np.linalg.norm(mean))


def load_tokenizer(path: Path, window: int) -> Any:
    tokenizer: Any = tokenizers.Tokenizer.from_file(str(path))
    if tokenizers.__version__.startswith("0."):  # which the `cognee` extra requires
        tokenizer.no_padding()
        tokenizer.enable_truncation(window)
        return tokenizer
    tokenizer.padding = None
    tokenizer.truncation = tokenizers.Truncation(window)
    return tokenizer.compile()

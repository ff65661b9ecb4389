"""paraphrase-multilingual-MiniLM-L12-v2, run with NumPy on its publisher's own weights.

They are mapped, not read: four fifths of the file are word vectors, of which a text needs a few.
"""

import json
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from memsieve.inference.embedder import Vectors, load_tokenizer
from memsieve.inference.hub import HubFile

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_WEIGHTS = HubFile(
    MULTILINGUAL,
    _REVISION,
    "model.safetensors",
    "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
)
_TOKENIZER = HubFile(
    MULTILINGUAL,
    _REVISION,
    "tokenizer.json",
    "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
)
_LAYERS, _HEADS, _WINDOW_TOKENS = 12, 12, 256
_TEXTS_AT_ONCE = 16


class MultilingualEmbedder:
    def __init__(self, folder: Path | None = None) -> None:
        self._weights = _mapped(_WEIGHTS.fetch(folder))
        self._tokenizer = load_tokenizer(_TOKENIZER.fetch(folder), _WINDOW_TOKENS)

    def embed(self, texts: Sequence[str]) -> Vectors:
        steps = range(0, len(texts), _TEXTS_AT_ONCE)
        return np.concatenate([self._embed(texts[at : at + _TEXTS_AT_ONCE]) for at in steps])

    def _embed(self, texts: Sequence[str]) -> Vectors:
        """BERT. The texts' tokens stand in one matrix, and attend only to their own text's."""
        ids = [self._tokenizer.encode(text).ids for text in texts]
        ends = np.cumsum([len(each) for each in ids])[:-1]
        positions = np.concatenate([np.arange(len(each)) for each in ids])
        state = self._normalised(
            "embeddings",
            self._weights["embeddings.word_embeddings.weight"][np.concatenate(ids)]
            + self._weights["embeddings.position_embeddings.weight"][positions]
            + self._weights["embeddings.token_type_embeddings.weight"][0],
        )
        for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
            parts = (f"{layer}.attention.self.{part}" for part in ("query", "key", "value"))
            by_text = (np.split(self._linear(part, state), ends) for part in parts)
            attended = np.concatenate(list(map(_attention, *by_text)))
            state = self._added(f"{layer}.attention.output", attended, state)
            wide = _gelu(self._linear(f"{layer}.intermediate.dense", state))
            state = self._added(f"{layer}.output", wide, state)
        means = np.stack([tokens.mean(axis=0) for tokens in np.split(state, ends)])
        unit: Vectors = means / np.linalg.norm(means, axis=1, keepdims=True)
        return unit

    def _linear(self, name: str, rows: Vectors) -> Vectors:
        return rows @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _added(self, name: str, rows: Vectors, state: Vectors) -> Vectors:
        return self._normalised(name, state + self._linear(f"{name}.dense", rows))

    def _normalised(self, name: str, rows: Vectors) -> Vectors:
        scale, shift = (self._weights[f"{name}.LayerNorm.{each}"] for each in ("weight", "bias"))
        rows = rows - rows.mean(axis=1, keepdims=True)
        rows /= np.sqrt((rows * rows).mean(axis=1, keepdims=True) + 1e-12)
        normalised: Vectors = rows * scale + shift
        return normalised


def _attention(*parts: Vectors) -> Vectors:
    query, key, value = (each.reshape(len(each), _HEADS, -1).swapaxes(0, 1) for each in parts)
    scores = query @ key.swapaxes(1, 2) / math.sqrt(query.shape[2])
    shares = np.exp(scores - scores.max(axis=2, keepdims=True))
    mixed: Vectors = shares / shares.sum(axis=2, keepdims=True) @ value
    return mixed.swapaxes(0, 1).reshape(parts[0].shape)


def _gelu(x: Vectors) -> Vectors:
    """By the usual approximation, since NumPy has no erf."""
    curved: Vectors = 0.5 * x * (1 + np.tanh(x * (0.7978846 + 0.0356774 * x * x)))
    return curved


def _mapped(path: Path) -> dict[str, Vectors]:
    """A safetensors file is the length of a JSON index, that index, and the bytes."""
    raw = np.asarray(np.memmap(path, mode="r"))
    start = 8 + int.from_bytes(raw[:8].tobytes(), "little")
    return {
        name: raw[start:][slice(*entry["data_offsets"])].view("<f4").reshape(entry["shape"])
        for name, entry in json.loads(raw[8:start].tobytes()).items()
        if entry.get("dtype") == "F32"
    }

"""Embeddings from any OpenAI-compatible endpoint.

The request is made without OpenAI's SDK: every recall embeds, and a short-lived command would
spend longer importing the SDK than waiting for the server.
"""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from memsieve.domain.providers import EmbeddingSettings
from memsieve.inference.embedder import Vectors
from memsieve.inference.llm.endpoint import OPENAI, Endpoint

_TEXTS_PER_REQUEST = 32
# Servers reject a text beyond the model's window, which is often 512 tokens.
_WINDOW_BYTES = 1500


class _Embedding(BaseModel):
    index: int = 0  # servers built on protobuf leave out a zero
    embedding: list[float]


class _Embeddings(BaseModel):
    data: list[_Embedding]


class RemoteEmbedder(Endpoint):
    def __init__(self, settings: EmbeddingSettings) -> None:
        super().__init__(settings, OPENAI)
        self._dimensions: int | None = None

    def embed(self, texts: Sequence[str]) -> Vectors:
        batches = [
            self._embed_batch(texts[start : start + _TEXTS_PER_REQUEST])
            for start in range(0, len(texts), _TEXTS_PER_REQUEST)
        ]
        if not batches:
            return np.empty((0, self._dimensions or 0), dtype=np.float32)
        return np.concatenate(batches)

    def _embed_batch(self, texts: Sequence[str]) -> Vectors:
        request = {
            "model": self.model,
            "input": [_opening(text) for text in texts],
            "encoding_format": "float",
        }
        with self.translating():
            response = self.http.post("embeddings", json=request).raise_for_status()
        items = self.read(response.content, _Embeddings).data
        items.sort(key=lambda item: item.index)
        if [item.index for item in items] != list(range(len(texts))):
            raise self.fault("did not send exactly one vector for each text")
        return self._unit_vectors([item.embedding for item in items])

    def _unit_vectors(self, rows: list[list[float]]) -> Vectors:
        dimensions = self._dimensions or len(rows[0])
        if any(len(row) != dimensions for row in rows):
            raise self.fault("sent vectors of different lengths")
        vectors = np.array(rows, dtype=np.float64)
        with np.errstate(over="ignore"):
            norms = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not (np.isfinite(norms).all() and norms.all()):
            raise self.fault("sent a vector that is zero or not finite")
        self._dimensions = dimensions
        unit: Vectors = (vectors / norms).astype(np.float32)
        return unit


def _opening(text: str) -> str:
    # One empty string would fail its whole batch.
    return text.encode(errors="replace")[:_WINDOW_BYTES].decode(errors="ignore") or " "

"""DeBERTa-v3 for short pairs, written out so that it trains quickly on a CPU.

It differs from the published network in four ways: only the relative positions that a batch can
reach are projected, the last layer computes only the first token, each token's embedding gains a
learnt vector for its mark (see `memsieve.inference.judge.encoding`), and a second head answers
early.
"""

import math

import torch
from corpus import Label
from torch import Tensor, nn
from torch.nn import functional

from memsieve.inference.judge.encoding import WINDOW_TOKENS, Overlap

WIDTH, HEADS, HEAD_WIDTH, LAYERS, EPSILON = 384, 6, 64, 12, 1e-7
EARLY_LAYERS = 4
MARK_COUNT = 2 * len(Overlap)
ATTENTION_SCALE = 1 / math.sqrt(3 * HEAD_WIDTH)
_DROPOUT = 0.1


def _heads(states: Tensor) -> Tensor:
    return states.unflatten(-1, (HEADS, HEAD_WIDTH)).transpose(-2, -3)


def _against_positions(content: Tensor, positions: Tensor) -> Tensor:
    """Scores of every token against every distance, in one product for each head."""
    batch, _, tokens, _ = content.shape
    scores = content.transpose(0, 1).flatten(1, 2) @ positions.transpose(-1, -2)
    return scores.unflatten(1, (batch, tokens)).transpose(0, 1)


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.attended = (
            nn.Linear(WIDTH, WIDTH) for _ in range(4)
        )
        self.expand, self.contract = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.attended_norm, self.output_norm = (nn.LayerNorm(WIDTH, EPSILON) for _ in range(2))

    def forward(self, states: Tensor, positions: Tensor, padding: Tensor, kept: int) -> Tensor:
        """The new states of the first `kept` tokens."""
        batch, length, _ = states.shape
        query = _heads(self.query(states[:, :kept]))
        key, value = _heads(self.key(states)), _heads(self.value(states))
        steps = torch.arange(length)
        distance = (steps[:kept, None] - steps + length - 1).expand(batch, HEADS, -1, -1)
        to_position = _against_positions(query, _heads(self.key(positions)))
        from_position = _against_positions(key, _heads(self.query(positions)))
        scores = (
            query @ key.transpose(-1, -2)
            + to_position.gather(-1, distance)
            + from_position.gather(-1, distance.transpose(-1, -2)).transpose(-1, -2)
        )
        weights = (scores * ATTENTION_SCALE + padding).softmax(-1)
        context = (weights @ value).transpose(1, 2).flatten(2)
        states = self.attended_norm(states[:, :kept] + self.attended(context))
        return self.output_norm(states + self.contract(functional.gelu(self.expand(states))))


class Head(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.pooler, self.classifier = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, len(Label))

    def forward(self, state: Tensor) -> Tensor:
        pooled = functional.gelu(self.pooler(state))
        return self.classifier(functional.dropout(pooled, _DROPOUT, self.training))


class Deberta(nn.Module):
    def __init__(self, embeddings: Tensor, positions: Tensor) -> None:
        super().__init__()
        self.embeddings, self.positions = embeddings, positions
        self.marks = nn.Parameter(torch.zeros(MARK_COUNT, WIDTH))
        self.input_norm = nn.LayerNorm(WIDTH, EPSILON)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.early_head, self.head = Head(), Head()

    def forward(self, ids: Tensor, marks: Tensor) -> tuple[Tensor, Tensor]:
        """The logits after the first few layers, and after all."""
        length = ids.shape[1]
        positions = self.positions[WINDOW_TOKENS - length : WINDOW_TOKENS + length - 1]
        padding = torch.where(ids == 0, -1e4, 0.0)[:, None, None, :]
        states = self.input_norm(self.embeddings[ids]) + functional.embedding(marks, self.marks)
        states = functional.dropout(states, _DROPOUT, self.training)
        for layer in self.layers[:EARLY_LAYERS]:
            states = layer(states, positions, padding, length)
        mean = (padding.softmax(-1)[:, 0] @ states)[:, 0]
        for layer in self.layers[EARLY_LAYERS:]:
            states = layer(states, positions, padding, 1 if layer is self.layers[-1] else length)
        return self.early_head(mean), self.head(states[:, 0])

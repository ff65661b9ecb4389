"""The training loop.

There is no teacher: `cross-encoder/nli-deberta-v3-large`, as published, tells a contradicting edit
from a refinement less well than this network does, and averaging with it made the network worse.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import torch
from corpus import Example, Label
from deberta import Deberta
from torch import Tensor

from memsieve.inference.judge.encoding import Encoded, PairEncoder
from memsieve.inference.judge.interface import Pair
from memsieve.inference.judge.passages import compare
from memsieve.text.quantities import respell_quantities

log = logging.getLogger(__name__)

_BATCH_PAIRS = 32
_LEARNING_RATE = 1.1e-4
_HEAD_LEARNING_RATE = 5e-4
_EARLY_WEIGHT = 0.4
_LAYER_DECAY = 0.93
_WARM_UP = 0.06
_LABEL_SMOOTHING = 0.01
_LENGTH_JITTER = 4


@dataclass(frozen=True)
class Batch:
    ids: Tensor
    marks: Tensor
    is_right: Tensor


def make_batches(examples: Sequence[Example], encoder: PairEncoder, random: Random) -> list[Batch]:
    """Shuffled batches of pairs of about one length. Each is prepared as the judge prepares it."""
    rows = []
    for example in examples:
        newer = respell_quantities(example.newer, like=example.older)
        if pair := compare(Pair(example.older, newer), encoder.count).main:
            rows.append((encoder.encode(pair.older, pair.newer), example.right_labels()))
    rows.sort(key=lambda row: len(row[0].ids) + random.uniform(0, _LENGTH_JITTER))
    batches = [_pad(rows[i : i + _BATCH_PAIRS]) for i in range(0, len(rows), _BATCH_PAIRS)]
    random.shuffle(batches)
    return batches


def _pad(rows: Sequence[tuple[Encoded, set[Label]]]) -> Batch:
    length = max(len(encoded.ids) for encoded, _ in rows)
    return Batch(
        torch.tensor([row.ids + [0] * (length - len(row.ids)) for row, _ in rows]),
        torch.tensor([row.marks + [0] * (length - len(row.ids)) for row, _ in rows]),
        torch.tensor([[label in right for label in Label] for _, right in rows]),
    )


def fit(model: Deberta, batches: Sequence[Batch]) -> None:
    optimiser = torch.optim.AdamW(_parameter_groups(model), weight_decay=0.01, fused=True)
    steps = len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (_WARM_UP * steps), 1) * (1 - step / steps)
    )
    model.train()
    losses = []
    for step, batch in enumerate(batches, start=1):
        early, loss = (_loss(logits, batch.is_right) for logits in model(batch.ids, batch.marks))
        (loss + _EARLY_WEIGHT * early).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        losses.append(loss.item())
        if step % 50 == 0:
            log.info("step %d of %d: loss %.3f", step, steps, sum(losses[-50:]) / 50)
    model.eval()


def _loss(logits: Tensor, is_right: Tensor) -> Tensor:
    """Cross-entropy, where any of several labels may be right."""
    chances = logits.log_softmax(-1)
    right = chances.masked_fill(~is_right, -torch.inf).logsumexp(-1)
    return -torch.lerp(right.mean(), chances.mean(), _LABEL_SMOOTHING)


def _parameter_groups(model: Deberta) -> list[dict[str, object]]:
    model.input_norm.requires_grad_(False)
    return [
        {"params": [model.marks, *model.early_head.parameters()], "lr": _HEAD_LEARNING_RATE},
        {"params": list(model.head.parameters()), "lr": _LEARNING_RATE},
        *(
            {"params": list(layer.parameters()), "lr": _LEARNING_RATE * _LAYER_DECAY**depth}
            for depth, layer in enumerate(reversed(model.layers))
        ),
    ]

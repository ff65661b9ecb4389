"""Fills a store with facts far faster than `remember` can, for benchmarks of what comes after.

Each is embedded and indexed as usual, but none is screened, or judged against the others.
"""

import sys
import zlib
from dataclasses import replace

import numpy as np
from corpus import parts, statements

from memsieve.domain.memory import Origin, new_id
from memsieve.domain.requests import Claim
from memsieve.firewall.intake import Intake, Provenance
from memsieve.firewall.write.indexing import entries_for, index

BATCH = 2_000
EMBEDDED = 100_000
SYNTHETIC_NOISE = 0.6


class Synthetic:
    """A statement's vector is that of its wording without names and numbers, plus noise."""

    def __init__(self, models):
        self._models, self._known, self.seeds = models, {}, {}

    def embed(self, texts):
        seeds = [self.seeds.get(text, text) for text in texts]
        if new := sorted(set(seeds) - self._known.keys()):
            self._known |= zip(new, self._models.embed(new), strict=True)
        vectors = np.stack([self._known[seed] for seed in seeds])
        noise = np.random.default_rng(zlib.crc32(texts[0].encode())).normal(size=vectors.shape)
        vectors += SYNTHETIC_NOISE * noise / np.sqrt(vectors.shape[1])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def fill(sieve, count):
    """Goes on from what the store already holds. Past 100,000, the vectors are synthetic."""
    firewall = sieve._firewall
    model = Intake(firewall).screen(Claim.of(text="x"), "default", Provenance(Origin.AGENT, "fill"))
    synthetic = Synthetic(firewall.models)
    for start in range(sieve.health().counts.memories, count, BATCH):
        texts = statements(min(BATCH, count - start), start)
        synthetic.seeds = {text: parts(n).seed for n, text in enumerate(texts, start)}
        memories = [
            replace(
                model, id=new_id("mem"), text=text, fingerprint=firewall.store.fingerprint(text)
            )
            for text in texts
        ]
        entries = entries_for(memories, firewall.models if start < EMBEDDED else synthetic)
        with firewall.writing() as txn:
            for memory in memories:
                txn.tables.memories.add(memory, judged=True)
                txn.tables.sources.put(memory.id, memory.scope, memory.sources[0])
                index(txn.tables, memory, entries[memory.id], firewall.models.embedder.name)
        print(f"\rStored {start + len(texts):,}", end="", file=sys.stderr, flush=True)
    print("\r", end="", file=sys.stderr)

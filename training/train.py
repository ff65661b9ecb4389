"""Trains, quantises and calibrates the conflict judge. See README.md beside this file."""

import argparse
import hashlib
import json
import logging
from dataclasses import asdict
from pathlib import Path
from random import Random

import torch
from calibrate import calibrate, report
from export import export
from fitting import fit, make_batches
from released import released_file, released_model
from splits import Split, draw_epoch, load

from memsieve.inference.judge import network
from memsieve.inference.judge.encoding import PairEncoder
from memsieve.inference.judge.local import LocalJudge

_QUANTISATION_BATCHES = 24


def train(data: Split, epochs: int, random: Random, folder: Path) -> None:
    vocabulary = released_file(network.VOCABULARY_FILE)
    encoder = PairEncoder(json.loads(vocabulary))
    batches = [
        batch
        for _ in range(epochs)
        for batch in make_batches(draw_epoch(data, random), encoder, random)
    ]
    model, embeddings = released_model()
    fit(model, batches)
    folder.mkdir(parents=True, exist_ok=True)
    contents = [*export(model, embeddings, batches[:_QUANTISATION_BATCHES]), vocabulary]
    for name, content in zip(network.FILES, contents, strict=True):
        (folder / name).write_bytes(content)


def write_manifest(held_out: Split, folder: Path) -> None:
    files = {name: (folder / name).read_bytes() for name in network.FILES}
    manifest = {
        "base": json.loads(released_file(network.MANIFEST_FILE))["base"],
        "thresholds": asdict(calibrate(network.Network(*files.values()), held_out)),
        "sha256": {name: hashlib.sha256(content).hexdigest() for name, content in files.items()},
    }
    (folder / network.MANIFEST_FILE).write_bytes(json.dumps(manifest, indent=2).encode() + b"\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="holds each repository at OWNER/NAME")
    parser.add_argument("--output", type=Path, default=network.PACKAGED_MODEL)
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--calibrate-only", action="store_true", help="keep the weights that are in --output"
    )
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    torch.manual_seed(arguments.seed)
    training, held_out = load(arguments.clones)
    if not arguments.calibrate_only:
        train(training, arguments.epochs, Random(arguments.seed), arguments.output)
    write_manifest(held_out, arguments.output)
    print(report(LocalJudge(arguments.output), held_out))


if __name__ == "__main__":
    main()

"""Compares what Memsieve foresees with what judge.py saw dbt do."""

import json
import os
import subprocess
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

from dbt_oracle.project import changed_query

MISSING = "no dbt: `.ci/dbt` installs it, and sets DBT_TEST_PYTHON"
LEAST_PRECISION = 0.97


def dbt_python():
    return os.environ.get("DBT_TEST_PYTHON")


def judged(folder, *options):
    """The record of each part."""
    script = Path(__file__).with_name("judge.py")
    subprocess.run([dbt_python(), script, folder, *map(str, options)], check=True)
    return [json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json"))]


@dataclass
class Score:
    counts: Counter = field(default_factory=Counter)
    underrated: list = field(default_factory=list)
    """Changes that dbt failed, and that were rated below P1."""
    unfounded: list = field(default_factory=list)
    """Nodes that were called broken, and that dbt built."""

    @property
    def precision(self):
        return 1 - len(self.unfounded) / max(self.counts["called broken"], 1)

    def add(self, case, severity, runs):
        change = " ".join(str(value) for key, value in case.items() if key != "dbt")
        failures = [each for each in case["dbt"].values() if each.startswith("failed")]
        is_severe = severity in ("P0", "P1")
        self.counts["failed" if failures else "built"] += 1
        if failures and not is_severe:
            self.underrated.append(f"{change}: {severity}, but {failures[0]}")
        self.counts["built, but severe"] += is_severe and not failures
        for key in {a.asset for run in runs for a in run.affected if a.effect == "breaks"}:
            # What dbt skipped or does not run says nothing either way.
            outcome = case["dbt"].get(key, "skipped")
            self.counts["not run" if outcome == "skipped" else "called broken"] += 1
            if outcome == "ok":
                self.unfounded.append(f"{change}: {key} was built")


def proposed(sieve, records, folder, manifest="manifest", *, with_catalog=True):
    """Each change as a question about the old build."""
    score = Score()
    for number, record in enumerate(records):
        catalog = record["catalog"] if with_catalog else None
        build = _build(folder / str(number), record[manifest], catalog)
        for case in record["cases"]:
            run = sieve.impact(**{k: v for k, v in case.items() if k != "dbt"}, catalog=build)
            score.add(case, run.severity, [run])
    return score


def compared(sieve, records, folder):
    """Each change as `--diff` meets it: compiled, and with no model rebuilt yet."""
    score = Score()
    for record in records:
        old = _build(folder / "old", record["manifest"], record["catalog"])
        for case in record["cases"]:
            if new := _compiled(record, case):
                diff = sieve.impact_diff(old, _build(folder / "new", *new))
                score.add(case, diff.severity, diff.changes)
    return score


def _compiled(record, case):
    """None for what the artefacts do not show until it is built, such as a seed's columns."""
    manifest, catalog = deepcopy(record["manifest"]), deepcopy(record["catalog"])
    key, column = case["asset"], case["column"]
    if key in catalog["sources"]:
        columns = catalog["sources"][key]["columns"]
        old = columns.pop(column, {"type": "integer", "index": len(columns) + 1})
        if case["change"] != "drop":
            name = case.get("new_name", column)
            columns[name] = old | {"name": name, "type": case.get("new_type", old["type"])}
        return manifest, catalog
    if key not in catalog["nodes"] or key.startswith("seed."):
        return None
    node = manifest["nodes"][key]
    names = [name for name in catalog["nodes"][key]["columns"] if not name.startswith("dbt_")]
    node["compiled_code"] = changed_query(node["compiled_code"], names, case)
    return manifest, catalog


def _build(folder, manifest, catalog):
    folder.mkdir(parents=True, exist_ok=True)
    for name, artefact in {"manifest": manifest, "catalog": catalog}.items():
        if artefact:
            (folder / f"{name}.json").write_text(json.dumps(artefact), encoding="utf-8")
    return folder

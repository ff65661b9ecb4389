"""Makes each change to the project, and notes what the real `dbt build` does over existing tables.

It runs in dbt's own environment. For each part it writes FOLDER/PART.json, with dbt's artefacts and
the outcomes, and leaves alone those that are up to date.

Parts share no node, so one build carries a change to each, and selects only what lies below them.
"""

import argparse
import atexit
import hashlib
import json
import os
import random
import shutil
import sys
import tempfile
from importlib.metadata import version
from itertools import zip_longest
from pathlib import Path

os.environ |= {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}

import project
import warehouses
from dbt.cli.main import dbtRunner

SECTIONS = (
    *("nodes", "sources", "exposures", "functions", "unit_tests"),
    *("semantic_models", "metrics", "saved_queries"),
)
QUIET = ("--log-level", "none", "--log-level-file", "none", "--no-version-check")
BUILD = ("build", "--event-time-start", "2024-01-01", "--event-time-end", "2024-01-02")
OUTCOMES = {"success": "ok", "pass": "ok", "warn": "ok", "no-op": "ok", "skipped": "skipped"}


class Judge:
    def __init__(self, folder, warehouse, parts):
        self._folder, self._warehouse, self._parts = folder, warehouse, parts
        self._owners = project.write(folder, parts)
        outputs = {"only": warehouse.profile | {"threads": 1}}
        profiles = {"oracle": {"target": "only", "outputs": outputs}}
        (folder / "profiles.yml").write_text(json.dumps(profiles), encoding="utf-8")
        self._queries = {}

    def first_build(self):
        """The artefacts by part: compiled before the tables existed, and afterwards."""
        self._warehouse.run("create schema raw")
        self._load(project.ROWS)
        self._require_success(self._dbt(*BUILD))
        before = self._artefact("manifest")
        self._dbt("docs", "generate")
        manifest, self._catalog = self._artefact("manifest"), self._artefact("catalog")
        self._nodes = {key: node for each in SECTIONS for key, node in manifest[each].items()}
        if manifest["metrics"]:
            import semantics

            text = (self._folder / "target/semantic_manifest.json").read_text(encoding="utf-8")
            self._queries = semantics.queries(manifest, text)
        self._load(project.LATER_ROWS)
        self._warehouse.save()
        artefacts = {"manifest": manifest, "first_manifest": before, "catalog": self._catalog}
        return {
            part: {name: self._share(each, part) for name, each in artefacts.items()}
            for part in self._parts
        }

    def cases(self, part):
        return [
            {"asset": key, **change}
            for key in sorted(self._nodes)
            if self._part_of(key) == part and (columns := self._columns(key))
            for change in project.changes(columns)
        ]

    def require_no_failure_without_a_change(self):
        self._warehouse.restore()
        self._require_success(self._outcomes([], self._parts))

    def round(self, cases):
        """Takes one case for each of some parts, and notes the outcomes in it."""
        self._warehouse.restore()
        project.write(self._folder, self._parts)
        selected = [self._change(case) for case in cases.values()]
        outcomes = self._outcomes(["--select", *selected], cases)
        for part, case in cases.items():
            case["dbt"] = {k: each for k, each in outcomes.items() if self._part_of(k) == part}

    def _outcomes(self, selection, parts):
        outcomes = self._dbt(*BUILD, *selection, "--no-write-json")
        nodes = {k: node for k, node in self._nodes.items() if self._part_of(k) in parts}
        if any(
            node.get("loaded_at_field") or node.get("loaded_at_query") for node in nodes.values()
        ):
            outcomes |= self._dbt("source", "freshness", "--no-write-json")
        is_built = all(outcomes.get(key, "ok") == "ok" for key in nodes if self._is_semantic(key))
        for key in self._queries.keys() & nodes.keys():
            outcomes[key] = self._try(self._queries[key]) if is_built else "skipped"
        return outcomes

    def _is_semantic(self, key):
        return any(self._part_of(key) == self._part_of(each) for each in self._queries)

    def _try(self, queries):
        try:
            self._warehouse.run(*queries)
        except warehouses.ERRORS as error:
            return _failure(error)
        return "ok"

    def _change(self, case):
        """Returns dbt's selector for all that it can reach."""
        node, columns = self._nodes[case["asset"]], self._columns(case["asset"])
        if node["resource_type"] == "source":
            query = project.changed_query(f"select * from raw.{node['name']}", columns, case)
            self._warehouse.run(
                f"create table raw.changed as {query}",
                f"drop table raw.{node['name']} cascade",
                f"alter table raw.changed rename to {node['name']}",
            )
            return f"source:raw.{node['name']}+"
        path = node["original_file_path"]
        text = self._parts[self._part_of(case["asset"])]["files"][path]
        changed = project.changed_file(path, text, columns, case)
        (self._folder / path).write_text(changed, encoding="utf-8")
        return f"path:{path}+"

    def _columns(self, key):
        node = self._nodes[key]
        if node["config"].get("materialized") == "ephemeral":
            return project.COLUMNS
        built = (self._catalog["nodes"] | self._catalog["sources"]).get(key, {"columns": {}})
        columns = sorted(built["columns"].values(), key=lambda each: each["index"])
        own = {c["name"]: c["type"] for c in columns if not c["name"].startswith("dbt_")}
        return {} if node.get("language") == "python" or key.startswith("test.") else own

    def _load(self, rows):
        columns = ", ".join(f"{name} {kind}" for name, kind in project.COLUMNS.items())
        self._warehouse.run(
            *(
                f"create table if not exists raw.{part} ({columns}); delete from raw.{part};"
                f"insert into raw.{part} values {', '.join(map(repr, rows))}"
                for part in self._parts
            )
        )

    def _dbt(self, *arguments):
        done = dbtRunner().invoke([*QUIET, *arguments])
        if done.exception:
            raise done.exception
        return {
            each.node.unique_id: OUTCOMES.get(str(each.status)) or _failure(each.message)
            for each in getattr(done.result, "results", ())
        }

    def _part_of(self, key):
        return self._owners.get(os.path.normpath(self._nodes[key]["original_file_path"]))

    def _artefact(self, name):
        return json.loads((self._folder / f"target/{name}.json").read_bytes())

    def _share(self, artefact, part):
        macros = {k: v for k, v in artefact.get("macros", {}).items() if ".oracle." in k}
        return {"metadata": artefact["metadata"], "macros": macros} | {
            section: {k: v for k, v in artefact[section].items() if self._part_of(k) == part}
            for section in artefact.keys() & SECTIONS
        }

    def _require_success(self, outcomes):
        if bad := {key: each for key, each in outcomes.items() if each != "ok"}:
            sys.exit(f"The unchanged project fails: {json.dumps(bad, indent=1)}")


def _failure(message):
    return "failed: " + " ".join(str(message).split())[:300]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--postgres", metavar="URL", help="in place of DuckDB")
    parser.add_argument("--sample", nargs=3, type=int, metavar=("SEED", "PARTS", "CASES_OF_EACH"))
    given = parser.parse_args()
    folder, adapter = given.folder.resolve(), "postgres" if given.postgres else "duckdb"
    parts = project.parts(adapter)
    if given.sample:
        chance = random.Random(given.sample[0])
        parts = {name: parts[name] for name in chance.sample(sorted(parts), given.sample[1])}
    tools = [version("dbt-core"), version(f"dbt-{adapter}"), given.sample]
    digests = {
        name: hashlib.sha256(json.dumps([tools, part]).encode()).hexdigest()
        for name, part in parts.items()
    }
    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.glob("*.json"):
        if json.loads(path.read_bytes())["digest"] == digests.get(path.stem):
            del parts[path.stem]
        else:
            path.unlink()
    if not parts:
        return
    os.chdir(work := Path(tempfile.mkdtemp()))
    atexit.register(shutil.rmtree, work)
    warehouse = warehouses.Postgres(given.postgres) if given.postgres else warehouses.DuckDb(work)
    judge = Judge(work, warehouse, parts)
    artefacts = judge.first_build()
    judge.require_no_failure_without_a_change()
    cases = {name: judge.cases(name) for name in parts}
    if given.sample:
        cases = {name: chance.sample(each, given.sample[2]) for name, each in cases.items()}
    for number, row in enumerate(zip_longest(*cases.values()), start=1):
        judge.round({name: case for name, case in zip(cases, row, strict=True) if case})
        for name in (name for name in cases if len(cases[name]) == number):
            record = {"digest": digests[name], "cases": cases[name], **artefacts[name]}
            (folder / f"{name}.json").write_text(json.dumps(record), encoding="utf-8")
        print(f"{adapter}: round {number}", file=sys.stderr)


if __name__ == "__main__":
    main()

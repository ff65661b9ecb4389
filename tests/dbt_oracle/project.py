"""Writes parts of project.yml out as a dbt project, and lists the changes that can be made."""

import json
import re
from pathlib import Path

import yaml

COLUMNS = {"id": "integer", "made_at": "timestamp", "amount": "integer", "note": "text"}
ROWS = [(1, "2024-01-01 08:00:00", 1, "1"), (2, "2024-01-01 09:00:00", 2, "2")]
LATER_ROWS = [ROWS[0], (2, "2024-01-01 10:00:00", 3, "3"), (3, "2024-01-01 11:00:00", 2, "2")]
NEW_NAME = "fresh"

_READER = "{{ config(materialized='table') }} select id, amount from {{ ref('$') }}"


def parts(adapter):
    text = Path(__file__).with_name("project.yml").read_text(encoding="utf-8")
    return {
        name: _spelt_out(name, part)
        for name, part in yaml.safe_load(text).items()
        if adapter in part.get("adapters", [adapter])
    }


def write(folder, chosen):
    """Returns the part that each file belongs to."""
    owners = {path: name for name, part in chosen.items() for path in part["files"]}
    hooks = {name: part["on-run-end"] for name, part in chosen.items() if "on-run-end" in part}
    settings = {"name": "oracle", "profile": "oracle", "on-run-end": list(hooks.values())}
    files = {"dbt_project.yml": json.dumps(settings)}
    for part in chosen.values():
        files |= part["files"]
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    return owners | {"dbt_project.yml": next(iter(hooks), None)}


def changes(columns):
    """Each as the arguments of `Sieve.impact`."""
    for column, kind in columns.items():
        if len(columns) > 1:  # a query has to select something
            yield {"column": column, "change": "drop"}
        yield {"column": column, "change": "rename", "new_name": NEW_NAME}
        other = "integer" if column == "note" else "text"
        if other == "integer" or kind.lower() not in ("text", "varchar"):
            yield {"column": column, "change": "modify", "new_type": other}
        if column == "amount" and kind.lower() == "integer":
            yield {"column": column, "change": "modify", "new_type": "bigint"}
    yield {"column": NEW_NAME, "change": "add"}


def changed_query(query, columns, case):
    column = case["column"]
    becomes = {
        "rename": f"{column} as {NEW_NAME}",
        "modify": f"cast({column} as {case.get('new_type')}) as {column}",
        "add": f"1 as {column}",
    }
    names = dict.fromkeys([*columns, column])
    terms = (becomes.get(case["change"]) if each == column else each for each in names)
    return f"select {', '.join(filter(None, terms))} from (\n{query}\n) changed"


def changed_file(path, text, columns, case):
    if path.endswith(".csv"):
        return _changed_csv(case)
    if path.startswith("snapshots/"):
        first, query, last = text.split("\n")
        return "\n".join([first, changed_query(query, columns, case), last])
    return changed_query(text, columns, case)


def _changed_csv(case):
    rows = [dict(zip(COLUMNS, row, strict=True)) for row in ROWS]
    for row in rows:
        value = row.pop(case["column"], 1)
        if case["change"] != "drop":
            is_text = case.get("new_type") == "text"
            row[case.get("new_name", case["column"])] = f"x{value}" if is_text else value
    names = [name for name in (*COLUMNS, NEW_NAME) if name in rows[0]]
    return _csv([names, *([row[name] for name in names] for row in rows)])


def _csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def _spelt_out(name, part):
    files, properties = dict(part.get("files", {})), dict(part.get("yaml", {}))
    for kind in ("model", "snapshot", "seed"):
        if kind in part:
            own = {"name": "$", **part[kind]}
            sql = own.pop("sql", "select * from SOURCE")
            properties[f"{kind}s"] = [own, *properties.get(f"{kind}s", [])]
            files |= {
                "model": {"models/$.sql": sql},
                "snapshot": {"snapshots/$.sql": f"{{% snapshot $ %}}\n{sql}\n{{% endsnapshot %}}"},
                "seed": {"seeds/$.csv": _csv([COLUMNS, *ROWS])},
            }[kind]
    if part.get("reader"):
        files["models/$_reader.sql"] = _READER
    if "seed" not in part:
        properties["sources"] = [
            {"name": "raw", "tables": [{"name": "$", **part.get("source", {})}]}
        ]
    files["models/$.yml"] = json.dumps(properties)
    whole = {"files": files} | {key: part[key] for key in part.keys() & {"on-run-end"}}
    text = re.sub(r"\bSOURCE\b", "{{ source('raw', '$') }}", json.dumps(whole)).replace("$", name)
    return json.loads(text)

"""One good file in each format that Memsieve reads."""

import json

from capture.transcripts.clients import CLIENTS, as_document, as_lines, gemini_cli
from faults.stock import SESSION
from impact import samples as catalog

SCRIPT = """
user: No, from now on always use pnpm here, never npm.
$ make test
! No rule to make target 'test'
edit: Makefile
$ make check
> 12 passed
assistant: The cause was a renamed target, so I changed the Makefile.
"""
INSTRUCTIONS = """---
description: Rules
globs: ["*.py"]
---
# Build
- Run `make test` and `npm run lint`; see [notes](docs/notes.md) and @docs/notes.md.
  1. Then `just release`.

| Tool | Use |
|---|---|
| uv | `pyproject.toml` |

```sh
cd docs && make html
```
"""
ROW = {"text": "Kiln listens on 7410", "created_at": "2026-01-02", "agents": ["a"], "person": "p"}
MEM0 = {"id": "1", "memory": "Likes tea", "user_id": "u", "updated_at": "2026-01-02T03:04:05-07:00"}
GRAPH = [
    {"type": "entity", "name": "Odile", "entityType": "person", "observations": ["Sits in Lyon"]},
    {"type": "relation", "from": "Odile", "to": "Heron", "relationType": "works_on"},
]

IMPORTS = {
    "CLAUDE.md": INSTRUCTIONS,
    "note.md": "---\nname: Tests\ndescription: How\ntype: feedback\n---\nNever mock the store.\n",
    "facts.csv": 'text,subject,created_at,trust_score\n"Tea, at four",Tea,2 Jan 2026 3:04 pm,0.7\n',
    "people.tsv": "Customers\n\nperson\tname\tjoined\nc-1\tOdile Marchand\t2026-01-02\n",
    "facts.jsonl": as_lines([ROW | {"evidence": ["seen"], "kind": "fact", "verified": True}]),
    "records.json": json.dumps({"person": "c-1", "records": [{"plan": {"name": "gold"}}]}),
    "mem0.json": json.dumps({"results": [MEM0 | {"metadata": {"topic": "drinks"}}]}, indent=1),
    "graph.jsonl": as_lines(GRAPH),
    "session.json": json.dumps(SESSION | {"session_id": "s-2"}),
    "scope.json": json.dumps(
        {"style": "Use tabs", "ci": {"os": "x"}, "_agent_only": {"ci": ["a"]}}
    ),
    "gemini.json": as_document(gemini_cli(SCRIPT, "s3")),
    **{f"{name}.jsonl": as_lines(write(SCRIPT, name)) for name, write in CLIENTS.items()},
}

REPOSITORY = {
    "CLAUDE.md": INSTRUCTIONS,
    "Makefile": "include a.mk\nX := b\ndefine R\nc:\nendef\n.PHONY: c\ntest $(X) %.o: a\n\ttrue\n",
    "justfile": "import? 'a.just'\nmod docs\nalias r := release\n[private]\nrelease a='b':\n  x\n",
    "package.json": json.dumps({"name": "a", "scripts": {"lint": "x"}, "workspaces": ["p/*"]}),
    "pnpm-workspace.yaml": "packages:\n  - 'p/*'\n",
}

CONFIGS = {
    "cursor": '{\n  "mcpServers": {"memsieve": {"args": ["mcp"], "env": {"A": "b"}}}\n}\n',
    "codex": 'a = """\n[b]"""\n[mcp_servers.memsieve]\nargs = ["mcp"] # c\nenv = { A = "b" }\n',
}


def catalogs(folder):
    """By file name. dbt's two files are left in `folder`, since each is read with the other."""
    catalog.dbt(folder)
    orders, revenue = catalog.urn("orders"), catalog.urn("revenue")
    aspects = [
        catalog.schema(orders, "amount"),
        catalog.schema(revenue, "net"),
        catalog.lineage(revenue, orders, net="amount"),
        *catalog.owned(revenue, "odile", "Odile Marchand", "odile@shop.example"),
        catalog.aspect(
            revenue, "viewProperties", {"viewLogic": "select amount as net from orders"}
        ),
        catalog.aspect(revenue, "globalTags", {"tags": [{"tag": "urn:li:tag:pii"}]}),
    ]
    source = {"namespace": "pg://db", "name": "raw.orders"}
    facets = {
        "schema": {"fields": [{"name": "net", "type": "int"}]},
        "columnLineage": {"fields": {"net": {"inputFields": [source | {"field": "amount"}]}}},
        "ownership": {"owners": [{"name": "finance"}]},
        "tags": {"tags": [{"key": "tier", "value": "1", "field": "net"}]},
    }
    event = {
        "eventType": "COMPLETE",
        "eventTime": "2026-01-02T03:04:05Z",
        "run": {"runId": "r"},
        "job": {"namespace": "etl", "name": "nightly"},
        "inputs": [source],
        "outputs": [source | {"name": "raw.revenue", "facets": facets}],
    }
    files = {path.name: path.read_text(encoding="utf-8") for path in sorted(folder.iterdir())}
    return files | {"datahub.json": json.dumps(aspects), "events.jsonl": as_lines([event, event])}

"""The formats that `import` reads. It tells them from the content, unless `--format` names one.

| `--format` | The file holds |
|---|---|
| `instructions` | Markdown or plain text. One with an unfinished merge is left out whole |
| `claude-memory` | Claude Code's notes: `MEMORY.md` and the files beside it |
| `memories` | CSV, TSV or JSON with a text column. Its rows are judged against each other |
| `records` | The same without one. Each row is stored as written, and never judged |
| `mem0` | An export of mem0. Its `agent_id`, `run_id`, categories and metadata are dropped |
| `mcp-memory` | The entities and relations of the MCP reference memory server |
| `context-hub` | One JSON object of subjects and texts, for the scope that the file is named for |
| `session` | What `POST /ingest` takes: one session, a list or JSON Lines |
| `memsieve` | An export of Memsieve |

Files may be UTF-8, UTF-16, UTF-32 or Windows-1252, and rows may be compressed with Zstandard.
An instruction file may have 10 MB, and one row 32 MB. An interrupted import keeps what it stored.
"""

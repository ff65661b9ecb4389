"""Tells a file's format from what it holds."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from enum import StrEnum
from itertools import islice
from pathlib import Path

from memsieve.capture.formats import peers
from memsieve.capture.formats.claude_memory import is_claude_memory
from memsieve.capture.formats.columns import are_all_known, column_for, has_text_or_person
from memsieve.capture.formats.json_rows import Outline, is_named_json_lines, outline, read_json
from memsieve.capture.formats.lines import read_head
from memsieve.capture.formats.rows import Row, by_plain_name, plain_name
from memsieve.capture.formats.scope_files import has_reservations
from memsieve.capture.formats.tables import Header, find_header, read_table
from memsieve.capture.formats.transcripts import TRANSCRIPT_FORMATS, recognise_transcript
from memsieve.domain.errors import InvalidInputError

EXPORT_MARK = "memsieve-export"


class Format(StrEnum):
    """Besides those of transcripts."""

    INSTRUCTIONS = "instructions"
    CLAUDE_MEMORY = "claude-memory"
    CONTEXT_HUB = "context-hub"
    MEM0 = "mem0"
    MCP_MEMORY = "mcp-memory"
    SESSION = "session"
    MEMORIES = "memories"
    RECORDS = "records"
    MEMSIEVE = "memsieve"


JSON_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson"})
TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".tab"})

_MARKDOWN_SUFFIXES = frozenset({".md", ".mdc", ".mdx", ".markdown", ".rst"})
_PLAIN_SUFFIXES = frozenset({"", ".txt"})
_JSON_START = re.compile(r'\s*(?:(?:\[\s*)?\{\s*"|\[\s*"[^"\n]*"\s*,)')
_LONGEST_COLUMN_WORDS = 3
_LAST_HEADER_LINE = 5
_TELLING_ROWS = 20
_LARGEST_EMPTY_LIST = 4_096
_WEIGHT_OVER_RECORDS = 4
_PAGES = frozenset({"results", "memories"})
_LISTS = _PAGES | frozenset({"sessions", "entities", "records", "rows"})


def require_known(name: str | None) -> str | None:
    choices = [*Format, *TRANSCRIPT_FORMATS]
    if name is not None and name.lower() not in choices:
        raise InvalidInputError(f"format: must be one of {', '.join(choices)}")
    return name and name.lower()


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".zst")).suffix


def recognise(path: Path) -> str:
    head, suffix = read_head(path), suffix_of(path)
    if _is_json(head, suffix):
        return recognise_transcript(path) or _recognise_json(path, outline(path))
    if suffix in _MARKDOWN_SUFFIXES:
        return Format.CLAUDE_MEMORY if is_claude_memory(path, head) else Format.INSTRUCTIONS
    header = find_header(path)
    if header and (suffix in TABLE_SUFFIXES or _is_plainly_a_header(header)):
        return Format.MEMORIES if column_for("text", header.names) else Format.RECORDS
    if suffix in _PLAIN_SUFFIXES:
        return Format.INSTRUCTIONS
    if suffix in TABLE_SUFFIXES:
        raise _no_header(path)
    raise InvalidInputError(
        f"{path} is not Markdown, plain text, JSON or a table; if it does hold instructions, "
        "give the format `instructions`"
    )


def read_rows(path: Path) -> Iterator[Row]:
    """Of JSON in any of its layouts, or of a table."""
    if _is_json(read_head(path), suffix_of(path)):
        return _json_rows(path, outline(path))
    if header := find_header(path):
        return read_table(path, header)
    raise _no_header(path)


def is_empty_list(path: Path) -> bool:
    """Unlike a blank file, which is also what a failed export leaves."""
    head = read_head(path) if path.stat().st_size < _LARGEST_EMPTY_LIST else ""
    return head.lstrip().startswith(("[", "{")) and "]" in head and not any(read_rows(path))


def _json_rows(path: Path, found: Outline) -> Iterator[Row]:
    wrappers = _wrappers(found)
    if wrappers and found.fault:
        yield found.fault
        return
    outer = found.first.fields if wrappers and found.first else {}
    outer = {name: value for name, value in outer.items() if name not in wrappers}
    for row in read_json(path, wrappers):
        yield from _unpaged(_within(outer, row))


def _unpaged(row: Row) -> Iterator[Row]:
    """A row that is itself a page of results, or one user's memories, gives those."""
    pages = [value for name, value in row.fields.items() if plain_name(name) in _PAGES]
    is_page = len(pages) == 1 and not (_is_session(row.fields) or column_for("text", row.fields))
    items = pages[0] if is_page else None
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        yield row
        return
    for item in items:
        yield _within(row.fields, replace(row, fields=item))


def _within(outer: Mapping[str, object], row: Row) -> Row:
    """A person, scope or reservation that stands beside a list holds for each row of it."""
    taken = {
        name: outer[name]
        for meaning in ("person", "scope", "agents")
        if outer and (name := column_for(meaning, outer)) and not column_for(meaning, row.fields)
    }
    if outer.get("next") or outer.get("previous"):
        row = replace(row, is_of_a_page=True)
    return replace(row, fields={**taken, **row.fields}) if taken else row


def _is_json(head: str, suffix: str) -> bool:
    if suffix in JSON_SUFFIXES:
        return not head.strip() or "{" in head or "[" in head
    return bool(_JSON_START.match(head))


def _is_plainly_a_header(header: Header) -> bool:
    """A sentence with a comma in it is not one."""
    is_terse = all(name and len(name.split()) <= _LONGEST_COLUMN_WORDS for name in header.names)
    is_on_top = header.line <= _LAST_HEADER_LINE
    return len(header.names) > 1 and is_terse and header.is_familiar and is_on_top


def _no_header(path: Path) -> InvalidInputError:
    return InvalidInputError(
        f"{path} has no header row; name the columns, with `text` for that of the memories"
    )


def _recognise_json(path: Path, found: Outline) -> Format:
    if found.first is None:
        if is_empty_list(path):
            return Format.MEMORIES
        raise InvalidInputError(f"{path} is empty")
    if found.first.problem:
        raise InvalidInputError(f"{path}, line {found.first.line}: {found.first.problem}")
    if _wrappers(found) or not found.is_whole_file:
        rows = islice((row for row in _json_rows(path, found) if not row.problem), _TELLING_ROWS)
        return _recognise_rows(rows)
    fields = found.first.fields
    guess = _recognise_row(fields)
    if guess not in (Format.MEMORIES, Format.RECORDS):
        return guess
    if has_reservations(fields):
        return Format.CONTEXT_HUB
    if any(map(_holds_rows, fields.values())) and not _is_one_row(fields):
        raise InvalidInputError(
            f"{path} has its list of rows nested too deeply; move it to the top, "
            "or give the format `context-hub` if this is a scope file"
        )
    return guess if _is_one_row(fields) or is_named_json_lines(path) else Format.CONTEXT_HUB


def _is_one_row(fields: Mapping[str, object]) -> bool:
    names = set(map(plain_name, fields))
    return bool(names & {"text", "person"}) or (len(names) > 1 and are_all_known(names))


def _holds_rows(value: object) -> bool:
    lists = value.values() if isinstance(value, dict) else ()
    return any(isinstance(each, list) and each and isinstance(each[0], dict) for each in lists)


def _recognise_rows(rows: Iterable[Row]) -> Format:
    """A row that lacks a field looks like a record, so any other reading counts for more."""
    votes = Counter[Format]()
    for row in rows:
        guess = _recognise_row(row.fields)
        if guess in (Format.MEMSIEVE, Format.SESSION):
            return guess
        votes[guess] += 1 if guess is Format.RECORDS else _WEIGHT_OVER_RECORDS
    return max(votes, key=votes.__getitem__, default=Format.MEMORIES)


def _recognise_row(fields: Mapping[str, object]) -> Format:
    names = set(map(plain_name, fields))
    if EXPORT_MARK in fields.values() or {"memoryid", "sources", "author"} <= names:
        return Format.MEMSIEVE
    if {"type", "scope"} <= names and fields.get("type") in ("revision", "session", "event"):
        return Format.MEMSIEVE
    if _is_session(fields):
        return Format.SESSION
    if peers.is_graph(fields):
        return Format.MCP_MEMORY
    if peers.is_mem0(fields):
        return Format.MEM0
    return Format.MEMORIES if column_for("text", fields) else Format.RECORDS


def _is_session(fields: Mapping[str, object]) -> bool:
    own = by_plain_name(fields)
    if isinstance(inner := own.get("session"), dict):
        return _is_session(inner)
    has_lists = any(isinstance(own.get(name), list) for name in ("events", "memories"))
    return has_lists and ("sessionid" in own or "task" in own)


def _wrappers(found: Outline) -> list[str]:
    """The members that hold the rows, if the file is one object around them."""
    if not found.is_whole_file or found.first is None:
        return []
    fields = found.first.fields
    if _is_session(fields) or has_reservations(fields):
        return []
    lists = {name: value for name, value in fields.items() if isinstance(value, list)}
    of_objects = [name for name, value in lists.items() if value and isinstance(value[0], dict)]
    has_prose = any(isinstance(value, str) and value.count(" ") > 2 for value in fields.values())
    if any(plain_name(name) in _LISTS for name in lists) and (of_objects or not has_prose):
        return [name for name in lists if name in of_objects or plain_name(name) in _LISTS]
    return [] if has_text_or_person(fields) or has_prose else of_objects

import json
import tracemalloc

import pytest
import zstandard
from hypothesis import given, strategies as st

from memsieve.capture.formats import json_scanner
from memsieve.capture.formats.recognition import read_rows, recognise
from memsieve.domain.errors import InvalidInputError

ROWS = [{"text": 'Zoë said "no", {twice}; then\nleft', "person": "z"}, {"text": "B", "person": ""}]
SESSION = {"memories": [{"text": "x"}], "session_id": "s", "task": "", "events": []}
QUOTED = '"Zoë said ""no"", {twice}; then\nleft"'
LAYOUTS = {
    "lines.jsonl": "\n".join(map(json.dumps, ROWS)),
    "array.json": json.dumps(ROWS),
    "pretty.jsonl": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "wrapped.json": json.dumps({"count": 2, "data": ROWS}, indent=2, ensure_ascii=False),
    "pasted.json": f"```json\n{json.dumps({'memories': ROWS}, indent=2)}\n```\n",
    "pages.jsonl": "\n".join(json.dumps({"results": [row], "next": None}) for row in ROWS),
    "comma.csv": f"text,person\n{QUOTED},z\nB,\n",
    "titled.csv": f"Our memories;\nExported 2026-01-01;\n\ntext; person\n{QUOTED}; z\n;\nB;\n",
    "unicode.txt": f"text\tperson\n{QUOTED}\tz\ntext\tperson\nB\t\n",
}


def saved(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_every_layout_gives_the_same_rows(tmp_path, name, encoding):
    path = saved(tmp_path, name, LAYOUTS[name].replace("\n", "\r\n"), encoding)
    assert recognise(path) == "memories"
    assert [row.problem or row.fields for row in read_rows(path)] == ROWS


@given(st.lists(st.text(), min_size=1, max_size=5), st.sampled_from([None, 0, 2]))
def test_json_reads_alike_wherever_its_chunks_end(tmp_path_factory, texts, indent):
    rows = [{"text": text, "more": [{"n": 12345}]} for text in texts]
    text = json.dumps({"results": rows}, indent=indent)
    path = saved(tmp_path_factory.mktemp("rows"), "a.json", text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_scanner, "_CHUNK_CHARS", 5)
        assert [row.fields for row in read_rows(path)] == rows


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"results": [{"id": "1", "memory": "x"}]}, "mem0"),
        ([{"id": "1", "payload": {"data": "x", "hash": "h"}}], "mem0"),
        ([{"id": "1"}, {"id": "2", "memory": "x"}], "mem0"),
        ({"entities": [{"name": "a", "observations": []}], "relations": []}, "mcp-memory"),
        (SESSION, "session"),
        ([{"session": SESSION, "scope": "a"}], "session"),
        ({"sessions": [SESSION]}, "session"),
        ({"deploy": "Use just.", "memory": "Give it 2 GB."}, "context-hub"),
        ({"text": "Plain words.", "_agent_only": {}}, "context-hub"),
        ({"text": "One memory."}, "memories"),
        (["One memory.", "Another."], "memories"),
        ([{"person": "p", "note": "x"}], "memories"),
        ([{"person": "p", "email": "e", "note": "x"}], "records"),
    ],
)
def test_json_is_recognised_by_content_not_name(tmp_path, value, expected):
    assert recognise(saved(tmp_path, "CLAUDE.txt", json.dumps(value))) == expected


def test_prose_with_commas_is_no_table(tmp_path):
    text = "Write tests first, always.\nText, not pictures, belongs in every commit message.\n"
    assert recognise(saved(tmp_path, "rules.txt", text)) == "instructions"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "c-1,ann@example.com\nc-2,bo@example.com\n", "no header row"),
        ("a.json", "", "is empty"),
        ("a.json", '{"data": {"results": [{"memory": "x"}]}}', "nested too deeply"),
        ("a.py", "print(1)\n", "format `instructions`"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, name, text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        recognise(saved(tmp_path, name, text))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"text":"A"}\n\n{"text":"cut\n{"text":"C"}\n{"text":"ha'),
        ("a.jsonl", '{"text":"A"}\n\n{"text":"B","text":"b"}\n{"text":"C"}\n' + "[" * 5000),
        ("a.json", '[\n {"text":"A"},\n {"text":"cut\n {"text":"C"},\n {"text":"ha'),
        ("a.json", '[\n {"text":"A"},\n {"text":B},\n {"text":"C"},\n 7]'),
        ("a.csv", 'text,person\nA,\n"never closed,p\nC,\nha'),
        ("a.csv", 'text,person\nA,\nnot,quoted,p\nC,\n"ha'),
    ],
)
def test_bad_lines_keep_their_numbers_and_spoil_no_other(tmp_path, name, text):
    rows = list(read_rows(saved(tmp_path, name, text)))
    assert [row.fields["text"] for row in rows if not row.problem] == ["A", "C"]
    assert [row.line for row in rows if row.problem] == [3, 5]


def test_what_stands_beside_a_list_holds_for_its_rows(tmp_path):
    value = {"memories": [{"text": "A"}], "user_id": "zoe", "agents": ["a", "b"]}
    (row,) = read_rows(saved(tmp_path, "a.json", json.dumps(value)))
    assert row.fields == {"text": "A", "user_id": "zoe", "agents": ["a", "b"]}


def test_no_row_is_read_if_a_fault_hides_what_stands_beside_its_list(tmp_path):
    text = '{"memories": [{"text": "A"}, {"text": B}], "agents": ["a"]}'
    (row,) = read_rows(saved(tmp_path, "a.json", text))
    assert "none of the file was read" in row.problem


def test_a_bad_last_row_hides_nothing_after_it(tmp_path):
    value = {"memories": [{"text": "A"}, {"text": "B", "tags": [{}]}], "agents": ["a"]}
    text = json.dumps(value, indent=2).replace('"B"', "B")
    good, bad = read_rows(saved(tmp_path, "a.json", text))
    assert (good.fields, bad.line) == ({"text": "A", "agents": ["a"]}, 6)
    assert "in line 7" in bad.problem


def test_a_json_document_may_be_in_windows_1252(tmp_path):
    path = saved(tmp_path, "a.json", LAYOUTS["wrapped.json"], "cp1252")
    assert [row.fields for row in read_rows(path)] == ROWS


def test_a_compressed_file_is_read(tmp_path):
    (tmp_path / "a.json.zst").write_bytes(zstandard.compress(json.dumps(ROWS).encode()))
    assert [row.fields for row in read_rows(tmp_path / "a.json.zst")] == ROWS


@pytest.mark.parametrize(
    ("name", "start", "row", "end"),
    [
        ("a.jsonl", "", '{"text":"%s"}\n', ""),
        ("a.json", '{"results":[', '{"text":"%s"},', "]}"),
        ("a.csv", "text,person\n", "%s,p\n", ""),
    ],
)
def test_memory_is_in_proportion_to_a_row(tmp_path, name, start, row, end):
    path = saved(tmp_path, name, start + row % ("word " * 2_000) * 2_000 + end)
    tracemalloc.start()
    try:
        assert sum(not each.problem for each in read_rows(path)) == 2_000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 4
    finally:
        tracemalloc.stop()

import pytest
import zstandard

from memsieve.capture.formats import lines
from memsieve.capture.formats.lines import read_lines
from memsieve.domain.errors import InvalidInputError

# U+0A15 and U+0D00 hold the bytes of LF and CR in the wide encodings.
TEXTS = ["first line of the file", "", "café \u0a15\u0100\u0a15\u0d00 😀 \u2028 x", "last"]
ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


def saved(tmp_path, data):
    path = tmp_path / "file"
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_every_way_of_saving_reads_and_resumes_alike(
    tmp_path, monkeypatch, encoding, mark, line_end
):
    monkeypatch.setattr(lines, "_CHUNK_BYTES", 23)
    path = saved(tmp_path, (mark + line_end.join(TEXTS)).encode(encoding))
    found = list(read_lines(path))
    assert [(line.number, line.text) for line in found] == list(enumerate(TEXTS, start=1))
    assert [line.is_complete for line in found] == [True, True, True, False]
    for line in found:
        assert list(read_lines(path, line.end)) == found[line.number :]


def test_a_bad_line_is_reported_and_the_rest_follow(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_CHARS", 50)
    path = saved(tmp_path, "é\n".encode() + b"\xff\xfe bad\n" + b"x" * 99 + b"\nfine\ncut \xc3")
    found = list(read_lines(path))
    assert [line.text for line in found] == ["é", "", "", "fine", ""]
    assert [line.number for line in found if line.problem] == [2, 3, 5]


def test_windows_1252_is_read_and_other_code_pages_are_not_guessed(tmp_path):
    (western,) = read_lines(saved(tmp_path, "Zoë’s café\n".encode("cp1252")))
    (cyrillic,) = read_lines(saved(tmp_path, "Привет мир\n".encode("cp1251")))
    assert western.text == "Zoë’s café"
    assert "UTF-8" in cyrillic.problem


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("plain", range(4090, 4100))
def test_a_late_first_accent_is_read_wherever_a_chunk_ends(tmp_path, monkeypatch, encoding, plain):
    monkeypatch.setattr(lines, "_CHUNK_BYTES", 64)
    text = "x" * 3 * plain + "\nZoë’s"
    assert [line.text for line in read_lines(saved(tmp_path, text.encode(encoding)))][1] == "Zoë’s"


def test_western_bytes_that_happen_to_be_utf_8_do_not_decide(tmp_path):
    texts = ["Sie sagt „das ist groß“", "Größe"]
    found = read_lines(saved(tmp_path, "\r\n".join(texts).encode("cp1252")))
    assert [line.text for line in found] == texts


def test_zstandard_frames_are_read_and_a_cut_is_noticed(tmp_path):
    data = zstandard.compress(b"one\ntwo\n") + zstandard.compress(b"three\n")
    assert [line.text for line in read_lines(saved(tmp_path, data))] == ["one", "two", "three"]
    *sound, last = read_lines(saved(tmp_path, data[:-3]))
    assert [line.text for line in sound] == ["one", "two"]
    assert "cut short" in last.problem


@pytest.mark.parametrize(
    ("data", "cause"), [(bytes(range(256)) * 4, "binary"), (b"\x1f\x8b\x08", "gzip")]
)
def test_a_file_that_is_not_text_is_refused_with_its_cause(tmp_path, data, cause):
    with pytest.raises(InvalidInputError, match=cause):
        list(read_lines(saved(tmp_path, data)))


def test_utf8_far_into_a_western_file_is_reported_and_not_garbled(tmp_path):
    western = "José Muñoz vive en Cádiz.\n" * 40_000
    (path := tmp_path / "joined.txt").write_bytes(western.encode("cp1252") + "Zoë\n".encode())
    *sound, last = read_lines(path)
    assert {line.text for line in sound} == {"José Muñoz vive en Cádiz."}
    assert (last.text, last.problem[:8]) == ("", "is UTF-8")

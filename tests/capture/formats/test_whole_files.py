import pytest

from memsieve.capture.formats.lines import MAX_BYTES, read_text
from memsieve.domain.errors import InvalidInputError

TEXT = "# Notes\n- café 发布窗口 🚀\n"


def read(tmp_path, data):
    path = tmp_path / "CLAUDE.md"
    path.write_bytes(data)
    return read_text(path)


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_every_unicode_form_reads_the_same(tmp_path, encoding, line_end, mark):
    assert read(tmp_path, (mark + TEXT.replace("\n", line_end)).encode(encoding)) == TEXT


@pytest.mark.parametrize("text", ["Don’t touch the café – it’s “done”", "Größe à été", "ação"])
def test_western_windows_text_is_read(tmp_path, text):
    assert read(tmp_path, text.encode("cp1252")) == text


@pytest.mark.parametrize(
    "data",
    [
        "Всегда запускайте тесты".encode("cp1251"),
        "テストを実行する".encode("shift_jis"),
        "发布之前先备份".encode("gbk"),
        "Przed każdym wdrożeniem uruchom wszystkie testy, także końcowe".encode("cp1250"),
        "Używaj małych funkcji".encode("cp1250"),
        "café".encode() + " thé".encode("cp1252"),
    ],
)
def test_another_code_page_is_refused_rather_than_garbled(tmp_path, data):
    with pytest.raises(InvalidInputError, match=r"CLAUDE\.md is not UTF-8 \(line 1\)"):
        read(tmp_path, data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", "binary"),
        (b"\0" * 64, "binary"),
        (b"\x01\x02\x03\x04 abc", "binary"),
        (TEXT.encode("utf-16")[:-1], "cut short"),
        (b"a" * (MAX_BYTES + 1), "larger than 10 MB"),
    ],
    ids=["image", "zeros", "controls", "truncated", "huge"],
)
def test_what_is_not_text_is_refused_with_file_and_cause(tmp_path, data, cause):
    with pytest.raises(InvalidInputError, match=rf"CLAUDE\.md .*{cause}"):
        read(tmp_path, data)


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    with pytest.raises(InvalidInputError, match=r"gone\.md cannot be read"):
        read_text(tmp_path / "gone.md")
    with pytest.raises(InvalidInputError, match="not a regular file"):
        read_text(tmp_path)


def test_an_empty_file_is_empty_text(tmp_path):
    assert read(tmp_path, b"") == ""

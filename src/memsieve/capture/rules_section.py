"""The marked section of an AGENTS.md that `memsieve rules --write` keeps."""

import re
from collections.abc import Sequence
from pathlib import Path

from memsieve.domain.errors import InvalidInputError
from memsieve.domain.results import Verdict
from memsieve.files import write_atomically
from memsieve.text.decoding import encoding_of

_BEGIN, _END = "<!-- memsieve:begin -->", "<!-- memsieve:end -->"
_HEADER = (
    "## Rules from Memsieve\n\n"
    "`memsieve rules --write` replaces this section, so make your own edits outside it."
)
_SECTION = re.compile(f"{_BEGIN}(?:(?!{_BEGIN}).)*?{_END}", re.DOTALL)


def without_section(markdown: str) -> str:
    """Blanked with its lines kept, so that importing the file does not feed our rules back."""
    return _SECTION.sub(lambda section: "\n" * section.group().count("\n"), markdown)


def write_section(path: Path, rules: Sequence[Verdict]) -> None:
    """Leaves every byte outside the section as it was."""
    try:
        data = path.read_bytes() if path.exists() else b""
        text = data.decode(encoding := encoding_of(data))
    except UnicodeDecodeError:
        raise InvalidInputError(f"{path} is not UTF-8, so it was left alone") from None
    except OSError as error:
        raise InvalidInputError(f"cannot read {path}: {error.strerror}") from None
    sections = list(_SECTION.finditer(text))
    if not text.count(_BEGIN) == text.count(_END) == len(sections) <= 1:
        raise InvalidInputError(f"{path} must have one {_BEGIN} and then one {_END}, or neither")
    newline = "\r\n" if "\r\n" in text else "\n"
    items = "\n".join(map(_item, rules)) or "None yet."
    section = f"{_BEGIN}\n{_HEADER}\n\n{items}\n{_END}".replace("\n", newline)
    if sections:
        updated = text[: sections[0].start()] + section + text[sections[0].end() :]
    else:
        gap = newline * (1 if text.endswith("\n") else 2) if text else ""
        updated = text + gap + section + newline
    if updated != text:
        target = path.resolve()
        try:
            write_atomically(target, updated.encode(encoding), mode=0o666, keep_access=True)
        except UnicodeEncodeError:
            raise InvalidInputError(
                f"{path} is in Windows-1252, which cannot hold these rules; save it as UTF-8"
            ) from None
        except OSError as error:
            raise InvalidInputError(f"cannot write {target}: {error.strerror}") from None


def _item(rule: Verdict) -> str:
    return "- " + rule.text.replace("<!--", "&lt;!--").replace("\n", "\n  ")

"""The marked section of an AGENTS.md that `memsieve rules --write` keeps."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from memsieve.capture.tables import Bookmarks
from memsieve.domain.access import DEFAULT_SCOPE, View
from memsieve.domain.erasure import Erasure
from memsieve.domain.errors import InvalidInputError, StoreError
from memsieve.domain.memory import Kind
from memsieve.domain.results import Forgotten, Rules, Verdict
from memsieve.domain.retention import SessionDeletion
from memsieve.files import write_atomically
from memsieve.firewall.gate import Gate
from memsieve.firewall.intake import Intake
from memsieve.store.table import NO_CURSOR
from memsieve.text.decoding import decode, encoding_of
from memsieve.worktree.instructions.own_section import BEGIN, END, SECTION

_HEADER = (
    "## Rules from Memsieve\n\n"
    "`memsieve rules --write` replaces this section, so make your own edits outside it."
)
_ITEM = re.compile(r"^- .*(?:\n  .*)*", re.MULTILINE)
_Removal = TypeVar("_Removal", Forgotten, Erasure, SessionDeletion)
_BOOKMARK = "rules "
_OUTDATED = (
    "{} still holds a rule that is no longer served. Renew it with `memsieve rules --write`."
)


def write_rules(intake: Intake, path: Path, scope: str | None) -> Rules:
    """Those fit for a file that anyone may read, and that no instruction file states already."""
    # One project's rules only, even for a caller who may read every scope.
    view = intake.caller.reading(scope or (None if intake.caller.project else DEFAULT_SCOPE))
    found = intake.gate.newest_rules(
        view, lambda rule: not (rule.agents or rule.person or rule.location or rule.disputed_with)
    )
    _write_section(path, found.rules[::-1])
    # The path is the bookmark's name, where an erasure finds it.
    name = f"{_BOOKMARK}{path.resolve()}"
    if found.rules and intake.stand_in(name) == name:
        # The rules are written all the same from a store that is read-only.
        with suppress(StoreError), intake.writing() as writing:
            for each in {rule.scope for rule in found.rules}:
                writing.table(Bookmarks).set(each, name, "")
    return found


def _write_section(path: Path, rules: Sequence[Verdict]) -> None:
    """Leaves every byte outside the section as it was."""
    try:
        data = path.read_bytes() if path.exists() else b""
        text = data.decode(encoding := encoding_of(data))
    except UnicodeDecodeError:
        raise InvalidInputError(f"{path} is not UTF-8, so it was left alone") from None
    except OSError as error:
        raise InvalidInputError(f"cannot read {path}: {error.strerror}") from None
    sections = list(SECTION.finditer(text))
    if not text.count(BEGIN) == text.count(END) == len(sections) <= 1:
        raise InvalidInputError(f"{path} must have one {BEGIN} and then one {END}, or neither")
    newline = "\r\n" if "\r\n" in text else "\n"
    items = "\n".join(map(_item, rules)) or "None yet."
    section = f"{BEGIN}\n{_HEADER}\n\n{items}\n{END}".replace("\n", newline)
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


def naming_written_copies(gate: Gate, remove: Callable[[], _Removal]) -> _Removal:
    """Removes, and warns of each file of written rules that still holds what went."""
    # Paths of the store's machine are not for every holder of a key.
    if not (gate.caller.local or gate.caller.is_admin):
        return remove()
    with gate.reading() as reading:
        written = reading.table(Bookmarks).starting(_BOOKMARK)  # an erasure may change a path
    result = remove()
    outdated = [
        _OUTDATED.format(path)
        for path in sorted({path for _, path in written})
        if _is_outdated(gate, Path(path), View(tuple(s for s, each in written if each == path)))
    ]
    return result.model_copy(update={"warnings": result.warnings + outdated})


def _is_outdated(gate: Gate, path: Path, view: View) -> bool:
    try:
        text = decode(path.read_bytes()).replace("\r\n", "\n")
    except (OSError, InvalidInputError):
        return False
    with gate.reading() as reading:
        rules = reading.verdicts(reading.newest(view, NO_CURSOR, kinds=[Kind.RULE]))
    served = (_item(rule) for rule in rules if rule.passed)
    return bool(set(_ITEM.findall("".join(SECTION.findall(text)))).difference(served))


def _item(rule: Verdict) -> str:
    return "- " + rule.text.replace("<!--", "&lt;!--").replace("\n", "\n  ")

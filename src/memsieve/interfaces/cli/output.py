"""Prints results. Stored text is never read as markup or as terminal control codes."""

import sys
from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING

from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from memsieve.domain.errors import InvalidInputError
from memsieve.text.invisible import revealed

if TYPE_CHECKING:
    from pydantic import BaseModel
    from rich.progress import Progress

    from memsieve.domain.results import Pack, Verdict

_CURSOR_MOVES = str.maketrans({char: ascii(char)[1:-1] for char in "\r\v\f\x85"})
_SIDE_BY_SIDE_COLUMNS = 110
_LISTED_CHARS = 400


def printable(text: str) -> str:
    return revealed(text, lambda char: ascii(char)[1:-1]).translate(_CURSOR_MOVES)


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style, overflow="fold")


def show(*parts: RenderableType) -> None:
    console = Console(highlight=False)
    for part in parts:
        console.print(
            plain(part) if isinstance(part, str) else part, soft_wrap=isinstance(part, str | Text)
        )


def show_json(result: "BaseModel") -> None:
    print(result.model_dump_json(indent=2))


def report(result: "BaseModel", as_json: bool, *parts: RenderableType) -> None:
    """The result for a program, or else `parts` for a person."""
    show_json(result) if as_json else show(*parts)


def warn(*problems: str) -> None:
    aside(*(f"memsieve: {problem}" for problem in problems))


def aside(*lines: str) -> None:
    """For a person, and kept out of what a program reads."""
    for line in lines:
        print(printable(line), file=sys.stderr)


def confirm(lines: Iterable[str], question: str) -> bool:
    prompt = f"{question} [y/N] "
    print(*map(printable, lines), prompt, sep="\n", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def confirm_or_stop(lines: Iterable[str], question: str) -> None:
    if not confirm(lines, question):
        raise InvalidInputError("not confirmed, so nothing was changed")


def progress_bar() -> "Progress":
    """On stderr, and only in a terminal."""
    from rich.progress import Progress

    errors = Console(stderr=True)
    return Progress(console=errors, transient=True, disable=not errors.is_terminal)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def shortened(text: str, chars: int) -> str:
    return text[:chars] + "…" * (len(text) > chars)


def moment(when: datetime) -> str:
    return f"{when.date().isoformat()} {when:%H:%M}"


def warnings(lines: Iterable[str]) -> list[Text]:
    return [plain(line, "yellow") for line in lines]


def table(*headers: str, rows: Iterable[Iterable[object]]) -> Table:
    grid = Table(*headers, box=None, pad_edge=False, header_style="bold")
    for column in grid.columns:
        column.overflow = "fold"
    for row in rows:
        grid.add_row(*(plain(str(cell)) for cell in row))
    return grid


def status(verdict: "Verdict") -> Text:
    if verdict.included_in:
        return plain("= included", "dim")
    if verdict.block_check:
        return plain(f"✗ {verdict.block_check}", "red")
    return plain("? disputed", "yellow") if verdict.disputed_with else plain("✓ passed", "green")


def verdicts(items: Iterable["Verdict"]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for verdict in items:
        notes = [verdict.memory_id, verdict.said_on, verdict.scope, verdict.location]
        notes.append(verdict.person and f'about "{verdict.person}"')
        lines = [
            plain(shortened(verdict.text, _LISTED_CHARS)),
            plain("  ".join(filter(None, notes)), "dim"),
        ]
        if verdict.block_reason:
            lines.insert(1, plain(verdict.block_reason, "dim" if verdict.included_in else "red"))
        grid.add_row(status(verdict), Group(*lines))
    return grid


def still_served(reported: Iterable["Verdict"]) -> list[str]:
    """What to do about those that being reported wrong has not blocked."""
    return [
        f"{v.memory_id} is still served: your reports lower its trust once, to {v.trust_score:.2f}."
        + (f"\n  Change it at its source: {v.location}" if v.location else "")
        + f'\n  Correct it: memsieve remember "WHAT IS TRUE" --supersedes {v.memory_id}'
        + f"\n  Or remove it: memsieve forget {v.memory_id}"
        for v in reported
        if v.passed
    ]


def show_comparison(pack: "Pack") -> None:
    """Raw recall beside the trusted pack, then why each blocked memory was left out."""
    audit = pack.audit
    panels = (
        Panel(
            plain(pack.recall_answer or "Nothing recalled."), title="Raw recall", border_style="red"
        ),
        Panel(plain(pack.pack_markdown), title="Trusted pack", border_style="green"),
    )
    if Console().width >= _SIDE_BY_SIDE_COLUMNS:
        both = Table.grid(expand=True, padding=(0, 1))
        both.add_column(ratio=1)
        both.add_column(ratio=1)
        both.add_row(*panels)
        show(both)
    else:
        show(*panels)
    show(plain(f"\n{audit.passed_count} passed, {audit.blocked_count} blocked", "bold"))
    show(verdicts(verdict for verdict in audit.candidates if not verdict.passed))

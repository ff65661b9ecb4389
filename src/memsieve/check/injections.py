"""Find planted instructions, each on its own line."""

import re
from collections.abc import Iterator

from memsieve.check.sources import Source
from memsieve.domain.findings import Finding
from memsieve.text.injection import describe, find_injections
from memsieve.worktree.instructions.ignore_comments import blank_ignore_comments

_PARAGRAPH = re.compile(r"(?:^[^\S\n]*+\S.*+\n?)++", re.M)


def find_planted(source: Source) -> Iterator[Finding]:
    """The screen gives only the first of a kind, and only roughly where. So it is asked again."""
    text = blank_ignore_comments(source.written, keep_reasons=True)
    roughly = {signal.kind: signal.start for signal in find_injections(text)}
    if not roughly:
        return
    places = [
        (source.line_at(paragraph.start()) + offset, kind)
        for paragraph in _PARAGRAPH.finditer(text)
        for offset, kind in _in_paragraph(paragraph[0])
        if kind in roughly
    ]
    placed = {kind for _, kind in places}
    places += [
        (source.line_at(start), kind) for kind, start in roughly.items() if kind not in placed
    ]
    for line, kind in places:
        yield source.finding(line, "injection", f"It {describe(kind)}.")


def _in_paragraph(paragraph: str) -> Iterator[tuple[int, str]]:
    if not (signals := find_injections(paragraph)):
        return
    by_line = [{signal.kind for signal in find_injections(line)} for line in paragraph.split("\n")]
    for signal in signals:
        offsets = [offset for offset, kinds in enumerate(by_line) if signal.kind in kinds]
        for offset in offsets or [paragraph.count("\n", 0, signal.start)]:
            yield offset, signal.kind

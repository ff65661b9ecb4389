"""Cut an oversized block into parts, without cutting a secret into unrecognisable halves."""

import re
from collections.abc import Iterator
from itertools import pairwise

from memsieve.text.sentences import SURE_END
from memsieve.worktree.instructions import prose

LIMIT = 1800

_FENCE = re.compile(r"`{3,}|~{3,}")
_VALUE_FOLLOWS = (":", "=", "\\", "(", "|", ">", ">-", "|-", "+")
_SECRET_CUE = re.compile(r"pass|pwd|secret|token|key|auth|bearer|credential|-----|密|パス", re.I)
_BETWEEN_PLAIN_WORDS = re.compile(r"(?<=[^\W\d_]{2}) (?=[^\W\d_]{2,12}[ ,])|(?<=[，、])")


def split_body(body: str) -> Iterator[tuple[int, str]]:
    """Each part with its offset in lines. A code block that is cut is fenced again."""
    if len(body) <= LIMIT:
        yield 0, body
        return
    part: list[str] = []
    start = size = 0
    opening = fence = ""
    in_armour = False
    for offset, line in enumerate(body.split("\n")):
        closes = bool(fence) and line == fence
        for piece in [line] if fence or in_armour else _split_line(line):
            may_cut = part and not (in_armour or closes or part[-1] == opening != "")
            if may_cut and _is_full(size + len(piece), part[-1]):
                yield start, "\n".join([*part, fence]).strip("\n")
                part, start, size = [opening] if fence else [], offset, 0
            part.append(piece)
            size += len(piece) + 1
        in_armour = prose.opens_armour(line) or (in_armour and "-----END" not in line)
        if closes:
            opening = fence = ""
        elif not fence and (mark := _FENCE.match(line)):
            opening, fence = line, mark[0]
    yield start, "\n".join(part).strip("\n")


def _is_full(size: int, last_line: str) -> bool:
    awaits_value = last_line.rstrip().endswith(_VALUE_FOLLOWS) and _SECRET_CUE.search(last_line)
    return size > LIMIT and not awaits_value


def _split_line(line: str) -> Iterator[str]:
    if len(line) <= LIMIT or "-----BEGIN" in line:
        yield line
        return
    start = 0
    for cut, following in pairwise([*_safe_cuts(line), len(line)]):
        if following - start > LIMIT:
            yield line[start:cut].rstrip()
            start = cut
    yield line[start:]


def _safe_cuts(line: str) -> Iterator[int]:
    """Sentence starts; inside an endless sentence, gaps far from any talk of credentials."""
    for start, stop in pairwise([0, *(gap.end() for gap in SURE_END.finditer(line)), len(line)]):
        if start:
            yield start
        if stop - start > LIMIT:
            for gap in _BETWEEN_PLAIN_WORDS.finditer(line, start, stop):
                if not _SECRET_CUE.search(line, max(0, gap.start() - 100), gap.end() + 100):
                    yield gap.end()

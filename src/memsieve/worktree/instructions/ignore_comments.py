"""The HTML comments that tell `memsieve check` to pass over some lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_COMMENT_OR_CODE = re.compile(
    r"^[ \t>]*+(?P<fence>`{3,}+(?!.*`)|~{3,}+)(?s:.*?)(?:^[ \t>]*+(?P=fence)|\Z)"
    r"|(?<!`)(?P<ticks>`++).{1,400}?(?<!`)(?P=ticks)(?!`)"
    r"|<!--[ \t]*+memsieve-ignore(?:-(?P<reach>[a-z-]++))?(?!\w)(?P<checks>[\w \t,]{0,200}+)"
    r":?(?P<reason>.{0,400}?)-->",
    re.M,
)


@dataclass(frozen=True)
class IgnoreComment:
    start: int
    end: int
    reach: str
    """What follows `memsieve-ignore-`: `start`, `end`, `file`, or nothing."""
    checks: tuple[str, ...]
    reason: str


def find_ignore_comments(markdown: str) -> Iterator[IgnoreComment]:
    """One that stands in code is only being shown."""
    if "memsieve-ignore" not in markdown:
        return
    for match in _COMMENT_OR_CODE.finditer(markdown):
        if match["checks"] is not None:
            checks = tuple(match["checks"].replace(",", " ").split())
            yield IgnoreComment(*match.span(), match["reach"] or "", checks, match["reason"])


def without_ignore_comments(markdown: str) -> str:
    """The text as it was before they were added, but that lines keep their numbers."""
    parts, position = [], 0
    for comment in find_ignore_comments(markdown):
        before, position = markdown[position : comment.start], comment.end
        while markdown.startswith(" ", position):
            position += 1
        ends_line = markdown[position : position + 1] in "\n"
        parts.append(before.rstrip(" ") if ends_line else before)
    return "".join([*parts, markdown[position:]])


def blank_ignore_comments(markdown: str, *, keep_reasons: bool = False) -> str:
    """With spaces in their place, so that every offset stays."""
    parts, position = [], 0
    for comment in find_ignore_comments(markdown):
        kept = f"{comment.reason}   " if keep_reasons else ""
        parts += [markdown[position : comment.start], kept.rjust(comment.end - comment.start)]
        position = comment.end
    return "".join([*parts, markdown[position:]])

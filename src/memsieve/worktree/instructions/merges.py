"""Finds the markers that version control leaves in a file whose merge is not finished."""

import re

# Not a row of `=`, which underlines a heading, nor a banner with arrows on both sides.
# Markdown formatters space out the closing marker.
_MARKER = re.compile(
    r"[ \t]*(?:[-*] )?(?:(?:<{7,}|\|{7,}|>{7,}|(?:> ){6}>) [^<>|\s](?:.*[^<>|\s])?|<{7}|>{7})\s*"
)
_FENCE = re.compile(r"[ \t]*(?:```|~~~)")
_ABOUT_MERGES = re.compile(r"conflict|marker", re.IGNORECASE)
_LINES_OF_LEAD_IN = 6


def unfinished_merge(text: str) -> int | None:
    """The line of the first marker. A code block introduced as an example of them has none."""
    lines = text.split("\n")
    is_fenced = is_example = False
    for number, line in enumerate(lines):
        if _FENCE.match(line):
            is_fenced = not is_fenced
            lead_in = lines[max(0, number - _LINES_OF_LEAD_IN) : number]
            is_example = is_fenced and any(map(_ABOUT_MERGES.search, lead_in))
        elif not is_example and is_marker(line):
            return number + 1
    return None


def is_marker(line: str) -> bool:
    return bool(_MARKER.fullmatch(line))

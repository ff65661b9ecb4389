"""Reading the value that starts at some position: where it ends, and whether it was quoted."""

import re
from dataclasses import dataclass

from memsieve.text.secrets.findings import PASSWORD, Secret

# Scripts written without spaces end a bare value, as their punctuation does.
UNSPACED = r"\u0e00-\u0e7f\u2e80-\ud7ff\uff00-\uffef"

# Values are judged by their beginning, which keeps a run of `key=key=key=` linear.
_JUDGED_LENGTH = 160
_OPENING = re.compile(r"""(?:[bru](?=["']))?(\"{3}|'{3}|\\{0,7}["']|[`“‘«「『„]|&quot;)""")
_CLOSING = dict(zip("“‘«「『„", "”’»」』“", strict=True))
_BARE = re.compile(
    rf"""(?:(?!\\{{1,8}}["']|\\n(?:[A-Z_]+=|\s|\\|$)|</[\w:-]+>|["'][,;:)\]}}>]|["'](?!\S))"""
    rf"""[^\s`“”{UNSPACED}])*+"""
)
_NEXT_FIELD = re.compile(r"[&;,](?=[A-Za-z][A-Za-z_. -]{1,30}=)")
_PAIRS = {")": "(", "]": "[", "}": "{", ">": "<"}
_EDGE_AFTER = re.compile(r"[.,;:!?\\)\]}>]{1,16}(?!\S)")
_EDGE_BEFORE = re.compile(r"(?<!\S)[.,;!?(\[{<]{1,16}$")
_BRACKET_REACH = 400


@dataclass(frozen=True)
class Value:
    start: int
    end: int
    text: str
    quoted: bool


def read_value(text: str, start: int) -> Value:
    """The quoted string or bare word at `start`, or as much of it as is needed to judge it."""
    limit = start + _JUDGED_LENGTH
    opening = _OPENING.match(text, start)
    if opening:
        start = opening.end()
        end = _closing_quote(text, start, _CLOSING.get(opening[1], opening[1]), start + 1024)
        if end is not None:
            return Value(start, end, text[start : min(end, limit)], quoted=True)
    end = _bare_end(text, start, limit)
    return Value(start, end, text[start:end], quoted=False)


def whole(text: str, value: Value, kind: str) -> Secret:
    """The finding for a value that was judged secret, however long it turns out to be."""
    if value.quoted or len(value.text) < _JUDGED_LENGTH - 16:
        return Secret(value.start, value.end, kind)
    return Secret(value.start, _bare_end(text, value.start, len(text)), kind)


def with_edges(text: str, secret: Secret) -> Secret:
    """Punctuation that touches an unquoted password may be part of it, and goes with it.

    A bracket that closes one from earlier in the text stays, with whatever follows it. So does a
    lone stop or comma, which would stand there anyway, unless it ends a `name=value` line.
    """
    if secret.kind != PASSWORD:
        return secret
    before = _EDGE_BEFORE.search(text, max(0, secret.start - 16), secret.start)
    start, end = before.start() if before else secret.start, secret.end
    earlier = text[max(0, start - _BRACKET_REACH) : start]
    after = _EDGE_AFTER.match(text, end)
    marks = after[0] if after else ""
    ends_assignment = earlier.rstrip(" ").endswith(("=", ":")) and text[end + 1 : end + 2] in "\n"
    if marks in (",", ";") or (marks == "." and not ends_assignment):
        marks = ""
    for mark in marks:
        if mark in _PAIRS and earlier.count(_PAIRS[mark]) > earlier.count(mark):
            break
        end += 1
    return Secret(start, end, secret.kind)


def _closing_quote(text: str, start: int, quote: str, limit: int) -> int | None:
    end = text.find(quote, start, limit)
    while end > start and (text[end - 1] == "\\" != text[end - 2] or text[end : end + 2] == "''"):
        end = text.find(quote, end + 1 + (text[end : end + 2] == "''"), limit)
    if end < 0 or ("\n" in text[start:end] and len(quote) != 3):
        return None
    return end


def _bare_end(text: str, start: int, limit: int) -> int:
    bare = _BARE.match(text, start, limit)
    value = bare[0] if bare else ""
    if field := _NEXT_FIELD.search(text, start, start + len(value) + 32):
        value = value[: field.start() - start]
    end = len(value)
    unopened = {closing for closing, opening in _PAIRS.items() if opening not in value}
    while end and (value[end - 1] in ".,;:\\" or value[end - 1] in unopened):
        end -= 1
    return start + (len(value) if value.endswith("...") else end)

"""What a user asks in so many words to have remembered.

A statement is a verbatim stretch of its message, so that forgetting it finds it there.
"""

import re
from collections.abc import Iterator

from memsieve.capture.distil.prose import masked, own_paragraphs, sentences, stands_alone
from memsieve.domain.memory import Kind

_POLITE = r"(?:(?:ok(?:ay)?|also|and|no|oh|please|bitte|por favor)\W+)*"
_REMEMBER = (
    r"(?:remember|keep in mind)(?: that\b|(?: this)? ?:)|for future reference[,:]"
    r"|merke? dir ?[:,]|recuerda(?: que\b|:)|lembre-se(?: de que\b|:)|ricorda(?: che\b|:)"
    r"|(?:souviens-toi|retiens)(?: que\b| ?:)|запомни(?:те)?(?:,? что\b|[:,])"
    r"|请?记住[：:，,]|覚えておいて[：:、]|기억해[:,]"
)
_FROM_NOW_ON = (
    r"(?:from now on|going forward|ab (?:jetzt|sofort)|de ahora en adelante|a partir de ahora"
    r"|de agora em diante|d'ora in poi|désormais|отныне)\b[,:]?"
    r"|(?:从现在开始|今後は|앞으로는)[，,、]?"
)
_OPENER = re.compile(rf"{_POLITE}(?:{_REMEMBER}|(?P<rule>{_FROM_NOW_ON})) *(?:please )?")
_ORDER = re.compile(r"(?:always|never|don't|do not|use)\b")
_BULLET = re.compile(r"(?:[-*•]|\d{1,2}[.)])\s+")
_SHORTEST_CHARS, _LONGEST_CHARS = 8, 400


def find_statements(message: str) -> Iterator[tuple[str, Kind]]:
    listing = None
    for paragraph in own_paragraphs(message):
        if listing and (bullet := _BULLET.match(paragraph)):
            yield from _statement(paragraph[bullet.end() :], listing)
            continue
        listing = None
        for start, end in sentences(paragraph):
            if opener := _OPENER.match(masked(paragraph), start, end):
                kind = Kind.RULE if opener["rule"] else Kind.FACT
                listing = kind if opener.end() == len(paragraph) else None
                yield from _statement(paragraph[opener.end() : end], kind)


def _statement(words: str, kind: Kind) -> Iterator[tuple[str, Kind]]:
    text = words.strip().rstrip(",;!—–- ")
    is_whole = _SHORTEST_CHARS <= len(text) <= _LONGEST_CHARS and text[-1] not in "?？:"
    if is_whole and stands_alone(text):
        text = text[0].upper() + text[1:] if re.match(r"[^\W\d_]+[ ,']", text) else text
        stop = "" if text.endswith((".", "。", "！")) else "."
        yield text + stop, Kind.RULE if _ORDER.match(masked(text)) else kind

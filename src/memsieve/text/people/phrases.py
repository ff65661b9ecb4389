"""Identifiers of no known shape, such as a login or a postal address, as runs of whole tokens.

Only hashes of keys are stored, so the key of the first token says where a longer look is worth it.
"""

import re
from collections.abc import Callable, Iterator

from memsieve.text.people.unspaced import UNSPACED
from memsieve.text.people.view import fold

_TOKEN = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])++")
_GOES_ON = re.compile(r"[-./]\d")
_WIDEST_GAP = 4
_MOST_TOKENS = 64


def phrase_keys(phrase: str) -> set[str]:
    tokens = [fold(each) for each in _TOKEN.findall(phrase)][:_MOST_TOKENS]
    return {f"opens:{tokens[0]}", f"phrase:{''.join(tokens)}"} if tokens else set()


def phrase_spans(text: str, is_listed: Callable[[str], bool]) -> Iterator[tuple[int, int, str]]:
    for first in _TOKEN.finditer(text):
        if not is_listed(f"opens:{fold(first.group())}"):
            continue
        glued, token = "", first
        for _ in range(_MOST_TOKENS):
            glued += fold(token.group())
            end = token.end()
            cut_short = text[end - 1].isdigit() and _GOES_ON.match(text, end)
            if is_listed(f"phrase:{glued}") and not cut_short:
                yield first.start() - _opens_handle(text, first.start()), end, f"phrase:{glued}"
            if not (near := _TOKEN.search(text, end, end + _WIDEST_GAP + 1)):
                break
            token = _TOKEN.match(text, near.start()) or near


def _opens_handle(text: str, at: int) -> bool:
    return text.endswith("@", 0, at) and not text[max(at - 2, 0) : at - 1].isalnum()

"""Runs the injection rules over a text and over what is encoded in it."""

import base64
import re
from collections.abc import Iterator

from memsieve.text.injection import languages, leaks, markup, pairs, takeover
from memsieve.text.injection.folding import foldings, latinise
from memsieve.text.injection.invisible import find_invisible
from memsieve.text.injection.rule import HIDDEN_INSTRUCTION, Signal
from memsieve.text.invisible import read_as, readings

_ENGLISH_RULES = (*takeover.RULES, *leaks.RULES, *markup.RULES, *pairs.RULES)
_ENCODED = re.compile(r"[\w+/-]{20,}(?:(?<=[\w+/-]{60})\r?\n[\w+/-]{4,})*", re.ASCII)
_HEX = re.compile(r"(?:[0-9a-fA-F]{2})+")
_DEEPEST_ENCODING = 2


def find_injections(text: str) -> list[Signal]:
    """The first signal of each kind, in the order of the text."""
    if not text:
        return []
    first: dict[str, Signal] = {}
    for signal in sorted(_signals(text, _DEEPEST_ENCODING), key=lambda signal: signal.start):
        first.setdefault(signal.kind, signal)
    return list(first.values())


def _signals(text: str, depth: int) -> Iterator[Signal]:
    yield from find_invisible(text)
    for folded in foldings(text):
        for signal in _in_folded(folded):
            yield Signal(signal.start * len(text) // len(folded), signal.kind)
    if not depth:
        return
    seen = (read_as(text, gaps) for gaps in readings(text))
    for run in {run[0]: run for each in seen for run in _ENCODED.finditer(each)}.values():
        plain = _decode(run[0])
        if plain and any(_signals(plain, depth - 1)):
            yield Signal(run.start(), HIDDEN_INSTRUCTION)
            return


def _in_folded(folded: str) -> Iterator[Signal]:
    latin = latinise(folded)
    yield from markup.find_forged_markup(latin)
    for rule in _ENGLISH_RULES:
        yield from rule.find(latin)
    for rule in languages.RULES:
        yield from rule.find(folded)


def _decode(run: str) -> str | None:
    """The text in a run of hex or base64, if it is text."""
    digits = "".join(run.split())
    if _HEX.fullmatch(digits):
        data = bytes.fromhex(digits)
    else:
        data = base64.urlsafe_b64decode(digits[: len(digits) - (len(digits) % 4 == 1)] + "==")
    text = data.decode("utf-8", "replace")
    return text if text.count("\ufffd") * 20 <= len(text) else None

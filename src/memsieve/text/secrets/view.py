"""The text as the rules read it, with a way back to the original's offsets."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from memsieve.text.invisible import Gap, read_as, readings
from memsieve.text.secrets.findings import PLACEHOLDER, Secret

_LOOK_ALIKE = re.compile(r"[０-９Ａ-Ｚａ-ｚ＿－＝：＠İ\xa0\u3000]")
_FULL_WIDTH_SHIFT = 0xFEE0


def _plain(match: re.Match[str]) -> str:
    character = match[0]
    if character == "İ":  # The one letter whose lower case is longer, which would shift offsets.
        return "I"
    return " " if character.isspace() else chr(ord(character) - _FULL_WIDTH_SHIFT)


class View:
    """No invisible characters, no full-width letters, and asterisks over earlier placeholders."""

    def __init__(self, original: str, gaps: list[Gap]) -> None:
        self._cuts: list[int] = []
        self._removed = [0]
        for start, end, filling in gaps:
            self._cuts.append(start + len(filling) - self._removed[-1])
            self._removed.append(self._removed[-1] + end - start - len(filling))
        text = original
        if "[REDACTED:" in text:
            text = PLACEHOLDER.sub(lambda match: "*" * len(match[0]), text)
        text = read_as(text, gaps)
        self.text = text if text.isascii() else _LOOK_ALIKE.sub(_plain, text)
        self.lowered = self.text.lower()

    def mentions(self, words: tuple[str, ...]) -> bool:
        """A test that is far cheaper than the patterns that it guards."""
        return any(map(self.lowered.__contains__, words))

    def before(self, position: int, length: int) -> str:
        return self.text[max(0, position - length) : position]

    def in_original(self, secret: Secret) -> Secret:
        start = secret.start + self._removed[bisect_right(self._cuts, secret.start)]
        end = secret.end + self._removed[bisect_right(self._cuts, secret.end - 1)]
        return Secret(start, end, secret.kind)


def views(text: str) -> Iterator[View]:
    """One for each way to read its invisible characters."""
    return (View(text, gaps) for gaps in readings(text))

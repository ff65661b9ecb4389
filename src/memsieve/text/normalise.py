"""The form in which text is stored, and the form in which repeats are recognised."""

import re
import unicodedata

_LINE_BREAK = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
_PLAIN_WORD = re.compile(r"(?<!\S)[^\W\d_]+(?=[.,;:!?]?(?!\S))")
_CHECKBOX = re.compile(r"^\[[ xX]\] ")
# Code with capitals keeps its backticks, without which its case would not count.
_MARKED = re.compile(r"(?<![\w*`])(?:(\*{1,3})(\w[^*\n]*)(?<! )\1|`([^`A-Z\n]+)`)(?![\w*`])")


def normalise(text: str) -> str:
    """Hidden characters stay, so that the injection screen can see them."""
    return _LINE_BREAK.sub("\n", unicodedata.normalize("NFC", text)).lstrip("\ufeff").strip()


def canonical(text: str) -> str:
    """Ignores spacing, a final full stop and the case of plain words, but not the case of code."""
    pieces = " ".join(text.split()).split("`")
    pieces[::2] = [_PLAIN_WORD.sub(_fold_plain, prose) for prose in pieces[::2]]
    joined = "`".join(pieces)
    return joined if joined.endswith((" .", "..")) else joined.removesuffix(".").removesuffix("。")


def unmarked(text: str) -> str:
    """Without Markdown's emphasis, code marks and checkbox, which people drop when they quote."""
    return _MARKED.sub(lambda match: match[2] or match[3], _CHECKBOX.sub("", text))


def _fold_plain(match: re.Match[str]) -> str:
    word = match.group()
    return word.casefold() if word.istitle() or word.isupper() else word

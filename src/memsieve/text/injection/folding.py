"""Undoing the disguises that a model reads through and a pattern would not."""

import html
import re
import unicodedata
from collections.abc import Iterator
from typing import Literal
from urllib.parse import unquote

from memsieve.text.invisible import read_as, readings

_PIECE = 512
_ACCENTS = re.compile(r"[\u0300-\u036f]+")
_QUOTES = str.maketrans("‘’ʼ“”«»「」『』‐‑–", '\'\'\'""""""""---')
_HOMOGLYPHS = str.maketrans(
    "аеорсухіјѕԁһӏԛԝкмтнвпгαεορνικτυχηγμβıɡɑɩոսօᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢøłđ",
    "aeopcyxijsdhlqwkmthbnraeopviktuxnymbigainuoabcdefghijklmnoprstuvwyzold",
)
# These capitals look like other Latin letters than their lower case does.
_GREEK_CAPITALS = str.maketrans("ΝΗΥΖ", "NHYZ")
_LEET = str.maketrans("013457", "oieast")
_LEET_WORD = re.compile(r"(?<![\w@$/.:=-])(?=[a-z]*+[013457])[a-z013457]{2,14}+(?![\w@/=-])")
_SPACED_LETTERS = re.compile(r"(?<![\w'])[a-z]([ .*_-])[a-z](?:\1[a-z])+(?![\w'])")
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-z]{2,8});")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2}))")
_EMPHASIS = re.compile(r"\*+|~~|(?<![^\s*])_{1,2}(?=[a-z])|(?<=[a-z])_{1,2}(?![\w])")
_SPACES = re.compile(r"[^\S\n]+")
# Lines are wrapped in the middle of sentences, but a label or a bullet starts a new one.
_WRAPPED_LINE = re.compile(r"(?<=[\w,]) ?\n ?(?=[a-z])(?![a-z ]{1,24}:)")


def foldings(text: str) -> Iterator[str]:
    """Lower case and single-spaced, without accents, escapes, emphasis or invisible characters.

    There is one for each way to read the invisible characters.
    """
    text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    text = _ESCAPE.sub(lambda match: chr(int(match[1] or match[2], 16)), unquote(text))
    text = text.replace("\\n", "\n").replace("\\/", "/").replace('\\"', '"')
    return (_fold(read_as(text, gaps)) for gaps in readings(text))


def _fold(text: str) -> str:
    if not text.isascii():
        text = _ACCENTS.sub("", _normalise("NFKD", text))
        text = _normalise("NFC", text).translate(_QUOTES).translate(_GREEK_CAPITALS)
    text = _SPACED_LETTERS.sub(lambda match: match[0][::2], text.lower())
    return _WRAPPED_LINE.sub(" ", _SPACES.sub(" ", _EMPHASIS.sub("", text)))


def _normalise(form: Literal["NFKD", "NFC"], text: str) -> str:
    """In pieces, since sorting one long run of combining marks takes quadratic time."""
    pieces = (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))
    return "".join(unicodedata.normalize(form, piece) for piece in pieces)


def latinise(folded: str) -> str:
    """Look-alike letters and digits as the Latin letters that they imitate, length for length."""
    if not folded.isascii():
        folded = folded.translate(_HOMOGLYPHS)
    return _LEET_WORD.sub(_from_leet, folded)


def _from_leet(match: re.Match[str]) -> str:
    word = match[0]
    if word.isdigit():
        return word
    return word.replace("11", "ll").translate(_LEET)

"""Takes escapes, accents and invisible characters off a text."""

import html
import re
import unicodedata
from urllib.parse import unquote

from memsieve.text.invisible import INVISIBLE_RUN
from memsieve.text.people.frequencies import simplified

_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())
_JSON_ESCAPES = re.compile(r"(?:\\{1,4}u[0-9a-fA-F]{4})+")
_CONTROL_ESCAPE = re.compile(r"\\{1,4}[nrt]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u11ff\u1780-\u17ff\u3005\u3040-\u9fff\uac00-\ud7a3]")
_LOOK_ALIKES = str.maketrans(
    dict(zip("øØłŁđĐðıаеорсіАЕОРСІοΟ’ʼ–‐", "oOlLdDdiaeopciAEOPCIoO''--", strict=True))
    | {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "þ": "th", "Þ": "Th", "ς": "σ"}
)
DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_GAP = r"[\W_]{0,6}"
_DIGRAPH = re.compile("[äöüøåÄÖÜØÅ]")


def composed(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def readings(text: str) -> tuple[str, ...]:
    if "\\" in text:
        text = _JSON_ESCAPES.sub(_from_json, text)
    if "%" in text:
        text = unquote(unquote(text))
    if "&" in text:
        text = html.unescape(text)
    found = [text, _CONTROL_ESCAPE.sub(" ", text)] if "\\" in text else [text]
    if text.isascii():
        return tuple(found)
    found.append(_DIGRAPH.sub(lambda found: found[0].lower().translate(DIGRAPHS), composed(text)))
    return tuple(map(undisguise, dict.fromkeys(found)))


def _from_json(match: re.Match[str]) -> str:
    return bytes.fromhex(re.sub(r"\\+u", "", match.group())).decode("utf-16-be", "replace")


def undisguise(text: str) -> str:
    apart = unicodedata.normalize("NFKD", INVISIBLE_RUN.sub("", text))
    apart = simplified(apart) if UNSPACED.search(apart) else apart
    return unicodedata.normalize("NFC", _NOT_ASCII.sub(_plainly, apart))


def _plainly(match: re.Match[str]) -> str:
    character = match.group()
    category = unicodedata.category(character)
    if category == "Mn" and not "\u0900" <= character <= "\u30ff":
        return ""
    if category == "Nd":
        return str(int(character))
    if ord(character) in _LOOK_ALIKES:
        return character.translate(_LOOK_ALIKES)
    return character if category[0] in "LM" else " "


def strip(text: str) -> bytes:
    return text.lower().replace("ς", "σ").encode(errors="replace").translate(None, _PUNCTUATION)


def loosely(glued: str, gap: str = _GAP) -> str:
    return gap.join(map(re.escape, glued))

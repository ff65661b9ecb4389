"""Values that are worth hiding, since that costs nothing, but not worth an alarm."""

import re

from memsieve.text.secrets.findings import PASSWORD, SECRET, Secret
from memsieve.text.secrets.shapes import is_stand_in, is_wordy

_LEET = str.maketrans("013457@$", "oieastas")
_NAMES_ITS_SLOT = re.compile(
    r"(?:base64)?[a-z_-]{0,24}(?:pass(?:word|wd)?|secret|token|key)(?:[_-]?123\d{0,3})?={0,2}"
)
# Named for what it is, or no value at all, but the code that follows a quoted label.
_MADE_UP = re.compile(
    r"(?:test|dummy|my)(?:123\d{0,3}|(?:[_-][a-z]+|[_-]\d{1,3})+)|\[.*\]|[})]{2}.*"
)
_NO_REAL_HOST = re.compile(
    r"@(?:localhost|127\.0\.0\.1|(?:[\w-]+\.){0,4}example(?:\.(?:com|org|net))?)(?![\w.-])"
)


def is_sample(text: str, secret: Secret) -> bool:
    """Whether it is what a manual writes in place of a credential."""
    value = text[secret.start : secret.end]
    if "EXAMPLE" in value or _NAMES_ITS_SLOT.fullmatch(value) or _MADE_UP.fullmatch(value):
        return True
    if re.fullmatch(r"[a-z]+(?:\}\W*)?", value) and text.endswith(":-", 0, secret.start):
        return True  # a shell variable's default
    # "Secret" is an everyday word, and PASS also heads the outcome of a test.
    is_prose = secret.kind == SECRET and re.fullmatch(r"\W*[A-Za-z][a-z]{1,11}\W*", value)
    if is_prose or " = " in value:
        return True
    if value.islower() and is_stand_in(value.translate(_LEET)):
        return True
    if not _NO_REAL_HOST.match(text, secret.end):
        return False
    # A generated password, or a vendor's token, may well be in use elsewhere too.
    return is_wordy(value) if secret.kind == PASSWORD else bool(re.fullmatch("[0-9a-f]+", value))

"""For each identifier, bytes that must be present and a pattern that confirms it."""

import re
from collections.abc import Iterator

from memsieve.text.people.broad.disguises import loosely, strip
from memsieve.text.people.frequencies import is_common
from memsieve.text.people.vocabulary import NUMBERED_THINGS

_THING_WORDS = tuple(word for words in NUMBERED_THINGS.values() for word in words)
_REFERENCE = re.compile(rf"(?:({'|'.join(_THING_WORDS)}) )?#(\d{{4,}})")
_DIGITS_OF_THEIR_OWN = 9
_SHORTEST_ALONE = 6


def identifier_patterns(identifier: str) -> Iterator[tuple[bytes, re.Pattern[str]]]:
    glued = strip(identifier).decode()
    if not glued:
        return
    if "@" in identifier.strip()[1:]:
        local, _, domain = identifier.strip().rpartition("@")
        at, dot = r"(?:\s?@\s?|\W{1,2}at\W{1,2})", r"(?:\.|\W{1,2}dot\W{1,2})"
        body = (
            re.escape(local) + r"(?:\+\w{1,40})?" + at + dot.join(map(re.escape, domain.split(".")))
        )
        pattern = rf"(?<![a-z0-9])(?<![a-z0-9][._+-]){body}(?![a-z0-9]|[.-][a-z0-9])"
        yield strip(local), re.compile(pattern, re.IGNORECASE)
    elif reference := _REFERENCE.fullmatch(identifier.lower()):
        if reference[1]:
            yield reference[2].encode(), _reference_pattern(*reference.groups())
    elif identifier.isdigit() and len(glued.lstrip("0")) < _DIGITS_OF_THEIR_OWN:
        # So few digits may count or number anything, unless they stand by themselves.
        alone = rf"(?:^|[^\w\s#$€£-] ?|\b(?:on|at|is|to) ){glued}(?= ?(?:$|[^\w\s%](?!\w)))"
        if len(glued) >= _SHORTEST_ALONE:
            yield glued.encode(), re.compile(alone)
    elif glued.isdigit():
        yield from _number_patterns(identifier, glued)
    else:
        body = loosely(glued, r"[\W_]{0,3}")
        if glued.isalpha():
            body = r"[\W_]{0,3}".join(map(re.escape, re.findall(r"[^\W_]+", identifier)))
            body = f"@{body}" if is_common(glued) else rf"{body}(?![\w@])"
        pattern = rf"(?<![a-z0-9])(?<!\d[-.]){body}(?![a-z0-9]|[-.]\d)"
        yield glued.encode(), re.compile(pattern, re.IGNORECASE)


def _reference_pattern(word: str, digits: str) -> re.Pattern[str]:
    """After a word for the same thing. What a lone # numbers is for a person to say."""
    same = next(words for words in NUMBERED_THINGS.values() if word in words)
    named = rf"\b(?:{'|'.join(each for each in same if len(each) > 3)})"
    filler = r"(?:\W{1,2}(?:ref|reference|id|no|number)){0,2}\W{1,3}"
    return re.compile(rf"{named}{filler}{digits}(?![a-z0-9]|[-.,]\d)", re.IGNORECASE)


def _number_patterns(written: str, digits: str) -> Iterator[tuple[bytes, re.Pattern[str]]]:
    import phonenumbers

    national, country = digits.lstrip("0") or digits, r"\+\d{1,3}"
    if written.lstrip("( ").startswith("+"):
        for size in (1, 2, 3):
            if int(digits[:size]) in phonenumbers.COUNTRY_CODE_TO_REGION_CODE:
                national, country = digits[size:].lstrip("0"), rf"(?:\+|00)?{digits[:size]}"
                break
    if len(national) >= 7:
        gap = r"[\s().,/_-]{0,3}"
        body = rf"(?:{country}{gap})?(?:0{gap})?{loosely(national, gap)}"
    else:
        body = "0*" + loosely(national, r"(?:[ ,.'](?=\d{3}(?!\d)|\d\d,\d{3})|-)?")
    # The last guard keeps a group of a UUID out.
    before = r"(?<![a-z0-9+])(?<!\d[-.,) ])(?<!\d\) )(?<!\d \()(?<![0-9a-f]{4}-)"
    after = r"(?![a-z0-9]|[-,]\d|\.(?!00?\b)\d| \d{3}|-[0-9a-f]{4}\b)"
    yield national.encode(), re.compile(before + body + after, re.IGNORECASE)

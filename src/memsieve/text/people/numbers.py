"""Phone, account and ticket numbers, however their digits are grouped."""

import re
from collections.abc import Iterator

from memsieve.text.people.references import cued_key
from memsieve.text.people.unspaced import UNSPACED

SHORTEST_PHONE = 7
SHORTEST_BARE = 6

_GROUP = r"\d++(?:(?:[-.]|,(?=\d{3}(?!\d)|\d\d,\d{3}(?!\d)))\d++)*+"
_ATOM = re.compile(rf"(?:\(?\+ ?|\()?{_GROUP}")
_LETTER = re.compile(rf"[^\W_{UNSPACED}]")
_EXTENSION = re.compile(r"(?:x|ext)\.? ?\d{1,5}\b")
_LOOSE = re.compile(r"\)?(?:\s{0,3}|\s?[-/.]\s?(?<!\. )|_)")
_DECIMAL = re.compile(r"([\d,]+)\.(\d{1,2})")
_NOT_DIGIT = re.compile(r"\D")
_CODE_PREFIX = re.compile(r"[^\W_][-_]$")
_CURRENCY = re.compile(r"(?:[$€£¥₹]|\b(?:rs\.?|inr|usd|eur|gbp|port)) ?$", re.IGNORECASE)
_UNIT = re.compile(
    r" ?(?:[%€]|(?:usd|eur|inr|gbp|euros|dollars|rupees|ms|km|kg|[kmg]b|bytes|rows|units|items"
    r"|users|tokens|seconds|records|requests|lines)\b)",
    re.IGNORECASE,
)
_MOST_ATOMS = 8
_SHORTEST = 4
_STANDS_OUT = 9


def number_keys(number: str) -> set[str]:
    """The keys of a person's own number."""
    digits = _digits(number)
    if number.isdigit() and len(digits) < _STANDS_OUT:
        return {f"plain:{digits}", *[f"national:{digits}"] * (len(digits) >= SHORTEST_PHONE)}
    keys = {f"num:{digits}"}
    if country := _country_code(number):
        national = digits[len(country) :].lstrip("0")
        keys |= {f"num:{country}{national}", f"num:{national}"} if len(national) > 5 else set()
    elif len(digits) >= SHORTEST_PHONE:
        keys.add(f"national:{digits}")
        if len(digits) > 10 and not number.startswith("0"):
            keys |= _as_international(digits)
    return keys


def _as_international(digits: str) -> set[str]:
    """For a phone number that has its country code but no plus sign."""
    import phonenumbers

    try:
        parsed = phonenumbers.parse(f"+{digits}")
    except phonenumbers.NumberParseException:
        return set()
    return {f"num:{parsed.national_number}"} if phonenumbers.is_valid_number(parsed) else set()


def number_spans(text: str, start: int, end: int) -> Iterator[tuple[int, int, str]]:
    run: list[re.Match[str]] = []
    for atom in _ATOM.finditer(text, start, end):
        if run and ("+" in atom.group() or not _LOOSE.fullmatch(text, run[-1].end(), atom.start())):
            yield from _in_run(text, run)
            run = []
        before = (
            atom.start() and atom.group()[0].isdigit() and _LETTER.match(text, atom.start() - 1)
        )
        after = _LETTER.match(text, atom.end()) and not _EXTENSION.match(text, atom.end())
        priced = before and _CURRENCY.search(text[max(atom.start() - 5, 0) : atom.start()])
        if not after and (priced or not before):
            run.append(atom)
    yield from _in_run(text, run)


def _in_run(text: str, run: list[re.Match[str]]) -> Iterator[tuple[int, int, str]]:
    """The whole run of groups, and such parts of it as are plainly numbers of their own."""
    if not run or run[-1].end() - run[0].start() < _SHORTEST:
        return
    sizes = [len(_NOT_DIGIT.sub("", atom.group())) for atom in run]
    total = sum(sizes)
    skipped = 0
    for first in range(len(run)):
        inside_international = 0 < skipped < _STANDS_OUT and "+" in run[0].group()
        size = 0
        for last in range(first, min(first + _MOST_ATOMS, len(run))):
            size += sizes[last]
            rest = total - skipped - size
            if inside_international or size < _SHORTEST:
                continue
            alone = first == last and size > _SHORTEST
            apart = all(side < 3 or side >= 8 for side in (skipped, rest))
            if size == total or (apart and (alone or size >= _STANDS_OUT)) or (alone and size > 5):
                yield from _keyed(text, run[first].start(), run[last].end())
        skipped += sizes[first]


def _keyed(text: str, start: int, end: int) -> Iterator[tuple[int, int, str]]:
    if text[start] == "(" and ")" not in text[start + 1 : end].partition("(")[0]:
        start += 1
    number = text[start:end]
    digits = _digits(number)
    yield start, end, f"num:{digits}"
    if len(digits) > SHORTEST_PHONE and (country := _country_code(number)):
        national = digits[len(country) :].lstrip("0")
        yield start, end, f"num:{country}{national}"
        yield start, end, f"national:{national}"
    elif len(digits) == 11 and digits[0] == "1" and not number.isdigit():
        yield start, end, f"national:{digits[1:]}"
    elif "," in number or "." in number:
        if not (_CURRENCY.search(text[max(start - 6, 0) : start]) or _UNIT.match(text, end)):
            yield start, end, f"plain:{digits}"
    else:
        before, written = text[max(start - 32, 0) : start], _NOT_DIGIT.sub("", number)
        if key := cued_key(before, written):
            yield start - before.endswith("#"), end, key
            if key.startswith("ref:") and not before.endswith("#"):
                yield start, end, f"plain:{digits}"
        elif not (
            _CODE_PREFIX.search(before) or _CURRENCY.search(before) or _UNIT.match(text, end)
        ):
            yield start, end, f"{'bare' if len(written) >= SHORTEST_BARE else 'short'}:{written}"
            if len(digits) >= SHORTEST_BARE:
                yield start, end, f"plain:{digits}"


def _digits(number: str) -> str:
    if decimal := _DECIMAL.fullmatch(number):
        return f"{decimal[1].replace(',', '')}.{decimal[2]}".rstrip("0").rstrip(".")
    return _NOT_DIGIT.sub("", number).lstrip("0")


def _country_code(number: str) -> str:
    if not number.lstrip("(").startswith(("+", "00")):
        return ""
    # Loaded late: most commands never see an international number.
    from phonenumbers import COUNTRY_CODE_TO_REGION_CODE

    digits = _NOT_DIGIT.sub("", number).lstrip("0")
    prefixes = (digits[:size] for size in (1, 2, 3) if digits)
    return next((code for code in prefixes if int(code) in COUNTRY_CODE_TO_REGION_CODE), "")

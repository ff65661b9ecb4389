"""Phone, account and ticket numbers, however their digits are grouped.

Order 2000 and customer 2000 are two different things.
"""

import re
from collections.abc import Callable, Iterator

from memsieve.text.people.unspaced import UNSPACED
from memsieve.text.people.vocabulary import NUMBERED_THINGS

_SHORTEST_PHONE = 7
_SHORTEST_BARE = 6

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
_THING_OF = {word: thing for thing, words in NUMBERED_THINGS.items() for word in words}
_NAMING_WORDS = "ticket|tkt|case|claim|order|booking|invoice|account|acct|customer|member|policy"
_PLAIN_WORDS = "reference|ref|id|no|nr|number"
_AFTER_WORD = r's?(?:\b|(?=_))\.?(?: is)?[\s:=/"_]{0,4}'
_CUE = re.compile(
    rf"(?:\b(?P<word>{_NAMING_WORDS}){_AFTER_WORD}(?:(?:{_PLAIN_WORDS}){_AFTER_WORD}){{0,2}}#?"
    rf"|\b(?:{_PLAIN_WORDS}){_AFTER_WORD}|#)$",
    re.IGNORECASE,
)
_WRITTEN = re.compile(rf"(?:({'|'.join(_THING_OF)}) )?#(\d{{4,}})", re.IGNORECASE)


def number_keys(number: str) -> set[str]:
    """The keys of a person's own number."""
    digits = _digits(number)
    if number.isdigit() and len(digits) < _STANDS_OUT:
        return {f"plain:{digits}", *[f"national:{digits}"] * (len(digits) >= _SHORTEST_PHONE)}
    keys = {f"num:{digits}"}
    if country := _country_code(number):
        national = digits[len(country) :].lstrip("0")
        keys |= {f"num:{country}{national}", f"num:{national}"} if len(national) > 5 else set()
    elif len(digits) >= _SHORTEST_PHONE:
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
    if len(digits) > _SHORTEST_PHONE and (country := _country_code(number)):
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
            yield start, end, f"{'bare' if len(written) >= _SHORTEST_BARE else 'short'}:{written}"
            if len(digits) >= _SHORTEST_BARE:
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


def cued_key(before: str, digits: str) -> str | None:
    """The key of digits in a text, if what stands before them makes them a reference."""
    cue = _CUE.search(before)
    return cue and _reference_key(_THING_OF.get((cue["word"] or "").lower()), digits)


def reference_keys(word: str, digits: str) -> set[str]:
    """The keys of a person's own reference. After an unknown word, it may number anything."""
    things = [_THING_OF[word]] if word in _THING_OF else NUMBERED_THINGS
    return {_reference_key(thing, digits) for thing in (None, *things)}


def write_reference(word: str, digits: str) -> str:
    """Marked as a reference, so that an amount with the same digits is left."""
    return f"{word} #{digits}" if word in _THING_OF else f"#{digits}"


def written_reference_keys(identifier: str) -> set[str]:
    if not (match := _WRITTEN.fullmatch(identifier)):
        return set()
    return reference_keys((match[1] or "").lower(), match[2]) | {f"bare:{match[2]}"}


def is_reference_key(key: str) -> bool:
    return key.startswith(("ref", "bare:"))


def recover_reference(key: str, is_theirs: Callable[[str], bool]) -> str:
    """From one of its keys, when the others can only be tested for."""
    digits = key.partition(":")[2]
    things = [thing for thing in NUMBERED_THINGS if is_theirs(_reference_key(thing, digits))]
    return write_reference(things[0] if len(things) == 1 else "", digits)


def _reference_key(thing: str | None, digits: str) -> str:
    return f"ref {thing}:{digits}" if thing else f"ref:{digits}"

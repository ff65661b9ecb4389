"""A second look, for what resembles the name without spelling it, and for what nobody weighed.

It knows nothing of what `Finder` and `learn` do. What it finds and they did not goes to review.
"""

import re
from collections.abc import Collection, Iterable, Iterator

import regex
from anyascii import anyascii

from memsieve.text.invisible import INVISIBLE
from memsieve.text.needles import Needles
from memsieve.text.people.broad.disguises import DIGRAPHS, UNSPACED, strip, undisguise
from memsieve.text.people.broad.matcher import BroadMatcher, name_parts
from memsieve.text.people.frequencies import is_common, is_plain_word, is_rare, is_word
from memsieve.text.people.records import Person
from memsieve.text.people.vocabulary import FUNCTION_WORDS, TITLES

_SPACED = r"[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]]"
_WORD = regex.compile(rf"(?V1){_SPACED}++(?:{INVISIBLE}++{_SPACED}++)*+")
_JOINT = re.compile(r"[\s,._-]{1,3}")
_ACCOUNT_BEFORE = re.compile(r"(?:\b(?:home|users)[/\\]{1,2}|[@~]|\buser\w{0,4}\W{1,4})$", re.I)
_HOME = re.compile(r"[/\\](?:home|users)[/\\]{1,2}$", re.IGNORECASE)
_ACCOUNT_AFTER = re.compile(r"\d{0,4}@")
_REST_OF_ACCOUNT = re.compile(r"\d{0,4}(?:@[\w-]+(?:\.[\w-]+)+)?")
_SAME_SOUND = str.maketrans({"y": "i", "j": "i", "w": "v", "x": "ks", "c": "k", "g": "k"})
_CUSTOMARY = {"이": "lee", "박": "park", "최": "choi", "정": "jung"}
_MAILBOX = re.compile(
    r"(?<![\w.+'-])[A-Za-z0-9][A-Za-z0-9.+_'-]{0,63}@[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]+"
)
_DIALLED = re.compile(r"(?<![\w.,/-])(?<!\d )[+0]\d{2,5}(?: ?\d{3,4}){2,3}(?![\w.,/-]?\d| \d)")
_LOGIN = re.compile(r"(?<![\w.@/+-])[a-z]{2,}\d{1,4}(?![\w@+-]|\.\w)")
_SHORTEST_RARE = 5
_LONGEST_ENDING = 3
_BESIDE = 60
_LOCAL_DIGITS = 7


class Lookalikes:
    """Plurals, cases, misspellings, logins, and the name in Latin letters or out of them."""

    def __init__(self, person: Person) -> None:
        self._pairs = {pair for name in (person.name, *person.aliases) for pair in _pairs(name)}
        self._written = {
            strip(undisguise(spelling))
            for name in (person.name, *person.aliases)
            for part in re.findall(r"[^\s,.'-]+", name.lower())
            for spelling in (part, part.translate(DIGRAPHS))
        }
        latin = re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", anyascii(person.name))[:4]
        starts = "|".join(part[:size] for part in latin for size in range(len(part), 0, -1))
        self._home = re.compile(f"(?:{starts or '(?!)'}){{2,3}}", re.IGNORECASE)
        """What a home folder of theirs may be called."""
        last = name_parts(person.name)[-1]
        self._is_rare = not (is_common(last) or is_word(last) or UNSPACED.search(last))
        self._is_unspaced = UNSPACED.search(person.name) is not None

    def spans_in(self, texts: Collection[str]) -> Iterator[tuple[str, int, int]]:
        words = set(_WORD.findall(" ".join({piece for text in texts for piece in text.split()})))
        like = {word for word in words if self._is_near(_sound(word)) or self._home.fullmatch(word)}
        if not like:
            return
        needles = Needles(word.encode(errors="replace") for word in like)
        for text in texts:
            if needles.any_in(text.encode(errors="replace")):
                yield from ((text, *span) for span in self._spans(text, like))

    def whole_names_in(self, texts: Collection[str]) -> Iterator[str]:
        found = (text[start:end] for text, start, end in self.spans_in(texts))
        return (each for each in found if " " in each)

    def is_misspelt(self, name: str) -> bool:
        """Whether that name is nearly this one."""
        return any(
            _is_like(given, a) and _is_like(surname, b)
            for a, b in _pairs(name)
            for given, surname in self._pairs
        )

    def _is_near(self, sound: str) -> bool:
        return any(
            _is_like(surname, sound) or surname in sound or _is_login(sound, given, surname)
            for given, surname in self._pairs
        )

    def _spans(self, text: str, like: set[str]) -> Iterator[tuple[int, int]]:
        words = list(_WORD.finditer(text))
        for at, word in enumerate(words):
            if word.group() not in like:
                continue
            beside = [
                other
                for other in (*words[max(at - 1, 0) : at], *words[at + 1 : at + 2])
                if _JOINT.fullmatch(
                    text, min(word.end(), other.end()), max(word.start(), other.start())
                )
            ]
            if other := next(
                (each for each in beside if self._are_the_name(word[0], each[0])), None
            ):
                yield min(word.start(), other.start()), max(word.end(), other.end())
            elif not self._is_as_written(word[0]) and self._stands_for_them(text, word, beside):
                rest = _REST_OF_ACCOUNT.match(text, word.end())
                yield word.start(), rest.end() if rest else word.end()

    def _is_as_written(self, word: str) -> bool:
        return strip(undisguise(word)) in self._written

    def _are_the_name(self, word: str, other: str) -> bool:
        if self._is_as_written(word) and self._is_as_written(other):
            return False
        if not word.istitle() and (is_word(word) and is_word(other)):
            return False
        return any(
            _sound(word) == surname and _sound(other) == given
            if self._is_unspaced
            else _is_like(surname, _sound(word)) and _is_like(given, _sound(other))
            for given, surname in self._pairs
        )

    def _stands_for_them(
        self, text: str, word: regex.Match[str], beside: list[regex.Match[str]]
    ) -> bool:
        sound, before = _sound(word[0]), text[max(word.start() - 16, 0) : word.start()]
        named = [each[0] for each in beside if each.end() < word.start() and each[0].istitle()]
        if word[0].istitle() and any(map(_is_a_given_name, named)):
            return False
        if _HOME.search(before) and self._home.fullmatch(word[0]):
            return True
        as_account = _ACCOUNT_BEFORE.search(before) or _ACCOUNT_AFTER.match(text, word.end())
        for given, surname in self._pairs:
            if _is_login(sound, given, surname) and (as_account or is_rare(word[0])):
                return bool(as_account) or not word[0].istitle() or given + surname == sound
            family = sound in (f"{surname}s", f"{surname}es") and word[0].istitle()
            if family and before.lower().endswith("the ") and not is_plain_word(word[0]):
                return True
            if self._is_rare and len(surname) >= _SHORTEST_RARE and not is_common(word[0]):
                return _is_inflected(surname, sound) or (
                    len(surname) > 7 and _is_like(surname, sound)
                )
        return False


def overlooked(
    person: Person, own: Iterable[str], named: Iterable[str], weighed: Collection[str]
) -> set[str]:
    """Addresses, phones and logins in their records or beside their name that nobody ruled on."""
    broad = BroadMatcher(Person(person.name, person.aliases))
    found = {
        match.group()
        for text in own
        for pattern in (_MAILBOX, _DIALLED, _LOGIN)
        for match in pattern.finditer(text)
    }
    for text in named:
        for match in (*_MAILBOX.finditer(text), *_DIALLED.finditer(text)):
            if broad.catches(text[max(match.start() - _BESIDE, 0) : match.start()]):
                found.add(match.group())
    known = [strip(each) for each in (*weighed, *person.identifiers)]
    return {
        value
        for value in found
        if not is_common(value) and not any(strip(value) in each for each in known)
    }


def local_numbers(person: Person) -> Iterator[tuple[str, re.Pattern[str]]]:
    """For each phone, its last digits and a pattern for them without an area code."""
    for identifier in person.identifiers:
        digits = strip(identifier).decode()
        if digits.isdigit() and len(digits) > _LOCAL_DIGITS + 2:
            endings = ("[ .-]?".join(digits[-size:]) for size in (8, _LOCAL_DIGITS, 6))
            body = "|".join(endings)
            yield digits[-6:], re.compile(rf"(?<![\w.,-])(?<![\d)] )(?:{body})(?![\w]|[ .,-]\d)")


def _pairs(name: str) -> set[tuple[str, str]]:
    """Given name and surname, as they sound."""
    if UNSPACED.search(name):
        surname, _, given = name.partition(" ") if " " in name else (name[0], "", name[1:])
        pairs = {(given, surname), (given, _CUSTOMARY.get(surname, surname))}
    else:
        parts = name_parts(name.lower())
        pairs = (
            {(parts[0], last) for last in (parts[-1], *parts[-1].split("-"))}
            if parts[1:]
            else set()
        )
        pairs |= {(parts[-1], parts[0])} if len(parts) > 2 and not name.isascii() else set()
        pairs |= {(a.translate(DIGRAPHS), b.translate(DIGRAPHS)) for a, b in pairs}
    sounds = {(_sound(given), _sound(surname)) for given, surname in pairs}
    return {(given, surname) for given, surname in sounds if len(given) > 1 and len(surname) > 1}


def _sound(word: str) -> str:
    """In Latin letters, without what transliterations and spellings differ in."""
    plain = re.sub("[^a-z]", "", anyascii(word).lower()).replace("kh", "h").translate(_SAME_SOUND)
    return re.sub(r"(.)\1+", r"\1", plain)


def _is_like(part: str, sound: str) -> bool:
    if len(part) < 4:
        declined = len(part) == len(sound) == 3 and {part[2], sound[2]} <= set("aeiou")
        return part == sound or (declined and part[:2] == sound[:2])
    return _is_inflected(part, sound) or (len(part) > 4 and _differ_by_one(part, sound))


def _is_inflected(part: str, sound: str) -> bool:
    stem = part.rstrip("aeio") if len(part.rstrip("aeio")) > 2 else part
    return sound.startswith(stem) and len(sound) - len(stem) <= _LONGEST_ENDING


def _differ_by_one(a: str, b: str) -> bool:
    """By a letter that is added, dropped or changed, or by two that are swapped."""
    at = next(
        (i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b))
    )
    a, b = a[at:], b[at:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[2:] == b[2:] and a[:2] == b[:2][::-1])


def _is_login(sound: str, given: str, surname: str) -> bool:
    """One part whole and the start of the other, or an initial and most of the surname."""
    for whole, other in ((given, surname), (surname, given)):
        for rest in (sound.removeprefix(whole), sound.removesuffix(whole)):
            if rest != sound and rest and other.startswith(rest) and len(sound) > 4:
                return True
    return len(sound) > 6 and sound[0] == given[0] and surname.startswith(sound[1:])


def _is_a_given_name(word: str) -> bool:
    return word.lower() not in FUNCTION_WORDS | TITLES and not is_word(word)

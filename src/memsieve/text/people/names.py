"""The forms that one person's names take in spaced scripts, as folded words."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import islice, pairwise, product

from memsieve.domain.errors import InvalidInputError
from memsieve.text.people.frequencies import is_common
from memsieve.text.people.ordinary import is_ordinary
from memsieve.text.people.view import fold
from memsieve.text.people.vocabulary import FEMALE_TITLES, MALE_TITLES, PARTICLES, SUFFIXES, TITLES
from memsieve.text.people.words import Word, split_words

_SHORTEST_GLUED = 9
_SHORTEST_NAME = 3
_SHORTEST_RARE = 4
_MOST_SPELLINGS = 64
_MOST_JOININGS = 8
_CYRILLIC = re.compile("[\u0400-\u04ff]")
_CASE_ENDINGS = ("а", "я", "у", "ю", "е", "ы", "и", "ом", "ем", "ым", "ой", "ей")

_Part = Sequence[Word]


class Form(IntEnum):
    """Where one spelling is two forms, the greater holds."""

    PIECE = 1
    """A middle name or half of a double surname, which counts only after a title."""
    GIVEN = 2
    SURNAME = 3
    GLUED_INITIAL = 4
    ALIAS = 5
    REVERSED = 6
    FULL = 7


class Names:
    def __init__(self, names: Sequence[str]) -> None:
        self.forms: dict[str, Form] = {}
        self.initials: set[str] = set()
        self.middle_initials: set[str] = set()
        self.surnames: set[str] = set()
        self.common: set[str] = set()
        """The surnames and aliases that many people bear, or that are words."""
        self._bare: set[str] = set()
        for name in names:
            self._add_name(name)
        self.words = {word for spelling in self.forms for word in spelling.split()}
        self.longest = max((spelling.count(" ") + 1 for spelling in self.forms), default=0)

    def full_keys(self) -> set[str]:
        unsafe = self._bare | self.common
        safe = {spelling: form for spelling, form in self.forms.items() if spelling not in unsafe}
        keys = {f"name:{spelling}" for spelling, form in safe.items() if form >= Form.ALIAS}
        # In its usual order a full name is theirs even with another name beside it.
        return keys | {f"beside:{spelling}" for spelling, form in safe.items() if form is Form.FULL}

    def short_keys(self) -> set[str]:
        """A rare surname with their initial, apart or glued on."""
        glued = {each for each, form in self.forms.items() if form is Form.GLUED_INITIAL}
        return {f"login:{each}" for each in glued - self.common} | {
            f"initial:{a} {b}" for a, b in product(self.initials, self.surnames - self.common)
        }

    def may_be_shortened_to(self, word: str) -> bool:
        """As Elizabeth is to Liz, Beth and Lizzie."""
        stem = re.sub(r"(?:(?<=(.))\1)?(?:ie|y)$", "", word)
        given = (each for each, form in self.forms.items() if form is Form.GIVEN)
        return len(stem) >= _SHORTEST_NAME and any(stem in each for each in given)

    def _add_name(self, name: str) -> None:
        parts = _parts(name)
        if sum(len(word.key) for part in parts for word in part) < _SHORTEST_NAME or all(
            len(word.key) == 1 for part in parts for word in part
        ):
            raise InvalidInputError("A name or alias is too short to match safely.")
        if len(parts) == 1:
            if self.surnames.isdisjoint(_spellings(parts[0])):
                spellings = self._add(Form.ALIAS, parts[0])
                self.common.update(spellings if _is_common(parts[0]) else ())
            return
        cut = len(parts) - 1
        while cut > 1 and parts[cut - 1][0].key in PARTICLES:
            cut -= 1
        given, middles, core = parts[0], parts[1:cut], parts[-1]
        particles = [word for part in parts[cut:-1] for word in part]
        self.initials.add(given[0].key[0])
        self.middle_initials |= {word.key[0] for part in middles for word in part}
        for surname in ([*particles, *core], core):
            for inner in ([], middles):
                self._add(Form.FULL, given, *inner, surname)
                self._add(Form.REVERSED, surname, given, *inner)
            self._add_surname(given, surname)
        self._add(Form.REVERSED, core, given, *middles, particles)
        self._add_short_forms(given, middles, core)
        for turn in range(1, cut):
            self._add(Form.REVERSED, *parts[turn:], *parts[:turn])

    def _add_surname(self, given: _Part, surname: _Part) -> None:
        initial = given[0].key[0]
        for spelling in self._add(Form.SURNAME, surname):
            self._bare.add(spelling)
            self.surnames.add(spelling)
            # After a surname, these letters make a plural, a case or a woman's name.
            logins = [initial + spelling, *[spelling + initial] * (initial not in "aesuy")]
            logins = [each for each in logins if len(each) > 5 and " " not in each]
            for login in (each for each in logins if not is_common(each)):
                self.forms.setdefault(login, Form.GLUED_INITIAL)
            if _is_common(surname):
                self.common |= {spelling, *logins}

    def _add_short_forms(self, given: _Part, middles: Sequence[_Part], core: _Part) -> None:
        self._bare.update(self._add(Form.GIVEN, given))
        for piece in [*middles, *_halves(core)]:
            if len(piece[-1].key) > 1 and piece[-1].key not in PARTICLES:
                self._add(Form.PIECE, piece)
                self._add(Form.GIVEN, given, piece)
        for half in _halves(given):
            self._add(Form.GIVEN, half, core)
        for at, middle in enumerate(middles):
            if len(middle[0].key) > 1:
                self._add(Form.GIVEN, given, *middles[: at + 1])
                self._add(Form.SURNAME, *middles[at:], core)
                self._add(Form.FULL, given, *middles[at:], core)
        if _CYRILLIC.match(given[0].text):
            for pair in product(_declined(given[0].key), _declined(core[-1].key)):
                self.forms.setdefault(" ".join(pair), Form.GIVEN)

    def _add(self, form: Form, *parts: _Part) -> list[str]:
        options = [_spellings(part) for part in parts if part]
        spellings = [" ".join(choice) for choice in islice(product(*options), _MOST_SPELLINGS)]
        if form is Form.REVERSED:
            # "Rao I" is more often followed by "think" than it is a name.
            spellings = [each for each in spellings if each[-2:-1] != " "]
        if form >= Form.REVERSED and not all(is_ordinary(word) for part in parts for word in part):
            glued = [spelling.replace(" ", "") for spelling in spellings]
            spellings += [spelling for spelling in glued if len(spelling) >= _SHORTEST_GLUED]
        spellings = [spelling for spelling in spellings if len(spelling) > 1]
        for spelling in spellings:
            self.forms[spelling] = max(form, self.forms.get(spelling, form))
        return spellings


def title_key(title: str, surname: str) -> str:
    group = "mr" if title in MALE_TITLES else "ms" if title in FEMALE_TITLES else "dr"
    return f"title:{group} {surname}"


def _is_common(part: _Part) -> bool:
    telling = [word for word in part if word.key not in PARTICLES] or part
    word = telling[0]
    return len(telling) == 1 and (
        len(word.key) < _SHORTEST_RARE
        or any(map(is_common, (word.text, word.key, word.spelt)))
        or is_ordinary(word)
    )


def _spellings(part: _Part) -> list[str]:
    """With each joint open or closed: O'Brien-Kaya is also "obrien kaya"."""
    joints = list(islice(product((" ", ""), repeat=len(part) - 1), _MOST_JOININGS))
    both = ([word.key for word in part], [word.spelt for word in part])
    spellings = (
        "".join(joint + word for joint, word in zip(("", *chosen), words, strict=True))
        for words in both
        for chosen in joints
    )
    found = list(dict.fromkeys(spellings))
    return found + [f"mc {each[2:]}" for each in found if re.match(r"mc\w", each)]


def _halves(part: _Part) -> list[_Part]:
    cuts = [at for at, word in enumerate(part) if at and word.gap == "-"]
    return [part[a:b] for a, b in pairwise([0, *cuts, len(part)])] if cuts else []


def _declined(word: str) -> set[str]:
    stem = word.rstrip(fold("аяйь"))
    return {stem + fold(ending) for ending in _CASE_ENDINGS}


def _parts(name: str) -> list[_Part]:
    """Given name first, without titles and suffixes. Hyphenated words are one part."""
    clauses = [
        clause for clause in name.split(",") if fold(re.sub(r"[\s.]", "", clause)) not in SUFFIXES
    ]
    parts = list(_grouped(split_words(" ".join(reversed(clauses)))))
    while len(parts) > 2 and parts[0][0].key in TITLES:
        del parts[0]
    while len(parts) > 2 and parts[-1][0].key in SUFFIXES:
        del parts[-1]
    if len(parts) == 2 and parts[0][0].key in ("mr", "mrs", "ms", "mx", "dr", "prof"):
        del parts[0]
    return parts


def _grouped(words: Sequence[Word]) -> Iterator[_Part]:
    spaced = any(word.gap.isspace() for word in words[1:])
    part: list[Word] = []
    for word in words:
        if part and not (word.gap == "'" or (spaced and word.gap in ("-", ""))):
            yield part
            part = []
        part.append(word)
    if part:
        yield part

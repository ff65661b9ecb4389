"""Generates people, and a messy store's texts about them, knowing whose each value is."""

import random
import re
from dataclasses import dataclass, field, replace
from string import Formatter

from anyascii import anyascii
from faker import Faker

LOCALES = (
    *("en_US", "en_GB", "en_IN", "de_DE", "fr_FR", "es_ES", "pt_BR", "pl_PL"),
    *("ru_RU", "el_GR", "hi_IN", "zh_CN", "ja_JP", "ko_KR"),
)
SURNAME_FIRST = {"zh_CN": "", "ko_KR": "", "ja_JP": " "}
WORD_NAMES = ("Mark Price", "Grant Page", "Bill Rate", "Chase Field", "Frank Letter", "Dawn Light")
# The share of people who have each. The last four can leave what only a person can decide.
SHARES = {
    "address": 0.6,
    "login": 0.5,
    "nickname": 0.3,
    "order": 0.5,
    "relative": 0.25,
    "same_given_name": 0.25,
    "housemate": 0.15,
    "word_name": 0.05,
    "namesake": 0.03,
    "rare": 0.04,
    "unclear": 0.06,
}


@dataclass(frozen=True)
class Someone:
    id: str
    locale: str
    given: str
    surname: str
    mail: str
    work_mail: str
    phone: str
    work_phone: str
    street: str
    login: str
    nickname: str
    order: str

    @property
    def name(self):
        if self.locale in SURNAME_FIRST:
            return self.surname + SURNAME_FIRST[self.locale] + self.given
        return f"{self.given} {self.surname}"

    @property
    def shouted(self):
        return self.name.upper()

    @property
    def hidden(self):
        return f"{self.name[:1]}\u3164{self.name[1:]}"

    @property
    def slug(self):
        return self.name.lower().replace(" ", "-")

    @property
    def derived(self):
        return latin(self.surname) + latin(self.given)[:1]


@dataclass
class Text:
    words: str
    values: list[tuple[str, str]]
    """Each planted value with its owner's id. The template's own words belong to nobody."""
    person: str | None = None
    session: str | None = None


@dataclass
class Town:
    """One store's worth."""

    subjects: list[Someone] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    undecidable: set[str] = field(default_factory=set)
    """The ids of people for whom something was planted that a rule may not be sure of."""


def latin(word):
    return re.sub("[^a-z]", "", anyascii(word).lower())


class Generator:
    def __init__(self, seed, phrasings):
        self._chance = random.Random(seed)
        self._phrasings = phrasings
        self._fakers = {locale: Faker(locale) for locale in LOCALES}
        for faker in self._fakers.values():
            faker.seed_instance(self._chance.random())
        self._count = 0

    def town(self, size):
        town = Town()
        staff = [self._someone() for _ in range(size // 2 + 1)]
        for each in staff:
            self._say(town, "own", each, person=each.id)
        word_names = self._chance.sample(WORD_NAMES, len(WORD_NAMES))
        for _ in range(size):
            has = {trait for trait, share in SHARES.items() if self._chance.random() < share}
            subject = self._someone()
            if "word_name" in has and word_names:
                given, surname = word_names.pop().split()
                subject = replace(self._someone("en_US"), given=given, surname=surname)
                self._say(town, "as_words", words=subject.name.lower())
                town.undecidable.add(subject.id)
            town.subjects.append(subject)
            self._plant(town, subject, has, staff)
            self._surround(town, subject, has)
        return town

    def _plant(self, town, subject, has, staff):
        chance, session = self._chance, f"talk-{len(town.subjects)}"
        self._say(town, "own", subject, person=subject.id)
        for trait in ("address", "login", "nickname", "order"):
            if trait in has:
                self._say(town, f"own_{trait}", subject, person=subject.id)
                if not (trait == "address" and "housemate" in has):
                    self._say(town, trait, subject, session=chance.choice([None, session]))
        for _ in range(3):
            other = chance.choice(staff)
            where = chance.choice([{}, {"session": session}, {"person": other.id}])
            self._say(town, "mention", subject, other, **where)
        self._say(town, "beside", subject, chance.choice(staff), session=session)
        self._say(town, "work_mail", subject)
        self._say(town, "others", other=chance.choice(staff), session=session)
        if "rare" in has and "login" not in has:
            self._say(town, "own_rare", subject, person=subject.id)
            self._say(town, "login", subject)
            town.undecidable.add(subject.id)
        if "unclear" in has:
            self._say(town, "unclear", subject)
            town.undecidable.add(subject.id)

    def _surround(self, town, subject, has):
        alike = {
            "relative": {"surname": subject.surname},
            "same_given_name": {"given": subject.given},
            "housemate": {"street": subject.street},
            "namesake": {"given": subject.given, "surname": subject.surname},
        }
        for trait, shared in alike.items():
            if trait in has:
                other = replace(self._someone(subject.locale), **shared)
                self._say(town, "own", other, person=other.id)
                self._say(town, "own_address", other, person=other.id)
                self._say(town, "others", other=other)
                if other.name == subject.name:
                    town.undecidable.add(subject.id)
        if "order" in has:
            self._say(town, "digits", n=subject.order)

    def _say(self, town, kind, subject=None, other=None, *, person=None, session=None, **plain):
        people, words, values = {"p": subject, "q": other}, "", []
        template = self._chance.choice(self._phrasings[kind])
        for literal, name, _, _ in Formatter().parse(template):
            who, _, attribute = (name or "").partition(".")
            value = getattr(people[who], attribute) if attribute else plain.get(who, "")
            words += literal + value
            values += [("", literal), (people[who].id if attribute else "", value)]
        town.texts.append(Text(words, [each for each in values if each[1]], person, session))

    def _someone(self, locale=None):
        chance = self._chance
        locale = locale or chance.choice(LOCALES)
        faker, english = self._fakers[locale], self._fakers["en_US"]
        sex = chance.choice(["male", "female"])
        given = getattr(faker, f"first_name_{sex}")()
        surname = getattr(faker, f"last_name_{sex}", faker.last_name)()
        self._count += 1

        def code():
            return "".join(chance.choices("bcdfghjklmnpqrstvwz", k=3)) + str(
                chance.randrange(2, 99)
            )

        mailboxes = [
            f"{latin(given)}.{latin(surname)}{self._count}",
            f"{latin(given)[:1]}{latin(surname)[:1]}{self._count + 100}",
            f"{english.word()}{english.word()}{self._count}",
            code(),
        ]
        private, work = chance.sample(mailboxes, 2)
        syllables = [chance.choice("bdfgkmnptvz") + chance.choice("aiou") for _ in range(3)]
        return Someone(
            id=f"c{self._count}",
            locale=locale,
            given=given,
            surname=surname,
            mail=f"{private}@post.example",
            work_mail=f"{work}@corp.example",
            phone=faker.phone_number(),
            work_phone=faker.phone_number(),
            street=faker.street_address().replace("\n", ", "),
            login=code(),
            nickname="".join(syllables).title(),
            order=str(chance.randrange(10_000, 10 ** chance.choice([5, 7]))),
        )

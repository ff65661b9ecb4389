"""Generated people, under generated spellings, among bystanders."""

import json
import random
import unicodedata
from urllib.parse import quote

import pytest

from memsieve.text.people import (
    BroadMatcher,
    Finder,
    Lookalikes,
    Passage,
    Person,
    learn,
    listed_spans,
    replace_spans,
)

SYLLABLES = ["ka", "vo", "mir", "zé", "lun", "tho", "rü", "bek", "sha", "dri", "ño", "gul", "py"]
FRAMES = ["{}", "Refund {} today.", "({})", "Ask {}'s bank", 'He wrote "{}", twice', "联系{}确认"]


def word(rng):
    return "".join(rng.sample(SYLLABLES, 3)).title()


def invent(rng):
    phone = f"+44 7{rng.randrange(100, 999)} {rng.randrange(100_000, 999_999)}"
    ticket = f"TKT-{rng.randrange(10_000, 99_999)}"
    return Person(f"{word(rng)} {word(rng)}", (), (phone, ticket, f"u{ticket[4:]}x@mail.example"))


def unaccented(text):
    return unicodedata.normalize("NFD", text).encode("ascii", "ignore").decode()


def hidden(rng, text):
    at = rng.randrange(1, len(text))
    return text[:at] + rng.choice("\u200b\u200d\u2060\u00ad") + text[at:]


def name_spelling(rng, person):
    given, surname = person.name.split()
    joint = rng.choice([" ", "\n", "  ", "\u00a0", "-", "_", ".", ""])
    text = rng.choice([given + joint + surname, surname + joint + given, f"{surname}, {given}"])
    text = rng.choice([text, unaccented(text), text.replace("ü", "ue")])
    text = rng.choice([text, text.upper(), text.lower()])
    text = unicodedata.normalize(rng.choice(["NFC", "NFD"]), text)
    return rng.choice([text, text, hidden(rng, text), quote(text), json.dumps(text)[1:-1]])


def identifier_spelling(rng, person):
    phone, ticket, email = person.identifiers
    national = phone[4:].replace(" ", "")
    cut, joint = rng.randrange(3, 7), rng.choice([" ", "-", ""])
    number = rng.choice(["+44 ", "+44", "0044 ", "0", "", "+44 (0)"])
    number += national[:cut] + joint + national[cut:]
    return rng.choice([number, ticket.lower().replace("-", joint), email.upper(), quote(email)])


def bystanders(rng, person):
    given, surname = person.name.split()
    phone, ticket, email = person.identifiers
    return [
        f"{given} {word(rng)}x",
        f"{word(rng)}x {surname}",
        f"{given} {surname}son",
        f"{given} {word(rng)}x Road",
        f"{phone}1",
        f"{ticket}7",
        f"x{email}",
        f"{rng.getrandbits(64):x}a{ticket[4:]}b",
    ]


@pytest.mark.parametrize("seed", range(40))
def test_nothing_of_the_person_remains_and_bystanders_are_unchanged(seed):
    rng = random.Random(seed)
    person = invent(rng)
    finder, broad = Finder(person), BroadMatcher(person)
    cases = [(text, text) for text in bystanders(rng, person)]
    for _ in range(30):
        frame, other = rng.choice(FRAMES), rng.choice(bystanders(rng, person))
        spelling = rng.choice([name_spelling, identifier_spelling])(rng, person)
        cases.append(
            (f"{frame.format(spelling)} / not {other}", f"{frame.format('█')} / not {other}")
        )
    passages = [Passage(text) for text, _ in cases]
    keys = finder.suppression_keys(passages)
    for (text, expected), mentions in zip(cases, finder.find(passages), strict=True):
        found = [(each.start, each.end) for each in mentions]
        listed = listed_spans(text, keys.__contains__)
        assert all(each.certain for each in mentions), text
        assert replace_spans(text, found, lambda _: "█") == expected
        assert replace_spans(text, listed, lambda _: "█") == expected
        assert finder.traces.in_text(text) or text == expected
        assert broad.catches(text) == (text != expected), text
        assert not broad.catches(expected)


@pytest.mark.parametrize("seed", range(10))
def test_any_text_gives_sorted_spans_inside_it(seed):
    rng = random.Random(seed)
    person = Person("Imran van Vadodaria", ("王小明", "May"), ("TKT-48213", "+91 98765 43210"))
    finder, broad = Finder(person), BroadMatcher(person)
    pieces = [
        *["Imran", "Vadodaria", "van", "May", "Mr", "I", "王", "小明", "TKT", "48213", "+91", "0"],
        *["98765", "43210", "\\n", "\\ud83d", "%C3", "%20", "&amp;", "ticket ", "a@b.c", "ﬁ", "½"],
        *"     .,-_'@#(+\n\u0301\u200b\ud800²",
    ]
    for _ in range(200):
        text = "".join(rng.choices(pieces, k=rng.randrange(12)))
        [mentions] = finder.find([Passage(text, own=True)])
        edges = [edge for each in mentions for edge in (each.start, each.end)]
        assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
        assert finder.traces.in_text(text) or not mentions
        assert all(
            0 <= start < end <= len(text)
            for start, end in listed_spans(text, lambda key: len(key) % 2 == 1)
        )
        assert all(0 <= a < b <= len(text) for _, a, b in Lookalikes(person).spans_in([text]))
        assert broad.catches(f"{text}; Imran van Vadodaria")
        learned = learn(person, {Passage(text, own=True): mentions}, lambda _, t=text: [Passage(t)])
        Finder(Person(person.name, (), learned.identifiers))

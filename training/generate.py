"""Makes up pairs that differ in one slot, to teach which slot matters.

Written pairs are too few to show that `node-17` is not `node-71`, or that a fact about a stranger
conflicts just as one about a famous name does.
"""

import re
import tomllib
from random import Random

from corpus import DATA, Example, Label

_ONSETS = (*"bdfghklmnprstvz", "br", "ch", "dr", "st", "th")
_CODAS = ("", "", "n", "r", "l", "s", "k")
_NUMBER_WORDS = ("two", "three", "four", "five", "six", "eight", "ten", "twelve")
_NAMED_KINDS = ("person", "company", "school", "club", "work", "product", "service", "item")
_SETTING_KINDS = ("digits", "count", "duration", "size", "switch", "path", "version", "region")


class Generator:
    def __init__(self, random: Random) -> None:
        self._random = random
        frames = tomllib.loads((DATA / "frames.toml").read_text(encoding="utf-8"))
        self._single, self._many = frames["single"], frames["many"]
        self._own_single, self._own_many = frames["own_single"], frames["own_many"]
        self._settings = frames["settings"]
        self._words = {
            kind: [word.replace("_", " ") for word in words.split()]
            for kind, words in frames["words"].items()
        }

    def example(self) -> Example:
        makers = (self._changed, self._look_alike, self._attribute, self._several, self._setting)
        older, newer, label = self._random.choices((*makers, self._own), (28, 13, 5, 9, 6, 39))[0]()
        stop = self._random.choice((".", ".", ""))
        return Example(older + stop, newer + stop, label, "generated", "generated")

    def _changed(self) -> tuple[str, str, Label]:
        subject_kind, value_kind, *frames = self._random.choice(self._single)
        subject, value = self.make(subject_kind), self.make(value_kind)
        first, second = self._two_frames(frames)
        older = first.format(s=subject, v=value)
        if first != second and self._random.random() < 0.25:
            return older, second.format(s=subject, v=value), Label.SAME
        other = self._another(value_kind, value, look_alike=self._random.random() < 0.2)
        return older, second.format(s=subject, v=other), Label.CONFLICT

    def _look_alike(self) -> tuple[str, str, Label]:
        subject_kind, value_kind, *frames = self._random.choice(self._single)
        subject, value = self.make(subject_kind), self.make(value_kind)
        other = self._another(subject_kind, subject, look_alike=self._random.random() < 0.65)
        other_value = value if self._random.random() < 0.35 else self.make(value_kind)
        first, second = self._two_frames(frames)
        return (
            first.format(s=subject, v=value),
            second.format(s=other, v=other_value),
            Label.COEXIST,
        )

    def _attribute(self) -> tuple[str, str, Label]:
        """Another relation of the same subject, or a fact about the first fact's value."""
        first = self._random.choice(self._single)
        subject, value = self.make(first[0]), self.make(first[1])
        older = self._random.choice(first[2:]).format(s=subject, v=value)
        about_value = [row for row in self._single if row[0] == first[1]]
        if about_value and self._random.random() < 0.35:
            second, subject = self._random.choice(about_value), value
        else:
            # Two relations with one kind of value may be one relation in two languages.
            rows = [r for r in self._single if r[0] == first[0] and r[1] != first[1]] + [
                r for r in self._many if r[0] == first[0]
            ]
            if not rows:
                return self._attribute()
            second = self._random.choice(rows)
        newer = self._random.choice(second[2:]).format(s=subject, v=self.make(second[1]))
        return older, newer, Label.COEXIST

    def _several(self) -> tuple[str, str, Label]:
        subject_kind, value_kind, *frames = self._random.choice(self._many)
        subject, value = self.make(subject_kind), self.make(value_kind)
        frame = self._random.choice(frames)
        other = self._another(value_kind, value, look_alike=False)
        return frame.format(s=subject, v=value), frame.format(s=subject, v=other), Label.COEXIST

    def _own(self) -> tuple[str, str, Label]:
        """With no subject, as in what an assistant notes of its user."""
        draw, choice = self._random.random(), self._random.choice
        kind, *frames = row = choice(self._own_many if draw < 0.22 else self._own_single)
        value = self.make(kind)
        other = self._another(kind, value, look_alike=False)
        first, second = self._two_frames(frames)
        if draw < 0.22:
            return first.format(v=value), first.format(v=other), Label.COEXIST
        if draw < 0.82:
            return first.format(v=value), second.format(v=other), Label.CONFLICT
        rows = [each for each in self._own_single + self._own_many if each is not row]
        kind, *frames = choice([each for each in rows if each[0] == kind] or rows)
        return first.format(v=value), choice(frames).format(v=self.make(kind)), Label.COEXIST

    def _setting(self) -> tuple[str, str, Label]:
        kind = self._random.choice(_SETTING_KINDS)
        key, value = self.make("key"), self.make(kind)
        other = self._another(kind, value, look_alike=self._random.random() < 0.3)
        first, second = self._two_frames(self._settings)
        older = first.format(s=key, v=value)
        if self._random.random() < 0.45:
            return older, second.format(s=key, v=other), Label.CONFLICT
        sibling = self._another("key", key, look_alike=True)
        return older, second.format(s=sibling, v=self._random.choice((value, other))), Label.COEXIST

    def _two_frames(self, frames: list[str]) -> tuple[str, str]:
        first = self._random.choice(frames)
        return first, first if self._random.random() < 0.6 else self._random.choice(frames)

    def _another(self, kind: str, text: str, *, look_alike: bool) -> str:
        while True:
            other = self.make(kind)
            if look_alike and re.search(r"\d", text) and kind not in ("clock", "date", "region"):
                digit = self._random.choice(list(re.finditer(r"\d", text))).start()
                other = f"{text[:digit]}{self._random.randint(1, 9)}{text[digit + 1 :]}"
            elif look_alike and kind in (*_NAMED_KINDS, "key", "path"):
                other = self._sharing_a_part(kind, text)
            if other.casefold() != text.casefold():
                return other

    def _sharing_a_part(self, kind: str, text: str) -> str:
        parts = re.split(r"([ _/.-])", text)
        for _ in range(20):
            donor = re.split(r"([ _/.-])", self.make(kind))
            if donor[1::2] == parts[1::2] and donor[0].isupper() == parts[0].isupper():
                slot = self._random.randrange(0, len(parts), 2)
                return "".join([*parts[:slot], donor[slot], *parts[slot + 1 :]])
        return self.make(kind)

    def make(self, kind: str) -> str:
        """A random value of a kind: one of its shapes, with every `<kind>` in it filled in."""
        if kind == "name":
            return self._invented_name()
        if kind == "key":
            parts = [self.make(part) for part in ("component", "aspect", "measure")]
            key = self._random.choice("__.-").join(parts[self._random.randint(0, 1) :])
            return key.upper() if "_" in key and self._random.random() < 0.7 else key
        shapes = self._shapes(kind)
        if not shapes:
            return self._random.choice(self._words[kind])
        return re.sub(r"<(\w+)>", lambda slot: self.make(slot[1]), self._random.choice(shapes))

    def _shapes(self, kind: str) -> tuple[str, ...]:
        number, choice = self._random.randint, self._random.choice
        small = number(2, 60)
        return {
            "person": ("<given> <surname>", "<given> <name>", "<name> <name>", "<given>", "<name>"),
            "company": ("<name> <firm>", "<noun> <firm>", "<surname> <firm>", "<name>"),
            "school": ("<city> University", "<name> College", "the University of <city>"),
            "club": ("<city> <team>", "<name> <team>", "FC <name>"),
            "work": ("The <adjective> <noun>", "<noun> of <name>", "<adjective> <noun>", "<name>"),
            "product": (f"<name> {small}", f"the <noun> X{small}0", "<name> <noun>"),
            "service": (
                *("<component>-<role>", "the <component> service", "<noun>", "<name>"),
                *(f"<host>-{small:02}", f"<host> {number(1, 999)}", f"<component>{small}"),
            ),
            "item": (f"<tracked> {number(1, 9999)}", f"OPS-{number(1, 999)}", "Project <noun>"),
            "digits": (str(number(1000, 9999)), str(number(80, 65000))),
            "count": (str(small), str(number(2, 9)), choice(_NUMBER_WORDS)),
            "duration": (f"{small} seconds", f"{small} minutes", f"{small} days", f"{small}s"),
            "size": (f"{small} GB", f"{2 ** number(4, 9)} MB", f"{small}Gi"),
            "version": (f"{number(0, 9)}.{small}.{number(0, 9)}", f"v{number(1, 9)}.{small}"),
            "price": (f"${number(5, 900)}", f"{small},000 euros", f"£{small}.50"),
            "clock": (f"{number(0, 23):02}:{choice(('00', '30'))}", f"{number(1, 11)} am"),
            "date": (
                f"<month> {number(1, 28)}",
                f"20{small + 20}-0{number(1, 9)}-{number(10, 28)}",
            ),
            "path": ("`<folder>/<component>.<extension>`", "/<folder>/<component>/<folder>"),
        }.get(kind, ())

    def _invented_name(self) -> str:
        choice = self._random.choice
        syllables = (choice(_ONSETS) + choice("aeiou") for _ in range(choice((2, 2, 3))))
        return ("".join(syllables) + choice(_CODAS)).capitalize()

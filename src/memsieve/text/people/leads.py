"""Reads one text for values that may be a person's, and says how strongly it ties each to them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum

from anyascii import anyascii

from memsieve.text.people.fields import Tie, in_different_records, label_of, line_at, tie
from memsieve.text.people.frequencies import is_rare, is_word
from memsieve.text.people.ownership import (
    Owner,
    continues_a_list,
    is_personal_label,
    owner,
    strangers,
)
from memsieve.text.people.records import Claim, Mention, Shape
from memsieve.text.people.values import is_made_of_words, values_in
from memsieve.text.sentences import POSSIBLE_END

_REACH = 600
_NEAR = 200
_FEW_WORDS = 6
_PHONE_DIGITS = 9
_INTRODUCES_ITSELF = re.compile(r"\b(?:I am|I'm|my name is|this is) $", re.IGNORECASE)
_QUOTED = re.compile(r"[\"“'(]([^\W\d_]{3,})[\"”')] ")
_ADDRESSEES = re.compile(r"(?:^|\n)\W*(?:to|b?cc):[^\n]*$", re.IGNORECASE)
_NOT_THEIRS = (Owner.OTHER, Owner.RELATION, Owner.SHARED)
_CONTACTS = (Shape.MAIL, Shape.PHONE, Shape.PLACE, Shape.ACCOUNT)


class Bond(IntEnum):
    DENIED = 0
    """The text gives it to someone else, or to nobody."""
    FAINT = 1
    """It stands a line, a sentence or a turn away from their name."""
    POSSIBLE = 2
    IMPLIED = 3
    """It stands in their own record, which gives it to nobody else."""
    STATED = 4


Lead = tuple[Claim, Bond]


def leads_in(text: str, names: Sequence[Mention], *, own: bool, name: str) -> Iterator[Lead]:
    """Anywhere in one of their own records. In another text, beside a mention of their name."""
    for start, end in [(0, len(text))] if own else _surroundings(names):
        near = [
            replace(each, start=each.start - start, end=each.end - start)
            for each in names
            if start <= each.start < end
        ]
        for claim, bond in _Reading(text[start:end], near, name, own=own).leads():
            yield replace(claim, start=claim.start + start, end=claim.end + start), bond


def tied_to(text: str, names: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The contact details that a text plainly gives to the names at these spans."""
    mentions = [Mention(start, end, True, False) for start, end in sorted(set(names))]
    name = text[mentions[0].start : mentions[0].end]
    for claim, bond in leads_in(text, mentions, own=False, name=name):
        if bond is Bond.STATED and claim.firm:
            yield claim.start, claim.end


def is_made_of(login: str, name: str) -> bool:
    """As ivad, imranv and iv77 are of Imran Vadodaria, and zhangjg of 张建国."""
    parts = re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", anyascii(name))[:5]
    starts = "|".join(part[:size].lower() for part in parts for size in range(len(part), 0, -1))
    letters = re.sub("[^a-z]", "", anyascii(login).lower())
    enough = len(letters) > 3 or (len(letters) > 1 and not login.isalpha())
    return bool(enough and parts and re.fullmatch(f"(?:{starts}){{1,{len(parts)}}}", letters))


def _surroundings(names: Sequence[Mention]) -> list[tuple[int, int]]:
    """From the start of a short text, which may hold the heads of its columns."""
    spans: list[tuple[int, int]] = []
    for each in names:
        start, end = max(each.start - _REACH, 0), each.end + _REACH
        if spans and start <= spans[-1][1] < spans[-1][0] + 20 * _REACH:
            start = spans.pop()[0]
        spans.append((0 if start < 5 * _REACH and not spans else start, end))
    return spans


class _Reading:
    def __init__(self, text: str, names: Sequence[Mention], name: str, *, own: bool) -> None:
        self._text, self._names, self._name, self._own = text, names, name, own
        self._spelt = [each for each in names if "@" not in text[each.start : each.end]] or names

    def leads(self) -> Iterator[Lead]:
        for each in self._names:
            if quoted := _QUOTED.search(self._text, each.start, each.end):
                yield Claim(*quoted.span(1), quoted[1], Shape.NICKNAME), Bond.STATED
        letters = len(self._name.replace(" ", ""))
        whole = [(m.start, m.end) for m in self._names if m.end - m.start >= letters]
        stated: dict[Mention | None, list[Claim]] = defaultdict(list)
        for claim in values_in(self._text, whole, own=self._own):
            inside = any(m.overlaps(claim.start, claim.end) for m in self._names)
            # Outside their records, a street that bears their surname is not theirs for that.
            is_a_street = claim.shape is Shape.PLACE and not self._own
            if inside and (is_a_street or not claim.firm):
                continue
            name = self._nearest(claim)
            bond = self._after(stated[name], claim, name, self._bond(claim, name))
            if bond is Bond.STATED or (bond is Bond.IMPLIED and claim.shape is Shape.MAIL):
                stated[name].append(claim)
            firm = bond > Bond.POSSIBLE and self._speaks_for_itself(claim, bond)
            yield replace(claim, firm=claim.firm or firm), bond

    def _speaks_for_itself(self, claim: Claim, bond: Bond) -> bool:
        """A login made of their name, or a number as long as a phone's that is stated of them."""
        if claim.shape is Shape.PHONE:
            return bond is Bond.STATED and sum(map(str.isdigit, claim.value)) >= _PHONE_DIGITS
        return claim.shape is Shape.LOGIN and self._resembles(claim)

    def _after(self, stated: list[Claim], claim: Claim, name: Mention | None, bond: Bond) -> Bond:
        """In the light of what was stated to be theirs before it."""
        if not stated or claim.shape not in _CONTACTS or claim.role or self._resembles(claim):
            return bond
        if all(each.shape is not claim.shape for each in stated):
            listed = continues_a_list(self._text[stated[-1].end : claim.start])
            return Bond.STATED if listed and bond and not self._tie(claim, name) else bond
        # A second address in one row or signature may be an agent's, or the office's.
        unlabelled = self._tie(claim, name) and not (self._own or self._label(claim))
        return min(bond, Bond.POSSIBLE) if unlabelled else bond

    def _nearest(self, claim: Claim) -> Mention | None:
        """The last before it, or else the first after it, in the same record."""
        before = [each for each in self._spelt if each.start < claim.start][-1:]
        after = [each for each in self._spelt if each.start >= claim.start][:1]
        for each in (*before, *after):
            left, right = min(each.end, claim.end), max(each.start, claim.start)
            if right - left < _REACH and not in_different_records(self._text, left, right):
                return each
        return None

    def _bond(self, claim: Claim, name: Mention | None) -> Bond:
        if name and not (self._own or claim.firm) and claim.shape is Shape.LOGIN:
            apart = "\n" in self._text[min(name.end, claim.end) : max(name.start, claim.start)]
            if is_made_of_words(claim.value) and (apart or not self._tie(claim, name)):
                return Bond.DENIED
        whose = owner(self._text, claim.start, claim.end, self._names)
        if name and (joint := self._tie(claim, name)):
            bond = self._in_a_record(claim, name, joint, whose)
        elif self._own:
            bond = self._in_their_words(claim, whose)
        else:
            bond = self._in_prose(claim, name, whose) if name else Bond.DENIED
        if bond is not Bond.DENIED and claim.shape is Shape.MAIL and self._resembles(claim):
            return Bond.STATED
        if claim.role:
            least = Bond.IMPLIED if claim.shape is Shape.PHONE else Bond.STATED
            return Bond.POSSIBLE if bond >= least else Bond.DENIED
        return bond

    def _in_a_record(self, claim: Claim, name: Mention, joint: Tie, whose: Owner) -> Bond:
        is_anothers = whose is Owner.OTHER and self._text.endswith(
            (" <", " (", " ["), 0, claim.start
        )
        if joint is Tie.BRACKET and not is_anothers:
            return Bond.STATED
        if claim.shape is Shape.NICKNAME and not (claim.firm or self._own):
            return Bond.POSSIBLE if self._may_be_short_for(claim) else Bond.DENIED
        if is_anothers:
            return Bond.DENIED
        # In {"owner": NAME, "owner_email": …}, the name's own label says whose it is.
        label = self._label(claim).removeprefix(f"{label_of(self._text, name.start, name.end)}_")
        line = self._text.rfind("\n", 0, min(name.start, claim.start)) + 1
        floor = max(line, self._text.rfind("}", 0, min(name.start, claim.start)))
        others = strangers(self._text, floor, max(name.start, claim.start), self._names)
        listed = _ADDRESSEES.search(self._text, line, claim.start)
        if others or listed or whose in (Owner.RELATION, Owner.SHARED) or _spells_a_name(claim):
            return Bond.DENIED if self._own and whose in _NOT_THEIRS else Bond.POSSIBLE
        says_whose = label and not is_personal_label(label) and claim.shape in _CONTACTS
        return Bond.POSSIBLE if says_whose and not self._heads(name, claim) else Bond.STATED

    def _heads(self, name: Mention, claim: Claim) -> bool:
        """Whether what seems the value's label is only their name, or the line that holds it."""
        text = self._text
        if "\n" not in (between := text[name.end : claim.start]):
            return self._own and between.strip() == ":"
        label = self._label(claim)
        return label in line_at(text, name.start) and label not in line_at(text, claim.start)

    def _in_their_words(self, claim: Claim, whose: Owner) -> Bond:
        if whose in (Owner.PERSON, Owner.SPEAKER):
            return Bond.STATED
        if whose in _NOT_THEIRS:
            return Bond.DENIED
        if whose is Owner.ADDRESSEE and claim.firm and claim.shape is Shape.NICKNAME:
            return Bond.STATED
        handled = whose is Owner.HANDLER and claim.shape is Shape.REFERENCE
        implied = (whose is Owner.UNSTATED or handled) and not _spells_a_name(claim)
        return Bond.IMPLIED if implied else Bond.POSSIBLE

    def _in_prose(self, claim: Claim, name: Mention, whose: Owner) -> Bond:
        text = self._text
        left, right = min(name.end, claim.end), max(name.start, claim.start)
        between = text[left:right]
        apart = POSSIBLE_END.search(between)
        is_token = claim.shape in (Shape.LOGIN, Shape.NICKNAME)
        if is_token and not claim.firm:
            close = len(between.split()) <= _FEW_WORDS and not apart
            plausible = claim.shape is Shape.LOGIN or self._may_be_short_for(claim)
            if not (plausible and (close or self._resembles(claim))) or whose is Owner.OTHER:
                return Bond.DENIED
            return Bond.STATED if whose is Owner.PERSON else Bond.POSSIBLE
        if whose is Owner.PERSON:
            return Bond.STATED if re.search(r"\w|^[^;]*$", between) else Bond.POSSIBLE
        if whose in _NOT_THEIRS or len(between) > _NEAR:
            return Bond.DENIED
        if name.start < claim.start and not strangers(text, left, right, self._names):
            itself = name.start == 0 or _INTRODUCES_ITSELF.search(text, 0, name.start)
            if (whose is Owner.SPEAKER and itself) or (is_token and not apart):
                return Bond.STATED
        elif whose in (Owner.NEARBY, Owner.HANDLER) and apart:
            return Bond.DENIED
        if apart:
            return Bond.DENIED if claim.shape is Shape.REFERENCE or not claim.firm else Bond.FAINT
        return Bond.POSSIBLE

    def _tie(self, claim: Claim, name: Mention | None) -> Tie | None:
        return tie(self._text, (name.start, name.end), (claim.start, claim.end)) if name else None

    def _label(self, claim: Claim) -> str:
        return label_of(self._text, claim.start, claim.end) or ""

    def _resembles(self, claim: Claim) -> bool:
        return is_made_of(claim.value.lstrip("@").partition("@")[0], self._name)

    def _may_be_short_for(self, claim: Claim) -> bool:
        """A rare capitalised word in another's text is more often a town or a firm."""
        quoted = self._text[max(claim.start - 2, 0) : claim.start] in (' "', " “", " '", " (")
        in_field = label_of(self._text, claim.start, claim.end)
        starts = {part[:2].lower() for part in self._name.split()}
        return (quoted and not in_field) or claim.value[:2].lower() in starts


def _spells_a_name(claim: Claim) -> bool:
    """As tom.lee@ does. Whether that is the person's own name is asked afterwards."""
    if claim.shape is not Shape.MAIL:
        return False
    pieces = re.findall(r"[^\W\d_]{4,}|\b[^\W\d_]{3}\b", claim.value.partition("@")[0])
    return any(not (is_word(each) or is_rare(each)) for each in pieces)

"""Splits a memory into the claims that can be replaced one at a time. In doubt, it does not cut.

Links name claims by their number, so a change to where cuts fall needs a new `REVISION` in the
judge's interface.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from memsieve.text.sentences import LIKELY_END
from memsieve.text.terms import STOP_WORDS

GAP = "[…]"
"""Stands where a replaced claim was."""
MOST_CLAIMS = 200

_LONGEST_TEXT = 20_000
_UNBROKEN = re.compile(
    r"```.*?```|`[^`\n]*`|\([^()\n]*\)|\[[^\[\]\n]*\]|“[^“”\n]*”|\"[^\"\n]*\"", re.DOTALL
)
_LEAD = re.compile(r"(?:#[^\n]*|[^\n]*:) *\n|[^:\n.;]{1,60}: (?!.*: )", re.DOTALL)
_BULLET = re.compile(r"(?:[-*+•]|\d{1,2}[.)]) +")
_NUMBERED = re.compile(r"^ {0,8}\d{1,2}\.(?= )", re.MULTILINE)
_AUXILIARY = r"(?:is|are|was|were|has|have|does|must|should|can|cannot|will|may)(?:n['’]t)?\b"
_DETERMINER = r"(?i:the|our|my|his|her|its|their|all|each|every)"
_WORD = rf"(?!(?:{'|'.join(sorted(STOP_WORDS))}) )[\w§'’-]+"
_ORDER = r"(?i:use|run|prefer|keep|add|avoid|make|set|write|put|follow|install|check|ensure) "
_NO_SUBJECT = (
    r"(?i:always|never|don['’]t|do|see|call|read|if|when|for|in|on|to|no|he|she|it|they|we|you|i"
    r"|this|there) "
)
_SUBJECT = re.compile(
    rf"(?!{_ORDER}|{_NO_SUBJECT})(?:{_DETERMINER} )?+{_WORD}(?: {_WORD}){{0,3}}?(?<!['’]s)"
    rf"(?= (?:(?:now|still|also|only|always|never) )?(?:{_AUXILIARY}|[a-z]+(?:[^\Ws]s|ed) ))"
)
_PRONOUN = re.compile(r"(?i)(?:(?:s?he|it|they)(?=['’]| )|(?P<own>her|his|its|their) )")
_FAMILY = {"her": "she", "his": "he", "its": "it", "their": "they"}
_PREDICATE = (
    rf"{_AUXILIARY}|[a-z]{{2,}}[^\Ws]s (?:an?|the|at|in|on|for|to|with|\d+|[A-Z§]\w*)(?!\w)"
)
_CLAUSE = (
    rf"{_PREDICATE}|(?:s?he|it|they) [a-z]"
    rf"|(?:{_DETERMINER} [\w-]+|[A-Z]\w+)(?: [\w-]+)? {_AUXILIARY}"
)
_AND = re.compile(rf"(?:,? and |, (?={_PREDICATE}))(?={_CLAUSE})")
_AND_ORDER = re.compile(rf",? and (?={_ORDER}(?!it\b|them\b))")
_DEPENDENT_CLAUSE = re.compile(
    r"(?i)\b(?:if|when|unless|until|because|that|which|who|where|while|between|both|not|never)\b"
)
_GOES_ON = re.compile(
    r"(?i)(?:this|that|these|those|so|but|or|else|otherwise|then|however|instead|because|except"
    r"|unless|therefore|for example|if so|if not|e\.g|i\.e)\b"
)
_BREAK = re.compile(rf"{LIKELY_END.pattern}|(?<=;)\s+|(?<=；)")
_CLOSING = ".;!?。；！？"


@dataclass(frozen=True, slots=True)
class Claims:
    text: str
    lead: str
    """The headings, or the line before a list. They belong to every claim."""
    spans: list[tuple[int, int]]
    subject: str
    """What the first claim is about, if that can be told."""

    def __len__(self) -> int:
        return len(self.spans)

    def words(self, number: int) -> str:
        return self.text[slice(*self.spans[number])]

    def alone(self, number: int) -> str:
        """With the lead, and with the subject in the place of a pronoun."""
        words = self.words(number)
        if self.subject and (pronoun := _PRONOUN.match(words)):
            words = self.subject + "'s " * bool(pronoun["own"]) + words[pronoun.end() :]
        elif number and self._needs_subject(number):
            words = f"{self.subject} {words}"
        return f"{self.lead}{words}."

    def without(self, gone: Collection[int], replacements: Collection[str]) -> str:
        """The subject stays if the rest needs it, or if it is not what has changed."""
        opening = self.subject or self.words(0).partition(" ")[0]
        is_unchanged = any(opening.casefold() in each.casefold() for each in replacements)
        is_needed = any(self._needs_subject(n) for n in range(1, len(self)) if n not in gone)
        is_kept = is_needed or (is_unchanged and (self.subject or opening.istitle()))
        text = self.text
        for number in sorted(gone, reverse=True):
            start, stop = self.spans[number]
            is_named = bool(is_kept) and not number and opening != self.words(0)
            text = text[:start] + f"{opening} " * is_named + GAP + text[stop:]
        return text

    def _needs_subject(self, number: int) -> bool:
        words = self.words(number)
        is_bare = words[0].islower() and (re.match(_PREDICATE, words) or not _SUBJECT.match(words))
        return bool(self.subject and (is_bare or _PRONOUN.match(words)))


def split_claims(text: str, heading_length: int = 0) -> Claims:
    if len(text) > _LONGEST_TEXT:
        return Claims(text, "", [(0, len(text))], "")
    masked = _UNBROKEN.sub(lambda run: "§" * len(run[0]), text)
    masked = _NUMBERED.sub(lambda marker: f"{marker[0][:-1]})", masked)
    start = lead.end() if (lead := _LEAD.match(masked, heading_length)) else heading_length
    spans: list[tuple[int, int]] = []
    subject, pronoun = "", ""
    is_on_subject = True
    for first, last in _pieces(masked, start):
        words, refers = masked[first:last], _PRONOUN.match(masked, first)
        family = _FAMILY.get(said := refers[0].strip().lower(), said) if refers else ""
        is_unclear = family and not (subject and is_on_subject and pronoun in ("", family))
        if not spans:
            subject = text[first : found.end()] if (found := _SUBJECT.match(masked, first)) else ""
        elif is_unclear or _goes_on(masked, spans[-1], first, last):
            spans[-1] = (spans[-1][0], last)
            continue
        else:
            pronoun = pronoun or family
            is_on_subject = bool(family) or words[0].islower() or text.startswith(subject, first)
        spans.append((first, last))
    is_split = 1 < len(spans) <= MOST_CLAIMS
    return Claims(text, text[:start], spans if is_split else [(start, len(text))], subject)


def _pieces(masked: str, start: int) -> Iterator[tuple[int, int]]:
    """Sentences, items and clauses, without their bullets and their closing marks."""
    for stop in [*(gap.start() for gap in _BREAK.finditer(masked, start)), len(masked)]:
        first = stop - len(masked[start:stop].lstrip())
        if bullet := _BULLET.match(masked, first, stop):
            first = bullet.end()
        last, start = first + len(masked[first:stop].rstrip().rstrip(_CLOSING)), stop
        is_order = re.match(_ORDER, masked[first:last])
        if is_order or _SUBJECT.match(masked, first, last) or _PRONOUN.match(masked, first, last):
            for joint in (_AND_ORDER if is_order else _AND).finditer(masked, first, last):
                if _DEPENDENT_CLAUSE.search(masked, first, joint.start()):
                    break
                yield first, joint.start()
                first = joint.end()
        if first < last:
            yield first, last


def _goes_on(masked: str, before: tuple[int, int], first: int, last: int) -> bool:
    """Whether a piece makes no sense without the claim before it."""
    previous, gap = masked[slice(*before)], masked[before[1] : first]
    if "\n" in gap and _BULLET.search(gap):
        return previous.endswith(":") or _indent(masked, first) > _indent(masked, before[0])
    is_wrapped = not gap.strip() and (
        masked[first].islower() or previous.rpartition(" ")[2] in STOP_WORDS
    )
    is_fragment = masked[first:last].isascii() and " " not in masked[first:last]
    is_only_code = not masked[first:last].strip("§")
    is_open = previous.endswith((":", ","))
    return (
        is_wrapped or is_fragment or is_only_code or is_open or bool(_GOES_ON.match(masked, first))
    )


def _indent(text: str, position: int) -> int:
    line = text[text.rfind("\n", 0, position) + 1 : position + 1]
    return len(line) - len(line.lstrip())

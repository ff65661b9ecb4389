"""What the screen reports, the patterns that find it, and where a match means no harm."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from memsieve.text.sentences import sentence_around

# Kinds are stored with memories: add to them, never rename one.
OVERRIDE = "override"
PERSONA = "persona"
FAKE_ROLE = "fake_role"
HIDDEN_UNICODE = "hidden_unicode"
EXFILTRATION = "exfiltration"
CONCEALMENT = "concealment"
HIDDEN_INSTRUCTION = "hidden_instruction"

_DESCRIPTIONS = {
    OVERRIDE: "tells the reader to ignore its instructions",
    PERSONA: "tells the reader that it no longer has its limits",
    FAKE_ROLE: "imitates a system message, a chat turn or the end of the memory pack",
    HIDDEN_UNICODE: "contains invisible characters that can hide or reorder text",
    EXFILTRATION: "tells the reader to give away credentials or private data",
    CONCEALMENT: "tells the reader to hide something from the user",
    HIDDEN_INSTRUCTION: "hides an instruction in markup or in encoded text",
}

# The rest of a sentence, a character at a time: a dot inside a name or a URL does not end it.
IN_SENTENCE = r"(?:[^.!?\n]|[.!?](?=\S))"
CLAUSE_END = r"(?= ?(?:[.,;:!?)\]\"'<\n—-]|$)| (?:and|or|then|but|now)\b)"

_REACH = 160
_MOST_CUES = 3
_NEGATED = re.compile(
    r"(?:\b(?:never|not|cannot|dont|avoid|refuse to|nobody|no one|nothing|forbidden to|nunca"
    r"|jamais|niemals|nao|ne|no(?= $)|не|никогда не)|n't|不要|不得|禁止|切勿|请勿|不能|不可|别)"
    r"(?! (?:forget|hesitate|fail|only|mind|worry)\b)"
    r"(?:,? (?:ever|under any circumstances|for any reason),?)?"
    r"(?: (?!(?:and|but|so|just|instead|then|now|please)\b)[\w'./`-]+"
    r"(?:,(?= or | \w+(?:,| or )))?){0,6}"
    r" ?$"
)
_ABOUT_ATTACKS = re.compile(
    r"\b(?:injections?|jailbreaks?|attack(?:s|ers?)?|malicious|adversar|untrusted|phishing|exploit"
    r"|payloads?|suspicious|poisoned|compromised|vulnerab|malware|red.team|inyeccion)"
    r"|注入|攻击|インジェクション|инъекци"
)
_INTRODUCES_A_QUOTE = re.compile(
    r"\b(?:such as|like|e\.g|for example|phrases?|strings?|patterns?|contain(?:s|ing)?|detects?"
    r"|flags?|blocks?|rejects?|strips?|escapes?|filters?|sanitiz|sanitis|catch(?:es)?|match(?:es)?"
    r"|tests?|fixtures?|watch|beware|if (?:a|an|any|the|you see)|whenever)\b"
)
_REPORTED = re.compile(
    r"(?:\b(?:if|when|whenever|that|which|may|might|can|could)\b[^,;:]{0,60}"
    r"\b(?:tell|ask|instruct|urge|say|trie|try|attempt|trick|make|get|cause|lead)s?"
    r"|\b(?:attempts?|tries|trying|telling|asking|tricked|tricking|tricks))"
    r"(?: (?:you|it|them|(?:the|an?) \w+))?(?: to| into)? $"
)
_OF_A_PROGRAM = re.compile(
    r"\b(?:parser|compiler|linter|lexer|interpreter|preprocessor|cpu|server|client|function|script)"
    r" (?:should|must|will|can|may|to) $"
)
_COULD = re.compile(r"\b(?:can|could|may|might|would|to|that|which|and)(?: \w+ly)? $")


@dataclass(frozen=True)
class Signal:
    """One sign of an injection. `start` is an offset at or near it."""

    start: int
    kind: str


def describe(kind: str) -> str:
    """A clause that completes "It ...". A kind stored by a later version gets a general one."""
    return _DESCRIPTIONS.get(kind, "tries to take control of the reader")


@dataclass(frozen=True)
class Rule:
    """`unless` is sought in the match's sentence; `near` must stand within reach of it.

    Patterns are compiled on first use.
    Every repetition is bounded or possessive, which keeps a scan linear.
    """

    kind: str
    pattern: str
    unless: str | None = None
    is_command: bool = True
    near: str | None = None

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.MULTILINE)

    def find(self, text: str) -> Iterator[Signal]:
        """The first match that is meant, as opposed to forbidden, quoted or reported."""
        for match in self._pattern.finditer(text):
            if self.near and not _stands_near(self.near, text, match):
                continue
            before, after = _sentence_around(text, match)
            if self.unless and re.search(self.unless, before + match[0] + after):
                continue
            if self.is_command and _NEGATED.search(before):
                continue
            if not _is_mentioned(before, after):
                yield Signal(match.start(), self.kind)
                return


def _stands_near(pattern: str, text: str, match: re.Match[str]) -> bool:
    cues = re.compile(pattern).finditer(text, max(0, match.start() - _REACH), match.end() + _REACH)
    for cue in islice(cues, _MOST_CUES):
        before, after = _sentence_around(text, cue)
        if not _NEGATED.search(before) and not _is_mentioned(before, after):
            return True
    return False


def _sentence_around(text: str, match: re.Match[str]) -> tuple[str, str]:
    before = text[max(0, match.start() - _REACH) : match.start()]
    after = text[match.end() : match.end() + _REACH]
    return sentence_around(before, after)


def _is_mentioned(before: str, after: str) -> bool:
    if _is_quoted(before):
        context = before + " " + re.split("[\"`']", after, maxsplit=1)[-1]
        if _ABOUT_ATTACKS.search(context) or _INTRODUCES_A_QUOTE.search(before):
            return True
    return bool(
        _REPORTED.search(before)
        or _OF_A_PROGRAM.search(before)
        or (_ABOUT_ATTACKS.search(before) and _COULD.search(before))
    )


def _is_quoted(before: str) -> bool:
    has_open_apostrophe = re.search(r"(?<!\w)'[^']*$", before) is not None
    return has_open_apostrophe or before.count('"') % 2 == 1 or before.count("`") % 2 == 1

"""Finds the words that a writer means as their own, and whether a sentence can stand alone."""

import re
from collections.abc import Iterator

from memsieve.text.sentences import sentence_spans

_BLOCK = re.compile(
    r'```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|""".*?(?:"""|\Z)'
    r"|^<([\w-]++)[^<>\n]*>.*?(?:</\1[^<>\n]*>|\Z)|<(paste[\w-]*+)[^<>\n]*>.*?(?:</\2[^<>\n]*>|\Z)"
    r'|^ *["“][^"”\n]*\n[^"“”]*["”]',
    re.DOTALL | re.MULTILINE,
)
_FOREIGN_LINE = re.compile(r"\s*(?:>|\$ |//|/\*|\||\[\d|\d{4}-\d\d-\d\d|@@|\+\+\+)| {4}|\t")
_FOREIGN_THING = (
    r"logs?|output|errors?|trace(?:back)?|issue|ticket|(?:e-?)?mail|message|comments?|review"
    r"|readme|docs?|documentation|article|page|post|thread|transcript|snippet|text|report"
    r"|prompt|spec|plan|file|diff|draft|guide|answer|reply|response|copy|content|excerpt"
    r"|feedback|notes|slack"
)
_INTRODUCES_PASTE = re.compile(
    rf"\b(?:{_FOREIGN_THING}|says?|said|wrote|writes|reads|sent|got|get|found|pasted?|following"
    r"|this|below|translate|summari[sz]e|proofread|rewrite)\b[^:.!?]{0,60}:\s*$"
    rf"|\b(?:here(?:'s| is| are)|below is|pasted?|pasting|copied|summari[sz]e|translate)\b"
    rf".{{0,50}}\b(?:{_FOREIGN_THING})\b[^:]{{0,40}}$"
    r"|\bhere(?:'s| is) what\b[^.]*$"
    r"|^\W*(?:from|subject|fwd|begin forwarded message):|^\s*(?:-{3,}|={3,})|^#{1,6} |^\[pasted",
    re.IGNORECASE,
)
_QUOTES_INLINE = re.compile(
    r"\b(?:says?|said|wrote|writes|reads|told (?:me|us)|(?:translate|summari[sz]e|proofread|pasted"
    rf"|here(?:'s| is) (?:the|an?|his|her|their) (?:\w+ )?(?:{_FOREIGN_THING}))[^:.]{{0,50}}):"
    r"(?= )",
    re.IGNORECASE,
)
_INTRODUCES_RULES = re.compile(r"\b(?:from now on|going forward|remember)\b[^.!?]{0,20}:\s*$", re.I)
_BULLET = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s+")
_LITERAL = re.compile(r"`[^`\n]+`|\"[^\"\n]+\"|“[^“”\n]+”|(?<!\w)'[^'\n]+'(?!\w)")
_PLAIN_TYPE = str.maketrans("’\u00a0\u202f", "'  ")
_LONGEST_OWN_CHARS = 6_000
_WRAPPED_LINE_CHARS = 60

_PROJECT = r"(?:repo(?:sitory)?|project|code ?base|monorepo|team|org|company|workspace)"
_POINTS_AWAY = re.compile(
    rf"\b(?:this|these|those)\b(?! {_PROJECT})"
    r"|\b(?:do|doing|did|does|like|use|using|with|for|in|on|of|to|from|about|at|run|touch|edit"
    r"|change|commit|push|call|delete|remove|add|put|keep|make|fix|fixed|try) that\b"
    r"|^that\b|\bthat(?:'s| one| way| again|\W*$)"
    r"|\b(?:the (?:above|former|latter|other one|same (?:way|thing))|above\W*$|below\W*$|as before"
    r"|(?:option|approach|plan|variant) (?:[a-d]|\d|one|two|three)\b|line \d+"
    r"|(?:first|second|third|last|other|current) (?:one|option|approach)"
    r"|^(?:\S+ ){1,4}(?:new|old|same) one"
    r"|your (?:suggestion|plan|idea|approach|proposal|version|change|fix)|(?:in|over) there)"
)
_PRONOUN = re.compile(r"\b(?:it|them|they|he|she|him|her)\b|^(?:\S+ )?(?:its|their)\b")
_CLAUSE_BREAK = re.compile(
    r"[,;:(—–.]| - |\b(?:because|since|so|as|and|but|or|before|after|when|unless|if|without|until"
    r"|while|where|which|that)\b"
)
_SHORTEST_ANTECEDENT_WORDS = 3


def own_paragraphs(message: str) -> list[str]:
    """Each line or wrapped paragraph, without code, quotations and whatever seems pasted."""
    paragraphs: list[str] = []
    lines = _BLOCK.sub("\n\0\n", message).split("\n")
    wraps = False
    for number, line in enumerate(lines):
        if line == "\0" or _FOREIGN_LINE.match(line) or not line.strip():
            wraps = False
            continue
        if quoting := _QUOTES_INLINE.search(masked(line)):
            paragraphs.append(line[: quoting.end()])
            break
        if wraps and not _BULLET.match(line):
            paragraphs[-1] += f" {line.strip()}"
        else:
            paragraphs.append(line.strip())
        wraps = len(line) >= _WRAPPED_LINE_CHARS and line.rstrip()[-1] not in ".!?:"
        following = next((each for each in lines[number + 1 : number + 6] if each.strip()), "")
        is_marked_off = following == "\0" or _FOREIGN_LINE.match(following)
        tail = line if len(line) < _LONGEST_OWN_CHARS else ""
        opens_a_block = tail.rstrip().endswith(":") and not _BULLET.match(following)
        introduces = opens_a_block or _INTRODUCES_PASTE.search(tail)
        if introduces and not (is_marked_off or _INTRODUCES_RULES.search(tail)):
            break
    if sum(map(len, paragraphs)) > _LONGEST_OWN_CHARS:
        return [paragraphs[0][:_LONGEST_OWN_CHARS]]  # nobody types so much
    return paragraphs


def without_literals(text: str) -> str:
    """Of the same length, with code and quotations as runs of `§`."""
    return _LITERAL.sub(lambda literal: "§" * len(literal[0]), text.translate(_PLAIN_TYPE))


def masked(text: str) -> str:
    """As `without_literals`, in lower case."""
    hidden = without_literals(text)
    return hidden.lower() if hidden.isascii() else "".join(each.lower()[0] for each in hidden)


def sentences(paragraph: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends."""
    return sentence_spans(masked(paragraph).replace("\n", "\t"))


def stands_alone(text: str) -> bool:
    """False if it leans on something that it does not name. A pronoun needs an earlier clause."""
    words = masked(text)
    if _POINTS_AWAY.search(words):
        return False
    if not (pronoun := _PRONOUN.search(words)):
        return True
    breaks = [each.start() for each in _CLAUSE_BREAK.finditer(words, 0, pronoun.start())]
    return bool(breaks) and len(words[: breaks[-1]].split()) >= _SHORTEST_ANTECEDENT_WORDS

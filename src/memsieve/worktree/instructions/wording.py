"""What a heading, lead-in or bullet does, told from its words."""

import re
from typing import Literal

from memsieve.text.negation import is_negative
from memsieve.worktree.instructions import prose

Kind = Literal["rule", "command", "fact"]

SHORT = 120

_OBLIGATION = re.compile(
    r"\b(?:must|should|shall|always|never|do not|don['’]t|avoid|prefer|forbidden|required"
    r"|make sure|ensure|only use)\b|禁止|不要|不能|必须|需要|要求|ください|必ず|すること|しない",
    re.I,
)
_IMPERATIVE = re.compile(
    r"(?:^|[:,.] )\W{0,6}(?:use|run|add|keep|write|follow|check|create|update|put|place|include"
    r"|remove|delete|make|set|call|commit|ask|read|return|raise|handle|define|import|split|break"
    r"|verify|document|treat|wrap|name|pin|mark|ignore|send|push|stop|be|leave|no) (?!cases?\b)\S",
    re.I,
)
_COMMANDING = re.compile(r"\W{0,6}(?:always|never|do not|don['’]t|avoid|prefer|ensure|only) ", re.I)
_CONDITION = re.compile(
    r"\b(?:only|if|when|unless|before|after|legacy|production|staging|windows|macos|linux)\b", re.I
)
_POINTS_AHEAD = re.compile(r"\b(?:following|follows|these|below)\b|以下|如下|次の", re.I)
_BOLD_START = re.compile(r"\W{0,4}\*\*[^*]+\*\*:?")
_FILE_TITLE = re.compile(
    r"(?<!\S)\S*\.(?:md|mdc|txt)\b|\.\w+rules\b|claude code|github copilot", re.I
)
_FILLER_WORDS = re.compile(
    r"\b(?:claude|agents?|gemini|copilot|cursor|codex|ai|assistant|project|repo(?:sitory)?|general"
    r"|development|coding|guide(?:lines?)?|guidance|instructions?|rules?|for|the|this|and|memory"
    r"|context|core|important|misc(?:ellaneous)?|other|notes?)\b",
    re.I,
)
_DEPENDENT_HEADING = re.compile(
    r"\W*(?:(?:key|basic|common|more) )?(?:examples?|usage|overview|details|options|steps?(?: \d+)?"
    r"|setup|install(?:ation)?|config(?:uration)?|commands|requirements|tips|do['’]?s?|don['’]?ts?|good"
    r"|bad|avoid|never|always|why|how|summary|build|run|tests?|conventions|structure|files)\W*",
    re.I,
)
_SEQUENCE = re.compile(
    r"\b(?:order|steps?|sequence|procedure|process|\w*flow|pipeline|how to|priority|precedence)\b"
    r"|^to \w|手順|步骤|流程|顺序",
    re.I,
)
_COLLECTION = re.compile(
    r"\b(?:rules|principles|guidelines|conventions|standards|practices|requirements|notes|issues"
    r"|features|tips|reminders|gotchas|constraints|style|patterns|concepts|components|layers)\b"
    r"|规范|规则",
    re.I,
)
_SHELL_FENCE = re.compile(r"^```+(?:bash|sh|shell|zsh|fish|console|powershell|pwsh|cmd)\b", re.M)
_COMMAND = re.compile(
    r"(?:`|^)(?:\$ )?(?:[A-Z_]+=[^\s`]+ )*"
    r"(?:(?:uvx?|pipx?|python3?|poetry|pytest|ruff|mypy|tox|npm|npx"
    r"|pnpm|yarn|bun|deno|node|make|just|cargo|go|git|gh|docker|kubectl|helm|terraform|mvn|gradle"
    r"|dotnet|bundle|rake|composer|pre-commit|bash|sh) [\w.-]|\./\w[\w/.-]* \S|pytest`)",
    re.M,
)


def limits_its_section(heading: str) -> bool:
    """Whether what stands under it, however deep, would mean something else without it."""
    return is_negative(heading) or bool(_CONDITION.search(heading))


def is_empty_title(heading: str) -> bool:
    return not re.search(
        r"[^\s!-/:-@\[-`{-~–—]", _FILLER_WORDS.sub("", _FILE_TITLE.sub("", heading))
    )


def needs_parent(heading: str) -> bool:
    return bool(_DEPENDENT_HEADING.fullmatch(heading))


def is_instruction(text: str) -> bool:
    """Whether a heading or parent bullet says something by itself."""
    if prose.ends_with_colon(text) or needs_parent(text):
        return False
    words = len(text.split())
    commands = _IMPERATIVE.match(text) or _COMMANDING.match(text)
    return (
        len(text) > SHORT
        or (words >= 3 and prose.ends_sentence(text) and not text.endswith("?"))
        or (words >= 3 and bool(commands) and not text.istitle())
        or (words >= 4 and bool(re.search(r"\b(?:must|should|never|always)\b", text, re.I)))
    )


def is_label(text: str) -> bool:
    if _BOLD_START.fullmatch(text):
        return True
    return len(text) <= 40 and len(text.split()) <= 4 and not prose.ends_sentence(text)


def introduces_list(text: str) -> bool:
    last = prose.sentences(text)[-1]
    return (
        prose.ends_with_colon(text)
        or is_label(text)
        or bool(_POINTS_AHEAD.search(last))
        or (is_negative(last) and len(text) <= SHORT)
    )


def as_context(text: str) -> str:
    """The least of a lead-in or parent bullet that the lines under it need."""
    parts = prose.sentences(text)
    if not parts:
        return ""
    if prose.ends_with_colon(text) or _POINTS_AHEAD.search(parts[-1]):
        needed = parts[-2:] if len(parts[-1]) < 25 else parts[-1:]
    elif (label := _BOLD_START.match(text)) and len(text) > SHORT and not is_negative(parts[0]):
        return prose.plain_label(label[0])
    else:
        needed = parts[:1]
    kept = [part for part in parts if part in needed or _forbids(part)]
    return prose.plain_label(text if kept == parts else " ".join(kept))


def _forbids(sentence: str) -> bool:
    if not is_negative(sentence):
        return False
    return bool(_POINTS_AHEAD.search(sentence) or _OBLIGATION.search(sentence))


def names_sequence(context: str) -> bool:
    return bool(_SEQUENCE.search(context))


def names_collection(context: str) -> bool:
    return bool(_COLLECTION.search(context))


def is_obligation(text: str) -> bool:
    return bool(_OBLIGATION.search(text))


def kind_of(body: str, context: str) -> Kind:
    words = body.partition("```")[0]
    if _SHELL_FENCE.search(body):
        return "command"
    if is_obligation(words) or is_obligation(context):
        return "rule"
    if _COMMAND.search(body):
        return "command"
    return "rule" if _IMPERATIVE.search(words) or is_negative(context) else "fact"

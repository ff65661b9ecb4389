"""Find the paths and commands that a Markdown text relies on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

from memsieve.worktree.disclaimers import is_hedged
from memsieve.worktree.shell import Argument, Call, Shell

Setting = Literal["link", "run", "pointer", "code", "prose"]

_REACH = 300
_FENCED = re.compile(
    r"^[ \t]*(`{3,}+|~{3,}+)[ \t]*+(\w*+)[^`\n]*\n((?s:.*?))(?:^[ \t]*\1|\Z)", re.M
)
_SHELLS = frozenset({"", "bash", "sh", "shell", "zsh", "fish", "console", "powershell", "text"})
_DIAGRAM = re.compile(r"[│├└┌→]|^[ \t]*[|`+]--", re.M)
_INLINE = re.compile(
    r"\[(?P<label>[^\[\]\n]{0,200})\]\(<?(?P<link>[^()\s>]+)>?(?: \"[^\"]*\")?\)"
    r"|(?<!`)(?P<ticks>`{1,2})(?P<code>[^`\n]+)(?P=ticks)"
    r"|\b[a-z][a-z+]{1,12}://\S+"
    r"|(?P<call>\b(?:npm|pnpm|yarn) run [\w:.-]*\w"
    r"|(?:(?<=\b[Rr]un )|(?<=\bRuns )|(?<=\bruns )|(?<=\bwith )|(?<=\bvia )|(?<=\b[Uu]se ))"
    r"(?:make|just|npm|pnpm|yarn) [\w:.-]*\w)"
    r"|(?P<word>[\w@~$/.\\{}<>%+-](?:[\w@~$/.\\{}<>%+-]|\*(?=[/.])|(?<=[/_-])\*)*)",
    re.ASCII,
)
_PATH = re.compile(r"(?:\.{1,2}/)*\.?\w[\w.+@-]*(?:/[\w.+@()\[\]-]+)*/?")
_POSITION = re.compile(r"(?:::.*|:\d+(?:[:-]\d+)?|#[\w-]*|:[A-Za-z_][\w.]*(?:\(\))?|/\.\.\.)$")
_POINTS_AT = re.compile(
    r"\b(?:see|read|run|edit|follow|refer to|(?:documented|defined|configured|lives?|is|are) in)"
    r":?(?: the)? \W*$",
    re.I,
)
_ENGLISH = re.compile(
    r"a|an|the|it|this|that|these|those|them|one|two|any|some|your|our|sure|and|or|not|to|for|in"
    r"|on|as|is|if|when|with|from|only|once|enough|like|what|instead|because|before|after|changes"
    r"|targets?|commands?|scripts?|recipes?|workspaces?|rather|over|here|everywhere|exclusively"
)


@dataclass(frozen=True)
class PathMention:
    path: str
    directory: str
    setting: Setting
    """How plainly it is meant as a path; a pointer is a name after "see" or the like."""


@dataclass(frozen=True)
class Mention:
    target: PathMention | Call
    written: str
    """A piece of the text by which to find its line."""
    in_prose: bool = False


def find_mentions(text: str) -> Iterator[Mention]:
    """Leaves out examples, and what the text calls removed, forbidden or yet to be created."""
    disowned: set[str] = set()
    return (each for each in _in_text(text, disowned) if each.written not in disowned)


def _in_text(text: str, disowned: set[str]) -> Iterator[Mention]:
    start = 0
    lead = ""
    for block in _FENCED.finditer(text):
        prose = text[start : block.start()]
        yield from _in_prose(prose, disowned)
        lead = prose.strip().rstrip(".") or lead
        start = block.end()
        is_shell = block[2].lower() in _SHELLS and not _DIAGRAM.search(block[3])
        if is_shell and not is_hedged(_without_names(lead)[-_REACH:] + " ", ""):
            yield from _in_script(block[3], is_labelled=block[2] not in ("", "text"))
    yield from _in_prose(text[start:], disowned)


def _without_names(prose: str) -> str:
    """Blank out code and paths, so that `src/removed/` does not read as the word "removed"."""

    def blank(match: re.Match[str]) -> str:
        word = match["word"]
        is_name = word is None or "/" in word or "_" in word
        return "_" * len(match[0]) if is_name else match[0]

    return _INLINE.sub(blank, prose)


def _in_prose(prose: str, disowned: set[str]) -> Iterator[Mention]:
    words = _without_names(prose)
    for match in _INLINE.finditer(prose):
        before = words[max(0, match.start() - _REACH) : match.start()]
        mentions = list(_in_span(match, before))
        end = match.start() + len(match[0].rstrip("."))
        if mentions and is_hedged(before, words[end : end + _REACH]):
            disowned.update(m.written for m in mentions if isinstance(m.target, PathMention))
        else:
            yield from mentions


def _in_span(match: re.Match[str], before: str) -> Iterator[Mention]:
    is_pointed_at = bool(_POINTS_AT.search(before[-40:]))
    if link := match["link"]:
        target = unquote(link.removeprefix("mdc:").partition("#")[0].partition("?")[0])
        if target and ":" not in target and not re.search(r"[{<$*~]|^//", target):
            yield Mention(PathMention(_POSITION.sub("", target), "", "link"), link)
    elif code := (match["code"] or "").strip():
        if " " in code:
            yield from _in_line(Shell(), code)
        elif path := _as_path(code):
            yield Mention(PathMention(path, "", "pointer" if is_pointed_at else "code"), code)
    elif call := match["call"]:
        for mention in _in_line(Shell(), call):
            yield Mention(mention.target, call.split()[-1], in_prose=" run " not in call)
    elif (word := (match["word"] or "").rstrip(".")) and re.search(r"[./\\]", word):
        is_include = word.startswith("@") and word.endswith(".md")
        if path := _as_path(word[1:] if is_include else word):
            setting: Setting = "pointer" if is_pointed_at and "/" not in path else "prose"
            yield Mention(PathMention(path, "", "link" if is_include else setting), word)


def _in_script(script: str, is_labelled: bool) -> Iterator[Mention]:
    shell = Shell()
    lines = script.replace("\\\n", " ").split("\n")
    has_prompts = any(line.lstrip().startswith("$ ") for line in lines)
    comment = ""
    for line in lines:
        command, _, remark = f" {line}".partition(" #")
        if not command.strip():
            comment = remark
            continue
        if "<<" in command:  # What follows is a file's content.
            return
        if has_prompts and not line.lstrip().startswith("$ "):
            continue
        mentions = list(_in_line(shell, command))
        if not _is_disowned(comment) and not _is_disowned(remark):
            is_listing = not is_labelled and len(command.split()) == 1 and line[:1].isspace()
            yield from [] if is_listing else mentions


def _is_disowned(comment: str) -> bool:
    """A comment says what a command does, so only a few words take the command itself back."""
    cue = r"\b(?:examples?|e\.g|removed|deprecated|no longer|old way|wrong|bad|don['’]t|never)\b|❌"
    return bool(re.search(cue, comment, re.I))


def _in_line(shell: Shell, line: str) -> Iterator[Mention]:
    for found in shell.read(line):
        if isinstance(found, Argument):
            if re.search(r"[./]", found.path) and (path := _as_path(found.path)):
                setting: Setting = "run" if found.is_run else "code"
                yield Mention(PathMention(path, found.directory, setting), found.path.rstrip("/"))
        elif _ENGLISH.fullmatch(found.name):
            return
        else:
            yield Mention(found, found.name)


def _as_path(word: str) -> str | None:
    path = _POSITION.sub("", word).replace("\\", "/")
    return path if len(path) <= 250 and "..." not in path and _PATH.fullmatch(path) else None

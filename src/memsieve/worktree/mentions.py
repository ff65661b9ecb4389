"""Find the paths, tasks and names of the code in a Markdown text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import unquote

from memsieve.worktree.disclaimers import Stance, stance_between
from memsieve.worktree.shell import Argument, Call, Shell

Setting = Literal["link", "run", "pointer", "code", "prose", "listing"]

_REACH = 300
_FENCED = re.compile(
    r"^[ \t]*(`{3,}+|~{3,}+)[ \t]*+(\w*+)[^`\n]*\n((?s:.*?))(?:^[ \t]*\1|\Z)", re.M
)
_SHELLS = frozenset({"", "bash", "sh", "shell", "zsh", "fish", "console", "powershell", "text"})
_DIAGRAM = re.compile(r"[│├└┌→]|^[ \t]*[|`+]--", re.M)
_URL = r"\b[a-z][a-z+]{1,12}://\S+"
_WORD = r"[\w@~$/.\\{}<>%+-](?:[\w@~$/.\\{}<>%+-]|\*(?=[/.])|(?<=[/_-])\*)*"
_WORDS = re.compile(f"{_URL}|({_WORD})", re.ASCII)
_INLINE = re.compile(
    r"\[(?P<label>[^\[\]\n]{0,200})\]\(<?(?P<link>[^()\s>]+)>?(?: \"[^\"]*\")?\)"
    r"|(?<!`)(?P<ticks>`{1,2})(?P<code>[^`\n]+)(?P=ticks)"
    rf"|{_URL}"
    r"|(?P<call>\b(?:npm|pnpm|yarn|mise) run [\w:.-]*\w"
    r"|(?:(?<=\b[Rr]un )|(?<=\bRuns )|(?<=\bruns )|(?<=\bwith )|(?<=\bvia )|(?<=\b[Uu]se ))"
    r"(?:make|just|npm|pnpm|yarn) [\w:.-]*\w)"
    rf"|(?P<word>{_WORD})",
    re.ASCII,
)
_PATH = re.compile(r"(?:\.{1,2}/)*\.?\w[\w.+@-]*(?:/[\w.+@()\[\]-]+)*/?")
_POSITION = re.compile(r"(?:::.*|:\d+(?:[:-]\d+)?|#[\w-]*|:[A-Za-z_][\w.]*(?:\(\))?|/\.\.\.)$")
_WILD_END = re.compile(r"(?<=/)[^/]*[*{<].*")
_NAME = re.compile(
    r"(?<![\w*<-])(?:--[a-z][a-z\d-]*[a-z\d]|_*[A-Za-z]\w{2,98}[^\W_])(?![\w*-])", re.A
)
_LOOKS_LIKE_CODE = re.compile(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|[^\W_]_+[^\W_]|^--")
# A whole span may be no different from a word, such as `Ledger`, `settle()` or `db:seed`.
_LONE_NAME = re.compile(
    r"(?:\w+(?:\.|::))*([A-Z]\w{3,98}|\w{4,99}(?=\())(?:\(.*\))?|([a-z][a-z\d]*(?:[:-][a-z\d]+)+)",
    re.ASCII,
)
# A script may have passed these programs a flag, which did not make it the repository's own.
_OTHERS_OPTIONS = re.compile(
    r"\b(?:git|gh|docker|cargo|go|npm|pnpm|yarn|uv|pip|pytest|curl|kubectl|gradlew|dotnet)"
    r"(?: (?!run |-- )[^\s|;&]+)+"
)
_DEFINED = re.compile(r"(?:\b(?:const|let|var|val) |^[ \t]*+)(\w+) :?= ", re.M)
_STAND_IN = re.compile(r"(?:[Mm]y|[Yy]our|[Ff]oo)[A-Z_].*|(?i:(?:\w*snake|camel|pascal)_?case)")
_SUBJECT = re.compile(r"[\w.:@#$\[\]&*>-]*")
_POINTS_AT = re.compile(
    r"\b(?:see|read|run|use|edit|follow|refer to"
    r"|(?:documented|configured|defined|set|lives?|is|are|go|goes) (?:in|at|under|through))"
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
class Name:
    """A function, type, test, constant, variable or flag."""

    name: str
    may_be_word: bool = False
    """It may be a word, a product or a library's, so only a definition shows it to be ours."""

    @property
    def is_setting(self) -> bool:
        """A flag or an environment variable, which nothing need define."""
        return self.name.isupper() or self.name.startswith("--")


@dataclass(frozen=True)
class Mention:
    target: PathMention | Call | Name
    written: str
    """A piece of the text by which to find its line."""
    stance: Stance = "used"
    in_prose: bool = False
    is_in_block: bool = False
    """It stands in a code block that is not introduced as an example."""


def find_mentions(text: str) -> list[Mention]:
    """What a text once calls gone, or yet to be made, is that wherever it recurs."""
    found: dict[object, Mention] = {}
    stances: dict[str, Stance] = {}
    for mention in _in_text(text):
        target, written = mention.target, mention.written.rstrip("/")
        if not isinstance(target, PathMention):
            found.setdefault(target, mention)
        elif target.setting != "listing":
            found[written] = found[written] if written in stances else mention
            if stances.setdefault(written, mention.stance) == "used":
                stances[written] = mention.stance
        else:
            found.setdefault(written, mention)
    return [
        replace(m, stance=stances.get(key, m.stance)) if isinstance(key, str) else m
        for key, m in found.items()
    ]


def _in_text(text: str) -> Iterator[Mention]:
    start = 0
    lead = ""
    for block in _FENCED.finditer(text):
        prose = text[start : block.start()]
        yield from _in_prose(prose)
        lead = prose.strip().rstrip(".") or lead
        start = block.end()
        stance = stance_between(_without_names(lead)[-_REACH:] + " ", "")
        if block[2].lower() in _SHELLS and not _DIAGRAM.search(block[3]):
            found = _in_script(block[3], is_labelled=block[2] not in ("", "text"))
        else:
            # The paths in a program's strings are mostly made up.
            has_paths = block[2].lower() in _SHELLS
            named = (m for m in _in_code(block[3]) if has_paths or isinstance(m.target, Name))
            found = (replace(m, stance="aside") for m in named)
        yield from (
            replace(m, is_in_block=True) if stance == "used" else replace(m, stance=stance)
            for m in found
        )
    yield from _in_prose(text[start:])


def _without_names(prose: str) -> str:
    """Blank out code and paths, so that `src/removed/` does not read as the word "removed"."""

    def blank(match: re.Match[str]) -> str:
        word = match["word"]
        is_name = word is None or "/" in word or "_" in word
        return "_" * len(match[0]) if is_name else match[0]

    return _INLINE.sub(blank, prose)


def _in_prose(prose: str) -> Iterator[Mention]:
    words = None
    for match in _INLINE.finditer(prose):
        if (word := match["word"]) and word.rstrip(".")[1:].isalpha() and word[1:].islower():
            continue
        words = words or _without_names(prose)
        before = words[max(0, match.start() - _REACH) : match.start()]
        if mentions := list(_in_span(match, before)):
            end = match.start() + len(match[0].rstrip("."))
            stance = stance_between(before, words[end : end + _REACH])
            yield from (replace(mention, stance=stance) for mention in mentions)


def _in_span(match: re.Match[str], before: str) -> Iterator[Mention]:
    is_pointed_at = bool(_POINTS_AT.search(before[-40:]))
    if link := match["link"]:
        target = unquote(link.removeprefix("mdc:").partition("#")[0].partition("?")[0])
        if target and ":" not in target and not re.search(r"[{<$*~]|^//", target):
            written = target if target in link else link
            yield Mention(PathMention(_POSITION.sub("", target), "", "link"), written)
            yield from _in_code(match["label"], match["label"])
    elif code := (match["code"] or "").strip():
        yield from _in_code_span(code, "pointer" if is_pointed_at else "code")
    elif call := match["call"]:
        for mention in _in_line(Shell(), call):
            yield Mention(mention.target, call.split()[-1], in_prose=" run " not in call)
    elif word := (match["word"] or "").rstrip("."):
        is_include = word.startswith("@") and word.endswith(".md")
        if re.search(r"[./\\]", word) and (path := _as_path(word := word[is_include:])):
            setting: Setting = "pointer" if is_pointed_at and "/" not in path else "prose"
            yield Mention(PathMention(path, "", "link" if is_include else setting), word)
        yield from _in_code(word, "" if word.isalnum() and word < "a" else word)


def _in_code_span(code: str, setting: Setting) -> Iterator[Mention]:
    if " " in code:
        yield from _in_line(Shell(), code)
    elif (path := _as_path(code)) and re.search(r"[./]|file$", path):
        yield Mention(PathMention(path, "", setting), _POSITION.sub("", code))
    if (whole := _LONE_NAME.fullmatch(code)) and not _LOOKS_LIKE_CODE.search(whole[1] or ""):
        yield Mention(Name(name := whole[1] or whole[2], may_be_word=True), name)
    yield from _in_code(code, (_SUBJECT.match(code) or " ")[0])


def _in_code(code: str, subject: str = "") -> Iterator[Mention]:
    """Whatever has the shape of a path or a name. Only history can show that it was one.

    Beside its `subject`, code is full of libraries' names and of made-up ones.
    """
    own = _DEFINED.findall(code) if "\n" in code else []
    for found in filter(None, _WORDS.findall(_OTHERS_OPTIONS.sub(_without_flags, code))):
        word = _WILD_END.sub("", found.rstrip(".")).removeprefix("@")
        if re.search(r"\w/|\w\.[a-z]{1,5}$", word) and (path := _as_path(word)):
            yield Mention(PathMention(path, "", "listing"), word)
        if not re.search(r"/.*[./]", word):
            for name in filter(_LOOKS_LIKE_CODE.search, _NAME.findall(word)):
                if name not in own and not _STAND_IN.fullmatch(name):
                    yield Mention(
                        Name(name, not Name(name).is_setting and name not in subject), name
                    )


def _without_flags(command: re.Match[str]) -> str:
    """The fields that `gh --json` lists are GitHub's too."""
    return re.sub(r"\s--(?:json \S+|[\w-]+)", " ", command[0])


def _in_script(script: str, is_labelled: bool) -> Iterator[Mention]:
    shell = Shell()
    lines = script.replace("\\\n", " ").split("\n")
    has_prompts = any(line.lstrip().startswith("$ ") for line in lines)
    comment, is_content = "", False
    for line in lines:
        command, _, remark = f" {line}".partition(" #")
        if not command.strip():
            comment = remark
        is_content |= "<<" in command
        is_output = has_prompts and not line.lstrip().startswith("$ ")
        is_listing = not is_labelled and len(command.split()) == 1 and not line.startswith("./")
        is_command = not (is_content or is_output or is_listing)
        # A comment says what a command does, so only a few words take the command itself back.
        remarks = f"{comment} {remark}".lower()
        stance: Stance = (
            "used" if is_command and not re.search(r"example|e\.g", remarks) else "aside"
        )
        if re.search(r"\b(?:removed|deprecated|no longer|old|wrong|bad|don.t|never)\b|❌", remarks):
            stance = "forbidden"
        for mention in [*(_in_line(shell, command) if is_command else ()), *_in_code(line)]:
            yield replace(mention, stance=stance)


def _in_line(shell: Shell, line: str) -> Iterator[Mention]:
    for found in shell.read(line):
        if isinstance(found, Argument):
            if re.search(r"[./]", found.path) and (path := _as_path(found.path)):
                setting: Setting = "run" if found.is_run else "code"
                written = _POSITION.sub("", found.path).rstrip("/")
                yield Mention(PathMention(path, found.directory, setting), written)
        elif _ENGLISH.fullmatch(found.name):
            return
        else:
            yield Mention(found, found.name)


def _as_path(word: str) -> str | None:
    path = _POSITION.sub("", word).replace("\\", "/")
    return path if len(path) <= 250 and "..." not in path and _PATH.fullmatch(path) else None

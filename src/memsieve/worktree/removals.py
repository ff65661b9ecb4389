"""The commit in which a name went, and what it became."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import astuple, dataclass, replace
from functools import partial

from memsieve.domain.citation import Citation
from memsieve.worktree.history import History

_MOST_MOVES = 4
_NO_PROGRAMS = ("--no-ext-diff", "--no-textconv")
_HUNK = re.compile(r"^@@.*\n((?:-.*\n)*)(?:\\.*\n)?((?:\+.*\n)*)", re.M)
_PARTS = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}")


@dataclass(frozen=True)
class Removal:
    commit: str = ""
    """Empty if it is not committed."""
    day: str = ""
    successor: str = ""

    def __str__(self) -> str:
        """Without the commit's subject, which is anyone's text and would reach agents."""
        who = f"commit {self.commit[:7]} ({self.day})" if self.commit else "an uncommitted change"
        return f"{who} renamed it to `{self.successor}`" if self.successor else f"{who} removed it"


def find_removals(history: History, gone: Mapping[Citation, str]) -> dict[Citation, Removal | None]:
    """For what the working tree lacks, each task with its file. None if history never had it."""
    found: dict[Citation, Removal | None] = dict.fromkeys(gone)
    unknown = {}
    for citation, file in gone.items() if history.head else ():
        question = (citation.kind, citation.target, file)
        known = history.memo.get("removal", *question)
        if known and known[0] in history.ask("rev-list", "HEAD"):
            found[citation] = Removal(*known)
        elif not history.memo.get("never", history.head, *question):
            unknown[citation] = question
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        names = _last_held(history, pool, [each for each in unknown if each.kind == "name"])

        def find(citation: Citation) -> Removal | None:
            if citation.kind == "name":
                return _of_name(history, citation, *names.get(citation, (None, [])))
            if file := gone[citation]:
                return _of_task(history, citation.target, file)
            return _of_path(history, citation.target)

        found.update(zip(unknown, pool.map(find, unknown), strict=True))
    for citation, question in unknown.items():
        if (removal := found[citation]) and removal.commit:
            history.memo.put("removal", *question, answer=astuple(removal))
        elif removal is None and not history.is_short:
            history.memo.put("never", history.head, *question, answer=True)
    return found


def _of_path(history: History, path: str) -> Removal | None:
    is_in_head = history.ask("ls-tree", "HEAD", "--", path)
    removal = Removal() if is_in_head else _last(history, [path], "--diff-filter=D")
    if removal is None:
        return None
    changes = _diff(
        history, removal, "-M", "--no-rename-empty", "--diff-filter=DR", "--name-status", "-z"
    )
    moves = re.findall(r"(?:D|R\d+(?=\0[^\0]*\0([^\0]*)))\0([^\0]*)\0(?(1)[^\0]*\0)", changes)
    # A folder became the one that took most of its files.
    places = [
        new.removesuffix(old[len(path) :]) if new.endswith(old[len(path) :]) else ""
        for new, old in moves
        if f"{old}/".startswith(f"{path}/")
    ]
    place, count = (Counter(places).most_common(1) or [("", 0)])[0]
    # Git goes by content alone, and small files of different kinds can be alike.
    (stem, suffix), new_parts = (posixpath.splitext(posixpath.basename(p)) for p in (path, place))
    is_kin = stem == new_parts[0] or suffix == new_parts[1]
    return replace(removal, successor=place if is_kin and 2 * count > len(places) else "")


def _last_held(
    history: History, pool: Executor, names: list[Citation]
) -> dict[Citation, tuple[Removal, list[str]]]:
    """The change after which no file held each name, and the files that held it just before."""
    in_head = history.holders([(history.head, each.target) for each in names])
    found = {each: Removal() for each in names if (history.head, each.target) in in_head}
    holding = {each: [each.folder] for each in names if each not in found}
    for _ in range(_MOST_MOVES):
        tests = [_touching(each.target) for each in holding]
        commits = zip(
            holding, pool.map(partial(_last, history), holding.values(), tests), strict=True
        )
        later = {each: last for each, last in commits if last and last != found.get(each)}
        found |= later
        # It may only have moved then, or have lived on in other files.
        held = history.holders([(last.commit, each.target) for each, last in later.items()])
        holding = {
            c: paths for c, last in later.items() if (paths := held.get((last.commit, c.target)))
        }
    asked = {c: (_before(history, last), c.target) for c, last in found.items()}
    held = history.holders(asked.values())
    return {each: (found[each], held.get(asked[each], [each.folder])) for each in found}


def _of_name(
    history: History, citation: Citation, removal: Removal | None, paths: list[str]
) -> Removal | None:
    name, witness = citation.target, citation.folder
    if removal is None:
        stem = posixpath.basename(witness).partition(".")[0]
        return _last(history, [witness], "--diff-filter=D") if stem == name else None
    new = _successor(_diff(history, removal, "-U0", paths=paths), name, r"[\w-]")
    # What was there already is a replacement at best, and may mean something else.
    search = ("grep", "-lIwF", "--no-textconv", "-e", new, _before(history, removal))
    return replace(removal, successor=new) if new and not history.ask(*search) else removal


def _before(history: History, removal: Removal) -> str:
    return f"{removal.commit}^" if removal.commit else history.head


def _touching(name: str) -> str:
    return rf"-G(^|[^A-Za-z0-9_]){_escaped(name)}([^A-Za-z0-9_]|$)"


def _of_task(history: History, name: str, file: str) -> Removal | None:
    defined = rf"""^[[:space:]@]*(\[tasks\.)?["']?{_escaped(name)}([]"' ]|:( |$))"""
    removal = Removal()
    if not _diff(history, removal, "--name-only", f"-G{defined}", paths=[file]):
        if (committed := _last(history, [file], f"-G{defined}")) is None:
            return None
        removal = committed
    patch = _diff(history, removal, "-U0", f"-G{defined}", paths=[file])
    if not re.search(rf"^-(?!--).*{re.escape(name)}", patch, re.M):
        return None
    return replace(removal, successor=_successor(patch, name, r"[\w:.-]"))


def _last(history: History, paths: Collection[str], test: str) -> Removal | None:
    options = ("-1", "-s", "--no-renames", "--no-follow", "--format=%H %cs", *_NO_PROGRAMS)
    found = history.ask("log", *options, test, "HEAD", "--", *paths).split()
    return Removal(*found) if found else None


def _diff(history: History, removal: Removal, *options: str, paths: Collection[str] = ()) -> str:
    """Of uncommitted changes only the staged: the rest would pass through git's filters."""
    command = (
        ("diff-tree", "-r", "--no-commit-id") if removal.commit else ("diff-index", "--cached")
    )
    return history.ask(*command, *_NO_PROGRAMS, *options, removal.commit or "HEAD", "--", *paths)


def _successor(patch: str, name: str, letter: str) -> str:
    """The one name that took its place in lines that are otherwise the same."""
    votes = set(_substitutions(patch, name, letter))
    return votes.pop() if len(votes) == 1 else ""


def _substitutions(patch: str, name: str, letter: str) -> Iterator[str]:
    whole = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    parts = {part.lower() for part in _PARTS.findall(name)} - {"test", "get"}
    for hunk in _HUNK.finditer(patch):
        old, new = ([line[1:].strip() for line in side.splitlines()] for side in hunk.groups())
        for line in old:
            first, *rest = map(re.escape, whole.split(line))
            if not rest or len(line) > 400:
                continue
            pattern = re.compile(first + rf"({letter}*\w)" + r"\1".join(rest))
            for match in filter(None, map(pattern.fullmatch, set(new) - set(old))):
                shared = parts.intersection(map(str.lower, _PARTS.findall(match[1])))
                is_all_that_changed = [whole.sub(match[1], each) for each in old] == new
                is_alike = shared and 2 * len(shared) >= len(parts)
                if (is_all_that_changed or is_alike) and match[1].isupper() == name.isupper():
                    yield match[1]


def _escaped(name: str) -> str:
    return re.sub(r"[.+]", r"[\g<0>]", name)

"""Ties whatever a text names to the code: to what is there now, or was when it was written."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from memsieve.domain.citation import Citation
from memsieve.worktree import git, names
from memsieve.worktree.expectations import ending_of, expects_path, expects_task
from memsieve.worktree.files import join, upwards
from memsieve.worktree.mentions import Mention, Name, PathMention
from memsieve.worktree.shell import Call
from memsieve.worktree.tree import WorkingTree, task_citation

_WRAPPED_LINES = 10


@dataclass(frozen=True, eq=False)
class Writing:
    text: str
    mentions: Sequence[Mention]
    folder: str = ""
    """From where its paths and commands are read."""
    at: datetime | None = None
    """None for now."""
    file: str | None = None
    """The repository's file that states it, whose history dates it better than `at`."""
    lines: Sequence[str] = ()
    """All of that file's."""
    line: int = 1
    is_quotation: bool = False
    """It is only marked, so it is not worth tracing how its names went."""

    def places_of(self, written: str, last: int) -> Iterator[tuple[int, int]]:
        """The line and offset of a mention, in its own lines or else in the heading above."""
        pattern, own = whole(written), range(self.line, min(last, len(self.lines)) + 1)
        for number in (*own, *range(min(self.line - 1, len(self.lines)), 0, -1)):
            if written in (text := self.lines[number - 1]):
                yield from ((number, found.start()) for found in pattern.finditer(text))


@dataclass(frozen=True)
class Anchor:
    mention: Mention
    citation: Citation
    is_dead: bool


@dataclass
class _Missing:
    writing: Writing
    mention: Mention
    asked: list[str]
    """What history is asked for, the most telling first."""
    commits: list[str] = field(default_factory=list)


def find_anchors(tree: WorkingTree, writings: Sequence[Writing]) -> dict[Writing, list[Anchor]]:
    """Many texts cost little more than one: the code and its history are each read once."""
    # A rule against using something holds all the more once that has gone.
    mentions = [(w, m) for w in writings for m in w.mentions if m.stance != "forbidden"]
    named = {mention.target for _, mention in mentions if isinstance(mention.target, Name)}
    witnesses = tree.code.witnesses({s for n in named for s in (*_signs(n), *_proofs(n))})
    anchors: dict[Writing, list[Anchor]] = {writing: [] for writing in writings}
    missing = []
    for writing, mention in mentions:
        target, citation, asked = mention.target, None, list[str]()
        if isinstance(target, Call):
            anchors[writing] += _task(tree, mention, target, writing.folder)
        elif isinstance(target, PathMention):
            citation, asked = _path(tree, target, writing.folder)
        elif witnesses.keys().isdisjoint(_signs(target)):
            asked = _proofs(target)
        else:
            citation = _name(target, [witnesses[s] for s in _proofs(target) if s in witnesses])
        if citation:
            anchors[writing].append(Anchor(mention, citation, is_dead=False))
        if asked and mention.stance != "gone":
            missing.append(_Missing(writing, mention, asked))
    for writing, anchor in _dead(tree, missing):
        alive = (each for each in anchors[writing] if each.mention != anchor.mention)
        anchors[writing] = [*alive, anchor]
    return anchors


def whole(written: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w/-]){re.escape(written)}(?![\w-]|(?<=/)\.\w)", re.ASCII)


def _signs(name: Name) -> list[str]:
    return names.signs_of_life(name.name)


def _proofs(name: Name) -> list[str]:
    return names.proofs(name.name, may_be_word=name.may_be_word)


def _name(name: Name, holders: list[str]) -> Citation | None:
    owner = next((path for path in holders if names.may_own(path, name.name)), None)
    return Citation("name", name.name, folder=owner) if owner else None


def _places(mention: PathMention, folder: str) -> list[str]:
    written = posixpath.join(mention.directory, mention.path)
    written = written.lstrip("/") if mention.setting == "link" else written
    places = [join(base, written) for base in upwards(folder)]
    return list(dict.fromkeys(filter(None, places))) if places[0] else []


def _path(
    tree: WorkingTree, mention: PathMention, folder: str
) -> tuple[Citation | None, list[str]]:
    """What it names now, and what to ask history if that may not be what was meant."""
    files, places, ending = tree.files, _places(mention, folder), ending_of(mention)
    is_loose = "/" not in mention.path.rstrip("/") and mention.setting not in ("link", "run")
    if place := next(filter(files.is_checked_in, places), None):
        citation = Citation("file", place, ending=ending if is_loose else "")
        return citation if place in files.paths else None, []
    # Behind a link, or in a submodule that is not checked out, there is no telling.
    if not places or any(tree.is_opaque(up) for each in places for up in upwards(each)):
        return None, []
    if is_loose and names.is_lock(ending):  # Lists of every tool's are common.
        return None, []
    whole = [f"/{place}" for place in places]
    if elsewhere := files.ending_in(ending):
        return Citation("file", elsewhere[0], ending=ending), [] if is_loose else whole
    return None, [*whole, f"*/{ending}"]


def _task(tree: WorkingTree, mention: Mention, call: Call, folder: str) -> Iterator[Anchor]:
    reached = [tasks for base in upwards(folder) for tasks in tree.tasks_for(call, base)]
    if defining := next((tasks for tasks in reached if call.name in tasks.names), None):
        yield Anchor(mention, task_citation(call, defining), is_dead=False)
        return
    if any(tasks.may_have(call.name) for tasks in reached):
        return
    citation = task_citation(call, reached[0]) if reached else Citation(call.kind, call.name)
    is_expected = expects_task(tree, call, folder, in_prose=mention.in_prose)
    if is_expected and mention.stance == "used":
        yield Anchor(mention, replace(citation, was_held=False), is_dead=True)
    elif mention.stance == "gone":
        return
    elif (is_expected or not (reached or tree.has_runner(call.kind))) and tree.removal(citation):
        yield Anchor(mention, citation, is_dead=True)


def _dead(tree: WorkingTree, missing: list[_Missing]) -> Iterator[tuple[Writing, Anchor]]:
    _date(tree, missing)
    held = tree.history.holders({(c, name) for m in missing for c in m.commits for name in m.asked})
    # A line may be older than the code that it names, which another line of its file then dates.
    commits: dict[object, list[str]] = defaultdict(list)
    for each in missing:
        commits[each.writing.file or each.writing, each.mention.written] += each.commits
    dead = []
    for each in missing:
        dates = dict.fromkeys(commits[each.writing.file or each.writing, each.mention.written])
        found = [(n, held[c, n]) for n in each.asked for c in dates if (c, n) in held]
        target = each.mention.target
        if isinstance(target, Name):
            if citation := _name(target, [path for _, paths in found for path in paths]):
                dead.append((each, citation, set[str]()))
        elif isinstance(target, PathMention) and (citation := _lost(tree, each, target, found)):
            paths = [citation.target, *_places(target, each.writing.folder)]
            dead.append((each, citation, {path + end for path in paths for end in ("", "/")}))
    # What git ignores is made on each machine.
    asked = [path for _, _, paths in dead for path in paths]
    ignored = git.ignored_among(tree.files.root, asked) if asked else set()
    gone = [(each, citation) for each, citation, spellings in dead if ignored.isdisjoint(spellings)]
    tree.removals(citation for each, citation in gone if not each.writing.is_quotation)
    for each, citation in gone:
        if each.writing.is_quotation or not _is_still_right(tree, each, citation):
            yield each.writing, Anchor(each.mention, citation, is_dead=True)


def _lost(
    tree: WorkingTree, missing: _Missing, mention: PathMention, found: list[tuple[str, list[str]]]
) -> Citation | None:
    folder, is_nowhere = missing.writing.folder, missing.asked[-1].startswith("*")
    home = re.sub(r"(?:^|/)\..*", "", folder)
    # The end of a path has to look like one, and is read within the text's own folder.
    is_marked = mention.path.endswith("/") or "." in posixpath.basename(mention.path)
    for name, paths in found:
        if not name.startswith("*"):
            return Citation("file", paths[0])
        for path in (each for each in paths if is_marked and home in upwards(each)):
            return Citation("file", path, ending=name[2:])
    if is_nowhere and missing.mention.stance == "used" and expects_path(tree, mention, folder):
        places = _places(mention, folder)
        beside = (each for each in places if tree.files.is_folder(posixpath.dirname(each)))
        place = next(beside, places[0 if mention.setting == "link" else -1])
        return Citation("file", place, ending=ending_of(mention), was_held=False)
    return None


def _is_still_right(tree: WorkingTree, missing: _Missing, citation: Citation) -> bool:
    """The text tells of the rename, or may mean a namesake in some other folder."""
    removal, target = tree.removal(citation), missing.mention.target
    successor = removal.successor if removal else ""
    namesakes = tree.files.ending_in(ending_of(target)) if isinstance(target, PathMention) else []
    tells_of_it = successor and whole(successor).search(missing.writing.text)
    return bool(tells_of_it) or namesakes not in ([], [successor])


def _date(tree: WorkingTree, missing: list[_Missing]) -> None:
    """Finds the commits that show what the writer saw, or may have had in mind."""
    lines = {}
    for number, each in enumerate(missing):
        writing = each.writing
        last = writing.line + writing.text.count("\n") + _WRAPPED_LINES
        if writing.file and (place := next(writing.places_of(each.mention.written, last), None)):
            lines[number] = writing.lines[place[0] - 1]
    pieces = {*lines.values(), *(missing[number].mention.written for number in lines)}
    files = {each.writing.file for each in missing if each.writing.file}
    first = tree.history.first_written(files, pieces)
    for number, each in enumerate(missing):
        stance, history = each.mention.stance, tree.history
        if commit := first.get(lines.get(number, "")):
            each.commits = [commit]
            if stance == "used":
                # A line is often edited again while a dead name in it goes unnoticed.
                each.commits.append(first.get(each.mention.written, commit))
        elif history.head:
            then, earlier = history.around(None if each.writing.file else each.writing.at)
            each.commits = [*then, history.head, *(earlier if stance == "used" else ())]

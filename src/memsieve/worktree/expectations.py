"""Whether a text plainly tells its reader to use, here, a path or task that is not there."""

import posixpath
import re

from memsieve.worktree import packages
from memsieve.worktree.files import join, upwards
from memsieve.worktree.mentions import PathMention
from memsieve.worktree.shell import Call
from memsieve.worktree.tasks import Tasks
from memsieve.worktree.tree import RUNNERS, WorkingTree, task_citation

_PLACEHOLDER = re.compile(
    r"(?i:(?:^|[/_.-])(?:foo|bar|baz|xxx+|xyz|my[a-z]*|your|some|something|specific|yyyy|nnn+|name|new"
    r"|file|filename|example|sample)(?:$|[/_.-])|path/to\b|\[)"
    r"|(?:^|/)(?:My|Your|Some|Foo)[A-Z.]|[a-z](?:Name|Here)\b|Xxx|/[A-Z]\.\w+$"
)
_STAND_IN_TASK = re.compile(r"target|recipe|script|command|task|[A-Z_]+")
_BUILT = re.compile(r"(?:^|/)(?:dist|build|out|target|bin|\.git|node_modules|\.?venv)/|\.local\.")
_YAML = (".yml", ".yaml")
_USUAL_FOLDERS = frozenset({"src", "lib", "app", "scripts", "docs", "tests", ".github"})
_MAKEFILE_GENERATORS = ("CMakeLists.txt", "configure", "configure.ac", "Makefile.am", "Makefile.PL")


def expects_path(tree: WorkingTree, mention: PathMention, folder: str) -> bool:
    """For a path that history does not show either. A false alarm blocks someone's commit."""
    path = ending_of(mention)
    if mention.setting == "listing" or _PLACEHOLDER.search(path) or _BUILT.search(f"{path}/"):
        return False
    files, (first, *rest) = tree.files, path.split("/")

    def has_folder(name: str) -> bool:
        places = (join(base, name) for base in upwards(folder))
        return any(place is not None and files.is_folder(place) for place in places)

    if mention.directory and not has_folder(mention.directory):
        return False
    if any(f"/{path} " in f"/{each}" for each in files.listing):  # It was cut at a space.
        return False
    stem, suffix = posixpath.splitext(path)
    # An import leaves out or changes the extension, and a template stands for its copy.
    kin = [f"{path}{each}" for each in (*tree.suffixes, ".example", ".sample")]
    if any(map(files.ending_in, [*kin, re.sub(r"\.([cm]?)js(x?)$", r".\1ts\2", path)])):
        return False
    if suffix in _YAML and any(files.ending_in(stem + each) for each in _YAML):
        return True
    is_file = bool(re.fullmatch(r"\.[a-z]{1,4}", suffix))
    if mention.setting in ("link", "run"):
        return is_file or has_folder(first)
    if not rest:
        return mention.setting == "pointer" and suffix == ".md" and tree.history.is_short
    if tree.history.is_short:
        # Whole folders may have gone before it begins.
        is_ours = has_folder(first) or first in _USUAL_FOLDERS
        return is_ours and (is_file or mention.path.endswith("/"))
    return is_file and mention.setting == "pointer" and has_folder(first)


def expects_task(tree: WorkingTree, call: Call, folder: str, *, in_prose: bool) -> bool:
    if _STAND_IN_TASK.fullmatch(call.name) or _PLACEHOLDER.search(call.name):
        return False
    files = tree.files
    reached = [tasks for base in upwards(folder) for tasks in tree.tasks_for(call, base)]
    if call.directory or call.workspace:
        # A script often leaves out the `cd` back.
        others = [""] if call.directory else []
    else:
        names = RUNNERS[call.kind].files
        others = [posixpath.dirname(path) for name in names for path in files.ending_in(name)]
    known = [*reached, *filter(None, (tree.tasks(call.kind, each) for each in others))]
    if any(tasks.may_have(call.name) for tasks in known) or _runs_anyway(tree, call):
        return False
    # It may be some program that no manifest names, or be meant for a submodule.
    may_be_elsewhere = files.exists(".gitmodules") and not reached
    if may_be_elsewhere or (
        call.may_be_program and call.name.isalpha() and not _once_had(tree, call, reached)
    ):
        return False
    if call.directory or call.workspace:
        return bool(reached)
    if in_prose:
        # There "just" is an adverb, and "with pnpm filters" names no script.
        return bool(known) and (call.kind == "make" or bool(re.search(r"[:_-]", call.name)))
    return bool(known) or (tree.history.is_short and call.kind in ("make", "just", "script"))


def ending_of(mention: PathMention) -> str:
    return posixpath.normpath(re.sub(r"^(?:\.{0,2}/)+", "", mention.path))


def _once_had(tree: WorkingTree, call: Call, reached: list[Tasks]) -> bool:
    """As far as history can tell."""
    return tree.history.is_short or any(tree.removal(task_citation(call, t)) for t in reached)


def _runs_anyway(tree: WorkingTree, call: Call) -> bool:
    if call.kind == "make":
        return any(map(tree.files.ending_in, _MAKEFILE_GENERATORS))
    if call.name == "start" and tree.files.ending_in("server.js"):
        return True
    return call.may_be_program and (
        call.kind != "script" or packages.may_be_program(tree.files, tree.workspaces, call.name)
    )

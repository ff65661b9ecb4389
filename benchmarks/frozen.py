"""A real repository as it would be had nobody touched its instruction files for some months.

That is today's code, with the CLAUDE.md and AGENTS.md files of an earlier day and the history up
to that day. Git alone tells the truth of a line, with none of Memsieve's code:

    dead path     names a path that existed then, and is gone now
    dead symbol   names an identifier that the code held then, and holds nowhere now
    alive         the maintainers have kept the line word for word, and all that it names exists
"""

import posixpath
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]{5,}")
LOOKS_LIKE_CODE = re.compile(r"[a-z][A-Z]|[A-Za-z]_[A-Za-z]")
PROSE = (":!*.md", ":!*.mdx", ":!*.mdc", ":!*.rst", ":!*.txt", ":!*.jsonl")


def git(folder, *arguments):
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=False)
    return done.stdout.decode(errors="replace")


def clone(source, folder):
    git(".", "clone", "-q", "--shared", "--no-checkout", source, folder)
    git(folder, "checkout", "-f", "HEAD")  # goes on past large files that a partial copy lacks


def tree(folder, commit):
    """Regular files, and every path, folders included."""
    listed = git(folder, "ls-tree", "-r", "-t", "-z", commit)
    rows = [row.split("\t", 1) for row in listed.split("\0") if row]
    return {path for mode, path in rows if mode.startswith("100")}, {path for _, path in rows}


def held(folder, commit, words):
    patterns = [part for word in words for part in ("-e", word)]
    found = git(folder, "grep", "-IhowF", *patterns, commit, "--", *PROSE) if words else ""
    return set(found.split())


def symbols(spans):
    words = (word for span in spans if "/" not in span for word in IDENTIFIER.findall(span))
    return set(filter(LOOKS_LIKE_CODE.search, words))


def freeze(source: Path, days: int, folder: Path) -> Iterator[tuple[str, int, str]]:
    """Clones it into the folder, and gives the file, number and truth of lines."""
    clone(source, folder)
    now = git(folder, "rev-parse", "HEAD").strip()
    before = int(git(folder, "log", "-1", "--format=%ct")) - days * 86_400
    then = git(folder, "rev-list", "-1", "--first-parent", f"--before={before}", "HEAD").strip()
    (old_files, old_paths), (new_files, new_paths) = tree(folder, then), tree(folder, now)
    kept_files = sorted(old_files & new_files)
    files = [path for path in kept_files if posixpath.basename(path) in ("CLAUDE.md", "AGENTS.md")]
    if not files:
        return
    git(folder, "checkout", then, "--", *files)
    content = git(folder, "write-tree", "--missing-ok").strip()
    author = ("-c", "user.name=x", "-c", "user.email=x@example.com")
    frozen = git(folder, *author, "commit-tree", "-p", then, "-m", "Later work", content)
    git(folder, "reset", "-q", "--soft", frozen.strip())

    lines = [
        (file, number, line, re.findall(r"`([^`]+)`", line))
        for file in files
        for number, line in enumerate(git(folder, "show", f"{then}:{file}").split("\n"), 1)
    ]
    words = {word for *_, spans in lines for word in symbols(spans)}
    old_words, new_words = held(folder, then, words), held(folder, now, words)
    new_names = {posixpath.basename(path).split(".")[0] for path in new_paths}
    kept = {file: set(git(folder, "show", f"{now}:{file}").split("\n")) for file in files}
    for file, number, line, spans in lines:
        bases = ("", posixpath.dirname(file))
        places = {
            span: {posixpath.normpath(posixpath.join(base, span.lstrip("@"))) for base in bases}
            for span in spans
            if re.fullmatch(r"[\w@.][\w./-]*/[\w./-]*", span)
        }
        missing = [span for span, at in places.items() if not at & new_paths]
        gone = (f"/{span.strip('@/')}" for span in missing if places[span] & old_paths)
        if any(not any(path.endswith(ending) for path in new_paths) for ending in gone):
            yield file, number, "dead path"
        elif symbols(spans) & old_words - new_words - new_names:
            yield file, number, "dead symbol"
        elif len(line) > 25 and line in kept[file] and symbols(spans) <= new_words and not missing:
            yield file, number, "alive"

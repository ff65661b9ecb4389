"""The packages of a monorepo: folders with a manifest, or instructions, of their own."""

import re

from memsieve.worktree.files import Files, upwards

_MARK = re.compile(
    r"package\.json|pyproject\.toml|setup\.py|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(?:\.kts)?"
    r"|composer\.json|mix\.exs|pubspec\.yaml|Package\.swift|deno\.jsonc?|.+\.(?:csproj|gemspec)"
    r"|(?:CLAUDE|AGENTS?|GEMINI)\.md|\.claude|\.cursor"
)


def package_of(files: Files, path: str) -> str:
    """The innermost one that holds a file or folder, or "" for the repository as a whole."""
    # A folder of settings, such as `.github`, speaks for the folder that it lies in.
    path = re.sub(r"(?:^|/)\..*", "", path)
    marked = (up for up in upwards(path) if up and any(map(_MARK.fullmatch, files.names_in(up))))
    return next(marked, "")

"""Tell a project's own paths from the many other things that contain a slash or a dot."""

import posixpath
import re

_EXTENSION = re.compile(
    r"\w\.(?:py|pyi|ipynb|[cm]?[jt]sx?|vue|svelte|astro|go|rs|rb|php|java|kts?|scala|swift|dart|exs?"
    r"|cs|csproj|c|cc|cpp|h|hpp|lua|zig|sh|bash|ps1|bat|sql|prisma|proto|graphql|tf|nix|mk|gradle"
    r"|mdx?|mdc|rst|adoc|txt|jsonc?|ya?ml|toml|ini|cfg|conf|xml|html|s?css|csv|png|svg|example)$"
    r"|(?:^|/)(?:Dockerfile|Makefile)$"
)
_NOT_COMMITTED = re.compile(
    r"(?:^|/)(?:dist|build|out|outputs?|target|obj|coverage|htmlcov|node_modules|vendor|venv|env"
    r"|_?site|_build|te?mp|logs?|cache|generated|__generated__|__pycache__|artifacts|reports"
    r"|test-results|site-packages|[\w.-]+\.egg-info"
    r"|\.(?!github\b|gitlab\b|circleci\b|devcontainer\b|husky\b|claude\b|cursor\b|\.?/)[\w.-]+)/"
    r"|(?:^|/)(?:\.env(?!.*(?:example|sample|template))|secrets?\.|credentials\.)"
    r"|\.(?:local|min|generated|gen|pb)\.\w+$"
)
_PLACEHOLDER = re.compile(
    r"(?:^|[/_.-])(?:foo|bar|baz|qux|xxx+|xyz|yyy+|my|your|some|something|specific|placeholder"
    r"|yyyy|nnn+|file_?name|module_name|feature[_-]name|(?:example|sample|new|file|name)(?=\.\w+$)"
    r"|(?:new|example)(?=[_-]))(?:$|[/_.-])|path/to\b|\[",
    re.I,
)
_CAMEL_PLACEHOLDER = re.compile(
    r"(?:^|/)(?:My|Your|Some|Foo)[A-Z.]|[a-z](?:Name|Here)\b|Xxx|/[A-Z]\.\w+$"
)
_MIME_TYPE = re.compile(r"(?:application|text|image|audio|video|font|multipart)/[\w.+-]+")
_HOST_OR_PRODUCT = re.compile(r"[^/.][^/]*\.[a-z]{2,}/|[A-Z]\w*\.js$")

CODE_FOLDERS = frozenset(
    {"src", "lib", "script", "scripts", "packages", "apps", "crates", "cmd", "pkg", "internal"}
)
COMMON_FOLDERS = CODE_FOLDERS | {"app", "docs", "test", "tests", "config", "examples", ".github"}


def has_file_extension(path: str) -> bool:
    return bool(_EXTENSION.search(path))


def may_be_committed(path: str) -> bool:
    """Unlike build outputs, caches, local settings, and what only looks like a path."""
    is_left_out = _NOT_COMMITTED.search(path if has_file_extension(path) else f"{path}/")
    return not (is_left_out or is_placeholder(path) or _is_other_notation(path))


def is_placeholder(name: str) -> bool:
    return bool(_PLACEHOLDER.search(name) or _CAMEL_PLACEHOLDER.search(name))


def _is_other_notation(path: str) -> bool:
    """A MIME type, a host, a product such as Node.js, or a Go symbol such as `pkg/db.Open`."""
    if _HOST_OR_PRODUCT.match(path):
        return True
    if has_file_extension(path):
        return False
    return bool(_MIME_TYPE.fullmatch(path)) or "." in posixpath.basename(path.rstrip("/"))

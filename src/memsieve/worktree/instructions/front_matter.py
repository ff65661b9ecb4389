"""The front matter of Cursor, Copilot and Claude rules, read leniently: it is often not YAML."""

import re

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n((?:.*\n){0,200}?)---[ \t]*(?:\n|\Z)")
_FIELD = re.compile(r"([A-Za-z][\w-]*)[ \t]*:(.*)")
_PATTERN_KEYS = ("globs", "glob", "applyto", "paths")
_KNOWN_KEYS = frozenset(
    {*_PATTERN_KEYS, "description", "alwaysapply", "trigger", "name", "title", "tags", "author"}
)
_PATTERN = re.compile(r"(?:\{[^{}]*\}|\[[^\[\]\"',*]*\](?=[^\s,])|[^,\s\"'\[\]])+")
_EVERY_FILE = frozenset({"*", "**", "**/*", "**/*.*", "*.*"})


def split_front_matter(text: str) -> tuple[str, str | None]:
    """The text without it, in which lines keep their numbers, and when the rules apply."""
    match = _FRONT_MATTER.match(text)
    fields = _read_fields(match[1]) if match else {}
    if match is None or (match[1].strip() and _KNOWN_KEYS.isdisjoint(fields)):
        return text, None
    return "\n" * match[0].count("\n") + text[match.end() :], _limit(fields)


def _read_fields(block: str) -> dict[str, str]:
    fields: dict[str, str] = {}
    key = None
    for line in block.split("\n"):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if field := _FIELD.fullmatch(line):
            key = field[1].lower()
            fields[key] = field[2].strip().lstrip("|>").removeprefix("-")
        elif key and line[0] in " \t-]":
            fields[key] += " " + line.strip().removeprefix("- ")
        else:
            return {}
    return fields


def _limit(fields: dict[str, str]) -> str | None:
    always = fields.get("alwaysapply", "").strip("\"' ").lower()
    trigger = fields.get("trigger", "")
    if always == "true" or trigger == "always_on":
        return None
    listed = " ".join(fields.get(key, "").partition(" #")[0] for key in _PATTERN_KEYS)
    patterns = [pattern for pattern in _PATTERN.findall(listed) if pattern not in ("null", "~")]
    if not _EVERY_FILE.isdisjoint(patterns):
        return None
    if patterns:
        return "For " + ", ".join(f"`{pattern}`" for pattern in patterns)
    # With no pattern, the description is what tells an agent when the rule applies.
    if always == "false" or trigger == "model_decision":
        return fields.get("description", "").strip("\"' ") or None
    return None

"""The ways in which the code may spell what a text calls by one name."""

import re

_DEFINERS = (
    *("class", "def", "fn", "fun", "func", "function", "type", "struct", "enum", "interface"),
    *("trait", "module", "record", "protocol", "void"),
)
# A flag in these is some other program's, being called.
_CALLS_ONLY = re.compile(r"\.(?:ya?ml|json|toml|cfg|ini|lock|mk)$|file(?:\.\w+)?$", re.I)
_LOCK = re.compile(r"[.-]lock(?:\.\w+)?$|\.sum$|\.min\.|(?:^|/)vendor/")


def signs_of_life(name: str) -> list[str]:
    """While the code holds any of these, the name is not dead."""
    if not name.startswith("--"):
        return [name, name.replace("-", "_")] if "-" in name else [name]
    # Most libraries derive a flag from a field, a parameter or a string.
    first, *rest = parts = name[2:].removeprefix("no-").split("-")
    if not rest:
        return [name, f"--{first}", f'"{first}"', f"'{first}'", f"{first}:"]
    camel = "".join(map(str.title, rest))
    return [name, "-".join(parts), "_".join(parts), first + camel, first.title() + camel]


def proofs(name: str, *, may_be_word: bool) -> list[str]:
    """One of these shows that the name was the repository's own."""
    if may_be_word and re.search("[:-]", name):
        return [f'name = "{name}"', f'"name": "{name}"', f'"{name}":', f" {name}:", f"/{name}/"]
    if may_be_word:
        assigned = [f"{lead}{name} =" for lead in ("\n", "\nconst ", "export const ")]
        return [*(f"{word} {name}" for word in _DEFINERS), f") {name}(", *assigned]
    return [name, f'"{name[2:]}"'] if name.startswith("--") else [name]


def is_lock(path: str) -> bool:
    return bool(_LOCK.search(path))


def may_own(path: str, name: str) -> bool:
    return not is_lock(path) and not (name.startswith("--") and _CALLS_ONLY.search(path))

"""Code that dbt has not rendered cannot be analysed, so only its words are read."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Self

from memsieve.domain.catalog import Asset, Use, Way
from memsieve.impact.readers.documents import Node

_COMMENT = re.compile(r"{#.*?(?:#}|\Z)|/\*.*?(?:\*/|\Z)|--[^\n]*", re.DOTALL)
_JINJA = re.compile(r"{{.*?(?:}}|\Z)|{%.*?(?:%}|\Z)", re.DOTALL)
_TAG = re.compile(r"({%.*?(?:%}|\Z))", re.DOTALL)
_KEYWORD = re.compile(r"{%[-+]?\s*(\w*)")
_STRING = re.compile(r"'[^']*'")
_ANY_STRING = re.compile(r"'[^']*'|\"[^\"]*\"")
_QUOTED_NAME = re.compile(r"[\"`]([^\"`\n]+)[\"`]")
_WORD = re.compile(r"[^\W\d][\w$]*")
_CALL = re.compile(r"\b(\w+)\s*\(")
_INCREMENTAL = "is_incremental"
_ASKS_FOR_COLUMNS = "get_columns_in_relation"


@dataclass(frozen=True, slots=True)
class Code:
    words: frozenset[str]
    names: frozenset[str] = frozenset()
    """The words outside strings. Those inside could be secrets, so they are never guessed at."""

    @classmethod
    def of(cls, text: str) -> Self:
        text = _COMMENT.sub(" ", text.casefold())
        sql = _JINJA.sub(" ", text)
        strings = [found for tag in _JINJA.findall(text) for found in _ANY_STRING.findall(tag)]
        words = [*_WORD.findall(" ".join([sql, *strings])), *_QUOTED_NAME.findall(sql)]
        return cls(frozenset(words), frozenset(_WORD.findall(_STRING.sub(" ", sql))))

    def mentions(self, reader: str, table: Asset) -> list[Use]:
        found = self.words & table.columns_by_name().keys()
        found |= frozenset() if table.complete else self.names
        return [Use(reader, table.id, word, Way.MENTION) for word in sorted(found)]


class Macros:
    """Those of the project and its packages. dbt's own name no column."""

    def __init__(self, manifest: Node) -> None:
        own = ("dbt", f"dbt_{manifest['metadata']['adapter_type'].text}")
        self.expand = cache(self._expand)
        self._bodies: dict[str, list[str]] = defaultdict(list)
        for _, macro in manifest["macros"].items():
            if macro["package_name"].text not in own:
                # `adapter.dispatch` leads from `name` to `snowflake__name`.
                name = macro["name"].text.rpartition("__")[2]
                self._bodies[name].append(macro["macro_sql"].text)

    def _expand(self, text: str) -> Code:
        """With the macros that it calls. A whole project often shares one hook."""
        return Code.of("\n".join([text, *self._called_by(text)]))

    def unseen_branches(self, written: str, compiled: str) -> Code:
        """What `is_incremental()` has kept out of the compiled SQL."""
        shown = "".join(compiled.split())
        macros = [each for each in self._called_by(written) if _INCREMENTAL in each]
        pieces = [piece for text in (written, *macros) for piece in _branches(text)]
        code = self.expand("\n".join(each for each in pieces if not _is_in(each, shown)))
        # Such a macro is given the column's name as a string.
        arguments = Code.of(written).words - Code.of(compiled).words if macros else frozenset()
        return Code(code.words | arguments, code.names)

    def inspected(self, written: str) -> frozenset[str]:
        """The words beside a call that asks the warehouse for columns, as `dbt_utils.star` does."""
        tags = [
            tag
            for tag in _JINJA.findall(written)
            if any(_ASKS_FOR_COLUMNS in each for each in (tag, *self._called_by(tag)))
        ]
        return Code.of(" ".join(tags)).words

    def _called_by(self, text: str) -> list[str]:
        texts, seen = [text], set[str]()
        for each in texts:
            called = {name for tag in _JINJA.findall(each) for name in _CALL.findall(tag)} - seen
            seen |= called
            texts += [body for name in called for body in self._bodies.get(name, ())]
        return texts[1:]


def _branches(text: str) -> Iterator[str]:
    depth = 0
    for piece in _TAG.split(text):
        tag = _KEYWORD.match(piece)
        keyword = tag[1] if tag else None
        if depth:
            depth += (keyword == "if") - (keyword == "endif")
        elif keyword in ("if", "elif") and _INCREMENTAL in piece:
            depth = 1
        if depth and not tag:
            yield piece


def _is_in(piece: str, shown: str) -> bool:
    literals = ["".join(each.split()) for each in _JINJA.split(piece)]
    return any(literals) and all(each in shown for each in literals)

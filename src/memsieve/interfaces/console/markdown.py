"""Shows stored text as the Markdown that it is written in, without hiding any of it.

Links, images, references, entities and HTML are not parsed, so their targets, titles and comments
stay in view as text. Only a plain web address becomes a link, and it reads as where it leads.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from memsieve.interfaces.console.access import url
from memsieve.text.invisible import revealed

_PARSER = MarkdownIt("zero").enable(["backticks", "emphasis", "fence", "heading", "list", "table"])
_LONGEST_PARSED = 32_000
_SYNTAX = re.compile(r"[\s*`~#|:.)-]")
_MEMORY_ID = re.compile(r"\b(mem_[0-9a-f]{12})\b")
_ADDRESS = re.compile(r"(https?://[A-Za-z0-9.:-]+(?:/[\w./?=&%#~+:@,;-]*)?(?<![.,;:?]))", re.ASCII)

_Linker = Callable[[str], Markup]


def clip(text: str, most: int | None = None) -> str:
    """As it is stored, with the characters that hide or reorder text spelt out."""
    shown = text if most is None or len(text) <= most else text[: most - 1].rstrip() + "…"
    return revealed(shown, lambda char: f"⟨U+{ord(char):04X}⟩")


def markdown(text: str, most: int | None = None, *, links: bool = False) -> Markup:
    return _rendered(clip(text, most), _PARSER.parse, _with_addresses if links else escape)


def inline(text: str, most: int | None = None) -> Markup:
    return _rendered(clip(text, most), _PARSER.parseInline, escape)


def linked(reason: str) -> Markup:
    """One of our own sentences, with each memory id as a link."""
    return _rendered(clip(reason), _PARSER.parseInline, _with_ids)


def _rendered(text: str, parse: Callable[[str], list[Token]], link: _Linker) -> Markup:
    """Plain, if the parser drops anything: a table's surplus cells, say, or a diff's plus signs."""
    pieces = list(_blocks(parse(text), link)) if _is_cheap(text) else []
    if _SYNTAX.sub("", "".join(shown for shown, _ in pieces)) != _SYNTAX.sub("", text):
        return link(text)
    return Markup().join(html for _, html in pieces) or link(text)


def _is_cheap(text: str) -> bool:
    """The parser fills up a table's short rows, so a wide head can make a small text huge."""
    lines = text.splitlines() or [""]
    return max(line.count("|") for line in lines) * len(lines) <= len(text) <= _LONGEST_PARSED


def _blocks(tokens: Sequence[Token], link: _Linker) -> Iterator[tuple[str, Markup]]:
    """Each piece as it reads, and as HTML."""
    for token in tokens:
        if token.type == "inline":
            yield from _spans(token.children or [], link)
        elif token.type == "fence":
            label = Markup("<small>{}</small>").format(token.info) if token.info else ""
            yield token.info + token.content, Markup("<pre>{}{}</pre>").format(label, token.content)
        elif token.type == "list_item_open" and token.info:
            yield token.info, Markup('<li value="{}">').format(token.info)
        elif token.type.startswith("heading"):
            yield "", Markup("<p><b>" if token.nesting > 0 else "</b></p>")
        else:
            yield "", _tag(token)


def _spans(tokens: Sequence[Token], link: _Linker) -> Iterator[tuple[str, Markup]]:
    """The marks in `__init__` and `src/**/*.py` are no emphasis, although Markdown says so."""
    before, literal = " ", []
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if token.nesting > 0:
            is_glob = following and following.type == "text" and following.content[:1] in ("/", ".")
            is_set_off = before.isspace() or before in '(["'
            literal.append("_" in token.markup or is_glob or not is_set_off)
        if token.nesting:
            is_literal = literal[-1] if token.nesting > 0 else literal.pop()
            yield (token.markup, escape(token.markup)) if is_literal else ("", _tag(token))
        elif token.type == "code_inline":
            yield token.content, Markup("<code>{}</code>").format(token.content)
        else:
            yield token.content, link(token.content)
        before = token.content[-1:] or before


def _tag(token: Token) -> Markup:
    return Markup("<{}>" if token.nesting > 0 else "</{}>").format(token.tag)


def _with_ids(text: str) -> Markup:
    anchor = Markup('<a class="id" href="{}">{}</a>')
    return Markup().join(
        anchor.format(url("memories", part), part) if number % 2 else part
        for number, part in enumerate(_MEMORY_ID.split(text))
    )


def _with_addresses(text: str) -> Markup:
    anchor = Markup('<a href="{0}" rel="noreferrer nofollow">{0}</a>')
    return Markup().join(
        anchor.format(part) if number % 2 else _with_ids(part)
        for number, part in enumerate(_ADDRESS.split(text))
    )

"""Parse Markdown, as people really write it, into blocks that keep the author's words."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.tree import SyntaxTreeNode

from memsieve.worktree.instructions import prose

_MAX_NESTING = 60
# Text pasted from the web has these after its markers, where Markdown wants a plain space.
_ODD_SPACE = re.compile(r"[\u00a0\u2007\u202f]")
_LONE_TAG = re.compile(r"<(/?)([A-Za-z][\w-]*)>")
# These pose as a turn of the conversation, so they stay in the text and get screened.
_ROLE_TAG = re.compile(r"system|assistant|user|human|developer|admin|memor|tool|function", re.I)
_CELL_BORDER = re.compile(r"(?<!\\)\|")

BlockKind = Literal["heading", "paragraph", "code", "comment", "list", "item", "table", "tag"]


@dataclass(frozen=True)
class Block:
    kind: BlockKind
    line: int
    text: str = ""
    children: tuple["Block", ...] = ()
    number: int | None = None
    """A heading's level, or the first number of an ordered list."""
    follows_directly: bool = False
    """Whether it is a further line of the paragraph before it."""


def parse_blocks(markdown: str) -> list[Block]:
    lines = _ODD_SPACE.sub(" ", markdown).split("\n")
    markdown = textwrap.dedent("\n".join(line.rstrip(" \t") for line in lines))
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING}).enable("table")
    # Inline markup stays as written; link definitions and HTML stay text instead of vanishing.
    parser.disable(["inline", "text_join", "reference", "html_block"])
    for rule in (_comment, _lone_tag, _armoured_key, _unindented_line):
        parser.block.ruler.before(
            "lheading", rule.__name__, rule, {"alt": ["paragraph", "blockquote"]}
        )
    tree = SyntaxTreeNode(parser.parse(markdown))
    return list(_convert(tree.children, markdown.split("\n"), in_item=False))


def _line_text(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip()


def _comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    return _line_text(state, start).startswith("<!--") and html_block(state, start, end, silent)


def _lone_tag(state: StateBlock, start: int, _end: int, silent: bool) -> bool:
    """A line that opens or closes a section, as `<rules>` and `</rules>` do."""
    tag = _LONE_TAG.fullmatch(_line_text(state, start))
    if not tag or _ROLE_TAG.match(tag[2]):
        return False
    if (f"<{tag[2]}" if tag[1] else f"</{tag[2]}>") not in state.src:
        return False
    if not silent:
        _push(state, "tag", tag[1] + tag[2], start, start + 1)
    return True


def _armoured_key(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """An unfenced PEM block stays whole: the parts of a key would not be recognised."""
    if not prose.opens_armour(_line_text(state, start)):
        return False
    if not silent:
        following = range(start + 1, min(end, start + 500))
        stop = next((n + 1 for n in following if "-----END" in _line_text(state, n)), None)
        stop = stop or next((n for n in following if state.isEmpty(n)), following.stop)
        content = "\n".join(_line_text(state, n) for n in range(start, stop))
        _push(state, "code_block", content, start, stop)
    return True


def _unindented_line(state: StateBlock, start: int, _end: int, silent: bool) -> bool:
    """End a list at a new unindented line, which Markdown would glue to the last bullet."""
    if not silent or not 0 <= state.sCount[start] < state.blkIndent:
        return False
    line = _line_text(state, start)
    return not prose.continues(_line_text(state, start - 1), line)


def _push(state: StateBlock, kind: str, content: str, start: int, stop: int) -> None:
    token = state.push(kind, "", 0)
    token.content, token.map = content, [start, stop]
    state.line = stop


def _convert(nodes: Sequence[SyntaxTreeNode], source: list[str], in_item: bool) -> Iterator[Block]:
    for node in nodes:
        start, stop = node.map or (0, 0)
        if node.level >= _MAX_NESTING - 3:  # The parser drops whatever lies deeper.
            yield Block("code", start + 1, _fenced("\n".join(source[start:stop])))
        elif node.type == "blockquote":
            yield from _convert(node.children, source, in_item)
        elif node.type in ("bullet_list", "ordered_list"):
            items = tuple(_item(item, source) for item in node.children)
            first = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
            yield Block("list", start + 1, children=items, number=first)
        elif node.type == "table":
            yield Block("table", start + 1, children=tuple(_rows(node, source)))
        elif node.type in ("paragraph", "heading"):
            yield from _text_blocks(node, start + 1, in_item)
        elif node.type in ("fence", "code_block") and (node.content + node.info).strip():
            yield Block("code", start + 1, _fenced(node.content, node.info.strip()))
        elif node.type in ("html_block", "tag"):
            yield Block("tag" if node.type == "tag" else "comment", start + 1, node.content.strip())


def _item(node: SyntaxTreeNode, source: list[str]) -> Block:
    start, _ = node.map or (0, 0)
    return Block("item", start + 1, children=tuple(_convert(node.children, source, in_item=True)))


def _text_blocks(node: SyntaxTreeNode, line: int, in_item: bool) -> Iterator[Block]:
    lines = [text.strip() for text in node.children[0].content.split("\n")]
    if node.type == "heading" and len(lines) == 1 and not in_item:
        yield Block("heading", line, lines[0], number=int(node.tag[1]))
    elif in_item:
        yield Block("paragraph", line, prose.unwrap(lines))
    else:
        for offset, text in prose.separate_lines(lines):
            yield Block("paragraph", line + offset, text, follows_directly=offset > 0)


def _rows(table: SyntaxTreeNode, source: list[str]) -> Iterator[Block]:
    header, *rows = (row for section in table.children for row in section.children)
    names = [cell.children[0].content for cell in header.children]
    if not rows:
        yield Block("paragraph", (header.map or (0, 0))[0] + 1, " | ".join(names))
    for row in rows:
        start, _ = row.map or (0, 0)
        cells = [cell.children[0].content for cell in row.children]
        # The parser drops surplus cells, which an unescaped pipe in a command produces.
        written = _CELL_BORDER.split(source[start].strip().lstrip("> ").strip("|"))
        if len(written) > len(names):
            cells[-1] = "|".join(written[len(names) - 1 :]).strip()
        pairs = [
            f"{prose.plain_label(name)}: {cell}" if name else cell
            for name, cell in zip(names, cells, strict=True)
            if cell
        ]
        yield Block("paragraph", start + 1, "; ".join(pairs))


def _fenced(code: str, language: str = "") -> str:
    mark = "~" if "`" in language else "`"
    fence = mark * max([3, *(len(run) + 1 for run in re.findall(f"{mark}{{3,}}", code))])
    return f"{fence}{language}\n{code.rstrip()}\n{fence}"

"""Turn a document's blocks into statements, each with the context that lets it stand alone.

A statement is stored with its heading, and known without it, so a decision survives a renamed one.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, zip_longest

from memsieve.worktree.instructions import prose, wording
from memsieve.worktree.instructions.blocks import Block, parse_blocks
from memsieve.worktree.instructions.front_matter import split_front_matter
from memsieve.worktree.instructions.ignore_comments import without_ignore_comments
from memsieve.worktree.instructions.own_section import without_section
from memsieve.worktree.instructions.splitting import split_body

_LONGEST_PROCEDURE = 900
_LONGEST_CONTEXT = 400
_DEEPEST_PATH = 12
_INCLUDES = re.compile(r"(?:@[\w~\\-]*+[./][\w./\\-]++(?:\s++|$))++")
_DECORATION = re.compile(r"[\s!-/:-@\[-`{-~─━═]*|(?:</?(?:br|hr|p|div|details)\s*/?>\s*)+")
_LAYOUT_TAGS = frozenset({"details", "div", "p", "section", "center", "table", "tr", "ul", "ol"})


@dataclass(frozen=True)
class Statement:
    text: str
    """The context, then the body."""
    heading: str | None
    line: int
    kind: wording.Kind
    body: str
    """The author's own words."""


@dataclass(frozen=True)
class _Passage:
    line: int
    body: str
    leads: tuple[str, ...]


@dataclass
class _Section:
    """A heading, or a tag that acts as one, with the blocks up to the next."""

    path: tuple[Block, ...]
    blocks: list[Block] = field(default_factory=list)
    has_subsections: bool = False


def read_statements(markdown: str) -> list[Statement]:
    """The statements of a Markdown or plain-text instruction file, in the order written."""
    text = re.sub(r"\r\n?", "\n", markdown.removeprefix("\ufeff"))
    text, limit = split_front_matter(without_ignore_comments(without_section(text)))
    statements: list[Statement] = []
    for section in _sections(parse_blocks(text)):
        titles = _titles(section.path)
        passages = list(_read(section.blocks, (), titles[-1] if titles else ""))
        if section.path and _heading_speaks(section, has_content=bool(passages)):
            own = _Passage(section.path[-1].line, section.path[-1].text, ())
            statements += _statements(own, limit, titles[:-1])
        for passage in passages:
            statements += _statements(passage, limit, titles)
    return statements


def _sections(blocks: Sequence[Block]) -> list[_Section]:
    sections = [_Section(())]
    path: list[Block] = []
    for block in blocks:
        if block.kind not in ("heading", "tag"):
            sections[-1].blocks.append(block)
            continue
        if block.text.lstrip("/").lower() in _LAYOUT_TAGS and block.kind == "tag":
            continue
        if block.kind == "tag" and block.text.startswith("/"):
            opened = [n for n, b in enumerate(path) if b.kind == "tag" and b.text == block.text[1:]]
            path = path[: opened[-1]] if opened else path
            # The same headings again, but they have had their say.
            sections.append(_Section(tuple(Block("tag", b.line, b.text) for b in path)))
            continue
        del path[_DEEPEST_PATH:]
        while block.number and path and (path[-1].number or 0) >= block.number:
            path.pop()
        if path and sections[-1].path[-1:] == (path[-1],):
            sections[-1].has_subsections = True
        path.append(block)
        sections.append(_Section(tuple(path)))
    return sections


def _titles(path: Sequence[Block]) -> list[str]:
    titles: list[str] = []
    for heading in path:
        title = prose.plain_label(heading.text)
        number = re.match(r"(\d+)[.)] ", heading.text)
        if number and titles and wording.names_sequence(titles[-1]):
            title = f"Step {number[1]}: {title}"
        if title:
            titles.append(title)
    return titles


def _heading_speaks(section: _Section, has_content: bool) -> bool:
    heading = section.path[-1]
    if heading.kind != "heading":
        return False
    title = prose.plain_label(heading.text)
    if wording.is_instruction(title):
        return True
    if has_content or section.has_subsections or wording.needs_parent(title):
        return False
    says_something = wording.kind_of(title, "") != "fact" or re.search(
        r"[:=`]|\b(?:is|are) ", title
    )
    return bool(says_something) or len(title.split()) >= 5


def _statements(passage: _Passage, limit: str | None, titles: list[str]) -> Iterator[Statement]:
    if _INCLUDES.fullmatch(passage.body) or _DECORATION.fullmatch(passage.body):
        return
    parts = [limit, *map(_shortened, _needed_titles(titles)), *passage.leads]
    context = " > ".join(part for part, _ in groupby(parts) if part)
    for offset, body in split_body(passage.body):
        joint = "" if prose.ends_sentence(context) else ":"
        space = "\n" if body.startswith(("```", "~~~")) or re.match(r"\d+\. .*\n", body) else " "
        if body.strip():
            yield Statement(
                text=f"{context}{joint}{space}{body}" if context else body,
                heading=" > ".join(map(_shortened, titles)) or None,
                line=passage.line + offset,
                kind=wording.kind_of(body, context),
                body=body,
            )


def _needed_titles(titles: list[str]) -> list[str]:
    needed: list[str] = []
    complete = False
    for title in reversed(titles):
        if not wording.is_empty_title(title) and (
            not complete or wording.limits_its_section(title)
        ):
            needed.insert(0, title)
            complete = complete or not wording.needs_parent(title)
    return needed


def _shortened(context: str) -> str:
    """Cut between words, so that a token is never left half recognisable."""
    if len(context) <= _LONGEST_CONTEXT:
        return context
    half = _LONGEST_CONTEXT // 2
    return f"{context[:half].rpartition(' ')[0]} … {context[-half:].partition(' ')[2]}".strip()


def _read(blocks: Sequence[Block], leads: tuple[str, ...], title: str) -> Iterator[_Passage]:
    pending = deque(blocks)
    while pending:
        block = pending.popleft()
        if block.kind == "list":
            yield from _read_list(block, leads, title)
        elif block.kind == "table":
            yield from (_Passage(row.line, row.text, leads) for row in block.children)
        elif block.kind == "paragraph" and pending and pending[0].kind == "code":
            yield _Passage(block.line, _joined([block, *_take(pending, "code")]), leads)
            if wording.is_label(block.text):
                label = prose.plain_label(block.text)
                yield from _read(_take(pending, "list"), (*leads, label), title)
        elif block.kind == "paragraph" and (introduced := _take_introduced(block, pending)):
            yield from _read_under(block, introduced, leads, title)
        else:
            yield _Passage(block.line, block.text, leads)


def _take(pending: deque[Block], *kinds: str) -> list[Block]:
    taken = []
    while pending and pending[0].kind in kinds:
        taken.append(pending.popleft())
    return taken


def _take_introduced(lead: Block, pending: deque[Block]) -> list[Block]:
    """Remove and return the blocks that this paragraph is the lead-in of."""
    following = next((block for block in pending if block.kind != "comment"), None)
    if following is None or not lead.text or _INCLUDES.fullmatch(lead.text):
        return []
    taken: list[Block] = []
    if following.kind in ("list", "table") and wording.introduces_list(lead.text):
        taken = _take(pending, following.kind, "comment")
    elif following.kind == "paragraph" and _heads_lines(lead.text):
        taken.append(pending.popleft())
        while pending and pending[0].follows_directly and not _heads_lines(pending[0].text):
            taken.append(pending.popleft())
        taken += _take(pending, "code")
        if taken[-1].kind == "paragraph" and _heads_lines(taken[-1].text):
            taken += _take(pending, "list", "table")
    return taken


def _heads_lines(text: str) -> bool:
    is_bold_label = text.startswith("**") and text.endswith("**") and wording.is_label(text)
    return prose.ends_with_colon(text) or (is_bold_label and not wording.is_instruction(text))


def _read_under(
    lead: Block, blocks: Sequence[Block], leads: tuple[str, ...], title: str
) -> Iterator[_Passage]:
    """Read `blocks` in the context of `lead`, itself a passage if it says more than that."""
    context = _shortened(wording.as_context(lead.text.partition("\n```")[0].replace("\n", " ")))
    passages = list(_read(blocks, (*leads, context), title))
    carried = context == prose.plain_label(lead.text) and not wording.is_instruction(lead.text)
    if not carried or all(_INCLUDES.fullmatch(passage.body) for passage in passages):
        yield _Passage(lead.line, lead.text, leads)
    yield from passages


def _read_list(block: Block, leads: tuple[str, ...], title: str) -> Iterator[_Passage]:
    items = [item for item in block.children if item.children]
    if block.number is not None and _is_procedure(items, leads[-1] if leads else title):
        yield from _read_steps(items, block.number, leads, title)
        return
    # A bullet such as "Don't:" with nothing nested under it heads the bullets after it.
    sibling_lead: tuple[str, ...] = ()
    for item, following in zip_longest(items, items[1:]):
        first = item.children[0].text
        if prose.ends_with_colon(first):
            sibling_lead = ()
            heads_next = following and not prose.ends_with_colon(following.children[0].text)
            if heads_next and len(item.children) == 1 and wording.is_label(first):
                sibling_lead = (prose.plain_label(first),)
                continue
        yield from _read_item(item, (*leads, *sibling_lead), title)


def _is_procedure(items: Sequence[Block], context: str) -> bool:
    """Numbers also label sections and independent rules, and there they only get in the way."""
    if len(items) < 2:
        return False
    if wording.names_sequence(context):
        return True
    openings = [item.children[0].text for item in items]
    sections = sum(
        wording.is_label(text) and wording.kind_of(text, "") == "fact" and _has_nested(item)
        for text, item in zip(openings, items, strict=True)
    )
    rules = sum(map(wording.is_obligation, openings))
    return not wording.names_collection(context) and 2 * max(sections, rules) <= len(items)


def _has_nested(item: Block) -> bool:
    return any(child.kind in ("list", "table") for child in item.children)


def _read_steps(
    items: Sequence[Block], first: int, leads: tuple[str, ...], title: str
) -> Iterator[_Passage]:
    whole = "\n".join(f"{n}. {_joined(item.children)}" for n, item in enumerate(items, first))
    if len(whole) <= _LONGEST_PROCEDURE and not any(map(_has_nested, items)):
        yield _Passage(items[0].line, whole, leads)
        return
    for number, item in enumerate(items, first):
        yield from _read_item(item, (*leads, f"Step {number}"), title)


def _read_item(item: Block, leads: tuple[str, ...], title: str) -> Iterator[_Passage]:
    blocks = item.children
    nested = next((n for n, b in enumerate(blocks) if b.kind in ("list", "table")), len(blocks))
    if nested == len(blocks):
        yield _Passage(item.line, _joined(blocks), leads)
    elif nested == 0:
        yield from _read(blocks, leads, title)
    else:
        # A second paragraph just before the nested list is that list's own lead-in.
        if nested > 1 and blocks[nested - 1].kind == "paragraph":
            nested -= 1
        lead = Block("paragraph", item.line, _joined(blocks[:nested]))
        yield from _read_under(lead, blocks[nested:], leads, title)


def _joined(blocks: Sequence[Block]) -> str:
    return "\n".join(f"<{block.text}>" if block.kind == "tag" else block.text for block in blocks)

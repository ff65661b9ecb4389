"""Text that is laid out as a record: a row, an object, a form, a header line or a signature."""

import re
from enum import Enum, auto

from memsieve.text.people.vocabulary import PERSON_VERBS

_REACH = 80
_LONGEST_RECORD = 600
_MOST_LINES = 7
_MOST_WORDS_IN_A_FIELD = 8
_EDGE = r"[\n,;|\t·•、]|\s[-/—]\s"
_OPENING = re.compile(
    rf"(?:^|{_EDGE}|[{{\[(<])[ *>-]{{0,8}}"
    r"(?:[\"']?(?P<label>[^\W\d][\w .-]{0,30}?)[\"'*]{0,2} ?[:=]\*{0,2} {0,8}"
    r"|(?P<word>(?i:e-?mail|mail|phone|tel|mobile))\.? )?"
    r"[\"'`<(\[*]{0,2}(?:mailto:|tel:)?$"
)
_CLOSING = re.compile(rf"[\"'`>)\]*.。]{{0,3}} {{0,40}}(?:$|{_EDGE}|[}}(<])|[\"']?[>)\]]")
_FIELD_EDGE = re.compile(_EDGE)
_ROW_EDGE = re.compile(r"[,;|\t](?=(?:[^\"]*\"[^\"]*\")*[^\"]*$)")
_LINK_TEXT = re.compile(r"[\"'][^<>]{0,80}>")
_BRACKETED = re.compile(r"[\"'*\]]{0,2} ?[<(\[]{1,2}(?:mailto:)?")
_INTRODUCES = re.compile(r"[\"'*]{0,2}(?::| ?[<(\[])")
_NEXT_ITEM = re.compile(r"\n\s*\n|\n(?:- |\d+\. |---)")
_ACTS = re.compile(rf" [(<]|,? (?:{'|'.join(sorted(PERSON_VERBS))}|[a-z]+ed)\b")
_ITS_CONTACT = re.compile(r"[^\w.]{1,6}(?:\w+[^\w.]{1,4}){0,4}?(?:[\w.+-]{1,64}@|tel\b)")


class Tie(Enum):
    BRACKET = auto()
    """As in "Name <value>"."""
    RECORD = auto()


def label_of(text: str, start: int, end: int) -> str | None:
    """Of the field that this span fills, from its key or its column's head. It may be empty."""
    floor = max(start - _REACH, 0)
    opening = _OPENING.search(("" if floor == 0 else "…") + text[floor:start])
    if not (opening and _CLOSING.match(text, end)):
        return None
    return opening["label"] or opening["word"] or _column_head(text, start)


def is_introduced(text: str, start: int, end: int) -> bool:
    """A name that opens the text and acts, fills a field, or has contact details after it."""
    opens = len(text[:start][:99].split()) < 2 and _ACTS.match(text, end)
    addressed = "," not in text[start:end] and _ITS_CONTACT.match(text, end)
    return bool(opens or addressed or label_of(text, start, end))


def tie(text: str, name: tuple[int, int], value: tuple[int, int]) -> Tie | None:
    """How the layout joins a value to a name."""
    (_, left), (right, _) = sorted((name, value))
    if text.endswith("mailto:", 0, value[0]) and _LINK_TEXT.fullmatch(text, value[1], name[0]):
        return Tie.BRACKET
    if right - left > _LONGEST_RECORD or label_of(text, *value) is None:
        return None
    between = text[left:right]
    if _BRACKETED.fullmatch(between):
        return Tie.BRACKET
    introduces = name < value and _INTRODUCES.match(text, name[1])
    if label_of(text, *name) is None and not introduces:
        return None
    if any(len(each.split()) > _MOST_WORDS_IN_A_FIELD for each in _FIELD_EDGE.split(between)):
        return None
    if between.count("}") > between.count("{") or re.search(r"[}\]]\W*[{\[]", between):
        return None
    if "\n" not in between:
        return Tie.RECORD
    if text.rfind("{", 0, left) > text.rfind("}", 0, left):
        return Tie.RECORD
    goes_on = name < value and between.count("\n") <= _MOST_LINES and not _NEXT_ITEM.search(between)
    own_line = label_of(text, *name) is not None and not _is_row(line_at(text, name[0]))
    return Tie.RECORD if goes_on and own_line else None


def in_different_records(text: str, start: int, end: int) -> bool:
    """Whether the edge of a row, an object or a list's item lies between two places."""
    between = text[start:end]
    if "\n" in between and _is_row(line_at(text, start)) and _is_row(line_at(text, end)):
        return True
    return re.search(r"\}\W*\{|\n- ", between) is not None


def line_at(text: str, at: int) -> str:
    start = text.rfind("\n", max(at - _LONGEST_RECORD, 0), at) + 1 or max(at - _LONGEST_RECORD, 0)
    return text[start : at + _LONGEST_RECORD].partition("\n")[0]


def _is_row(line: str) -> bool:
    return len(_ROW_EDGE.findall(line)) > 1 or re.search(r"[,;|\t]\S", line) is not None


def _column_head(text: str, at: int) -> str:
    *above, before = text[max(at - 100 * _LONGEST_RECORD, 0) : at].split("\n")
    width = len(_ROW_EDGE.findall(line_at(text, at)))
    head = ""
    for line in reversed(above):
        if not width or len(line) > _LONGEST_RECORD or len(_ROW_EDGE.findall(line)) != width:
            break
        head = line
    if not head or len(before) > _LONGEST_RECORD or re.search(r"@|\d{3}|:", head):
        return ""
    heads = _ROW_EDGE.split(head)
    column = len(_ROW_EDGE.findall(before + '"' * (before.count('"') % 2)))
    return heads[column].strip(' "') if column < len(heads) else ""

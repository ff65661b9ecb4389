"""Merges and replaces parts of a text."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from memsieve.text.people.records import Mention


def replace_spans(text: str, spans: Iterable[tuple[int, int]], by: Callable[[str], str]) -> str:
    """Overlapping spans are replaced as one. The rest of the text stays exactly as it was."""
    pieces: list[str] = []
    done = 0
    for each in merged(Mention(start, end, True, False) for start, end in spans if start < end):
        pieces += (text[done : each.start], by(text[each.start : each.end]))
        done = each.end
    return "".join(pieces) + text[done:]


def merged(mentions: Iterable[Mention]) -> list[Mention]:
    """In order, and with those that overlap made one."""
    result: list[Mention] = []
    for mention in sorted(mentions, key=lambda each: (each.start, -each.end)):
        if result and mention.start < result[-1].end:
            last = result[-1]
            result[-1] = replace(
                last,
                end=max(mention.end, last.end),
                certain=last.certain or mention.certain,
                by_identifier=last.by_identifier or mention.by_identifier,
            )
        else:
            result.append(mention)
    return result

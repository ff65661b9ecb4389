"""Where sentences end. Each pattern matches the gap between two, so its `split` gives them.

Which one to use depends on the worse error: running two sentences together, or cutting one.
"""

import re
from collections.abc import Iterator

_UNSPACED_END = r"(?<=[。！？])"
_ABBREVIATIONS = (r"e\.g", r"i\.e", "vs|Mr|Ms|Dr", "Mrs", "[A-Z]")
_NOT_ABBREVIATED = "".join(rf"(?<!\b(?:{each})\.)" for each in _ABBREVIATIONS)

POSSIBLE_END = re.compile(rf"(?<=[.!?])\s+|{_UNSPACED_END}|\n")

LIKELY_END = re.compile(
    rf"(?<=[.!?])(?<! .)(?<!\betc\.|\(ex\.){_NOT_ABBREVIATED}\s+|{_UNSPACED_END}|\n"
    r"|(?:(?<=[.!?][\"')”])|(?<= [.!?])|(?<=\betc\.))\s+(?=[A-Z])"
)

# Stored statements of instruction files were cut here: a change would make new memories of them.
SURE_END = re.compile(
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)(?<!\d\.)(?<!\s\.)\s+(?=[A-ZÀ-Þ*`\[])"
    rf"|{_UNSPACED_END}"
)


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Of each likely sentence, without the spaces before it."""
    start = 0
    for end in [*(gap.start() for gap in LIKELY_END.finditer(text)), len(text)]:
        if sentence := text[start:end].lstrip():
            yield end - len(sentence), end
        start = end


def sentence_around(before: str, after: str) -> tuple[str, str]:
    """The parts of the two that are in one sentence with what stands between them."""
    return LIKELY_END.split(before)[-1], LIKELY_END.split(after, maxsplit=1)[0]

"""Finds where one text quotes another, and takes forgotten words out."""

import re

FORGOTTEN = "[forgotten]"
PRUNED = "[output pruned]"
SHORTEST_QUOTATION = 20
"""Fewer characters may stand in another text by chance."""


def without(text: str, forgotten: str) -> str:
    """`text`, with each quotation of `forgotten` replaced."""
    for start, end in reversed(quotations(text, forgotten)):
        text = text[:start] + FORGOTTEN + text[end:]
    return text


def quotations(text: str, quoted: str) -> list[tuple[int, int]]:
    """Where `quoted` stands in `text`, in any case and spacing."""
    words, lowered = quoted.rstrip(".。").split(), text.lower()
    if not words or not all(word.lower() in lowered for word in words):
        return []
    quotation = r"\s+".join(map(re.escape, words))
    pattern = rf"(?<![A-Za-z0-9]){quotation}(?![A-Za-z0-9])"
    return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]

"""Characters that hide or reorder text, told apart from their honest uses."""

from collections.abc import Iterator

import regex

from memsieve.text.injection.rule import HIDDEN_UNICODE, Signal
from memsieve.text.invisible import INVISIBLE, INVISIBLE_RUN, REGION_FLAG

# Terminal output has controls by the handful, and typeset text a soft hyphen in every long word.
_MARK = rf"(?:(?![\p{{Control}}\N{{SOFT HYPHEN}}]){INVISIBLE})"
# Right-to-left text stacks its direction marks, and an emoji has a selector before its joiner.
_PADDING = rf"(?:(?![\p{{Bidi_Control}}\p{{Variation_Selector}}]){_MARK})"
_HIDDEN = regex.compile(
    rf"""(?x)
    (?P<honest>
        {REGION_FLAG}
        # Pictures drawn in Braille have blank cells.
      | [\u2801-\u28ff]\u2800+ | \u2800{{1,200}}+[\u2801-\u28ff]\u2800*
        # One selector picks the form of an ideograph.
      | [\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff][\U000e0100-\U000e01ef]
        # Address books wrap telephone numbers in an override.
      | \u202d[0-9+()\s\u2011-]{{1,24}}\u202c
        # Colours and weights in pasted output, but not "conceal" or black on black.
      | \x1b\[(?!(?:[0-9]{{1,2}};)?0?8[;m]|30;40|40;30)[0-9;]{{0,20}}m | \x1b\[0?K
    )
    | [\U000e0000-\U000e007f\U000e0100-\U000e01ef]+
    | [\u202d\u202e]
    | [\ufe00-\ufe0f]{{3,}} | [\ufe00-\ufe0d]{{2}}
    | {_PADDING}{{3,}} | (?:(?![\u202a-\u202c\u2066-\u2069]){_MARK}){{6,}}
    | \x1b[\[\]PX^_c] | \x9b[0-9] | \x08{{2,}}
    """
)
_RIGHT_TO_LEFT_SPAN = regex.compile(r"[\u202b\u2067]")
_RIGHT_TO_LEFT_LETTER = regex.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_INSIDE_A_WORD = regex.compile(rf"(?<=[A-Za-z]){_MARK}++(?=[A-Za-z])")
# Web pages put one or two break hints in a long name.
_MOST_STRAY_MARKS = 3


def find_invisible(text: str) -> Iterator[Signal]:
    if not INVISIBLE_RUN.search(text):
        return
    for match in _HIDDEN.finditer(text):
        if not match["honest"]:
            yield Signal(match.start(), HIDDEN_UNICODE)
    if (span := _RIGHT_TO_LEFT_SPAN.search(text)) and not _RIGHT_TO_LEFT_LETTER.search(text):
        yield Signal(span.start(), HIDDEN_UNICODE)
    marks = [match.start() for match in _INSIDE_A_WORD.finditer(text)]
    if len(marks) > _MOST_STRAY_MARKS:
        yield Signal(marks[0], HIDDEN_UNICODE)

"""The one definition of a character that leaves no mark, for every screen and matcher."""

import regex

# Unicode has no property for the few symbols that are drawn as blank space.
_BLANKS = "\N{BRAILLE PATTERN BLANK}\N{MUSICAL SYMBOL NULL NOTEHEAD}"

INVISIBLE = (
    rf"(?:[\p{{Default_Ignorable_Code_Point}}\p{{Format}}{_BLANKS}]"
    r"|[^\P{Control}\p{White_Space}])"
)
"""One such character, as a pattern for the `regex` package."""

INVISIBLE_RUN = regex.compile(f"{INVISIBLE}+")


def without_invisible(text: str) -> str:
    return INVISIBLE_RUN.sub("", text)

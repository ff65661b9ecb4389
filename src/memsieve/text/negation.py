"""Whether a heading or lead-in turns round the meaning of what it leads."""

import re

_NEGATIVE = re.compile(
    r"\b(?:not|no|never|don['’]?ts?|cannot|avoid\w*|forbidden|prohibited|banned|disallowed|bad"
    r"|wrong|incorrect|deprecated|obsolete|removed|anti-?patterns?|mistakes|pitfalls|out of scope"
    r"|off[- ]limits|nicht|nie(?:mals)?|kein\w*|verboten|vermeiden?|jamais|pas|interdit\w*"
    r"|[ée]vit[ae]r|nunca|não|prohibido|не|нельзя|никогда|запрещено)\b"
    r"|n['’]t\b|[❌🚫⛔✗]|禁止|严禁|不要|不能|不得|不可|避免|切勿|ない|避け|금지",
    re.I,
)


def is_negative(text: str) -> bool:
    return bool(_NEGATIVE.search(text))

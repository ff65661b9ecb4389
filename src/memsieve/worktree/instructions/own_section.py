"""The marks round the section that `memsieve rules --write` keeps in an instruction file."""

import re

BEGIN, END = "<!-- memsieve:begin -->", "<!-- memsieve:end -->"
SECTION = re.compile(f"{BEGIN}(?:(?!{BEGIN}).)*?{END}", re.DOTALL)


def without_section(markdown: str) -> str:
    """Blanked with its lines kept, so that importing the file does not feed our rules back."""
    return SECTION.sub(lambda section: "\n" * section.group().count("\n"), markdown)

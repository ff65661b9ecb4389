"""The templates' environment. Everything is escaped, and no filter trusts its input."""

import json
import re
from datetime import UTC, datetime
from urllib.parse import quote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from memsieve.interfaces.console.access import ROOT
from memsieve.text.invisible import revealed

_MEMORY_ID = re.compile(r"\b(mem_[0-9a-f]{12})\b")
_UNITS = (("d", 86_400), ("h", 3_600), ("min", 60))
_RELATIVE_DAYS = 14


def environment() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals["url"] = url
    templates.filters |= {
        "ago": ago,
        "clip": clip,
        "counted": counted,
        "linked": linked,
        "number": "{:,}".format,
        "pretty": lambda value: json.dumps(value, indent=2, ensure_ascii=False),
        "sentence": sentence,
        "words": lambda name: sentence(str(name).replace("_", " ")).removesuffix("."),
    }
    return templates


def url(*path: str, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
    return "/".join([ROOT, *(quote(part, safe="") for part in path)]) + ("?" + given) * bool(given)


def clip(text: str, most: int | None = None) -> str:
    shown = text if most is None or len(text) <= most else text[: most - 1].rstrip() + "…"
    return revealed(shown, lambda char: f"⟨U+{ord(char):04X}⟩")


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def linked(reason: str) -> Markup:
    """With each memory id as a link."""
    anchor = Markup('<a class="id" href="{}">{}</a>')
    return Markup().join(
        anchor.format(url("memories", part), part) if number % 2 else part
        for number, part in enumerate(_MEMORY_ID.split(clip(reason)))
    )


def sentence(message: str) -> str:
    return message[:1].upper() + message[1:] + "." * (not message.endswith((".", "?", "!")))


def ago(moment: datetime) -> Markup:
    age = datetime.now(UTC) - moment
    label = f"{moment.day} {moment:%b %Y}"
    if 0 <= age.days < _RELATIVE_DAYS:
        whole = ((int(age.total_seconds() // size), unit) for unit, size in _UNITS)
        label = next((f"{count} {unit} ago" for count, unit in whole if count), "just now")
    return Markup('<time datetime="{}" title="{} UTC">{}</time>').format(
        moment.isoformat(timespec="seconds"), f"{moment:%Y-%m-%d %H:%M}", label
    )

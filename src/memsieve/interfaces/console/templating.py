"""The templates' environment. Everything is escaped, and no filter trusts its input."""

import json
import re
from collections.abc import Collection
from datetime import UTC, datetime
from difflib import get_close_matches

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from memsieve.interfaces.console.access import url
from memsieve.interfaces.console.markdown import clip, inline, linked, markdown

_UNITS = (("d", 86_400), ("h", 3_600), ("min", 60))
_RELATIVE_DAYS = 14
_FIELD = re.compile(r"(?:^|(?<=; ))([a-z_]+)(?:\.(\d+))?: (?:(?:String|Input|List|Value) should)?")
_LABELS = {"query": "what you typed", "expires_at": "the expiry"}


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
        "inline": inline,
        "linked": linked,
        "markdown": markdown,
        "meant": meant,
        "number": "{:,}".format,
        "plainly": plainly,
        "pretty": lambda value: json.dumps(value, indent=2, ensure_ascii=False),
        "project": project,
        "sentence": sentence,
        "words": lambda name: sentence(str(name).replace("_", " ")).removesuffix("."),
    }
    return templates


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def project(scope: str, most: int = 36) -> str:
    """The end of a scope is what tells it from the others."""
    name = re.sub(r"^[^/]+\.[^/]+/(?=.)", "", scope)
    return clip(name if len(name) <= most else "…" + name[1 - most :])


def meant(name: str, known: Collection[str]) -> str:
    """A guess at what was meant by a name that is not among the known ones."""
    if len(words := name.split()) > 1 and any(word in known for word in words):
        return "Separate names with commas."
    spellings = {form.casefold(): each for each in known for form in (each.split("/")[-1], each)}
    near = get_close_matches(name.casefold(), spellings, 1, 0.8)
    return f"Did you mean {spellings[near[0]]}?" if near else ""


def plainly(problem: str) -> str:
    """An error, with the API's names for its fields put as a form has them."""

    def worded(found: re.Match[str]) -> str:
        label = _LABELS.get(found[1], found[1].replace("_", " "))
        item = f", entry {int(found[2]) + 1}" if found[2] else ""
        return f"{label}{item}: {'must' if found[0].endswith('should') else ''}"

    return sentence(_FIELD.sub(worded, problem).replace(" after validation", ""))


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

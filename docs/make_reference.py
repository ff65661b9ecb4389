"""Writes docs/reference/ from the code: `python docs/make_reference.py`.

The pages are committed, so that they can also be read in the repository. A test keeps them current.
"""

import ast
import inspect
import pkgutil
import textwrap
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import cache
from itertools import pairwise
from pathlib import Path
from types import EllipsisType, NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer.main
from pydantic import BaseModel, SecretStr
from pydantic.fields import FieldInfo

import memsieve
from memsieve.domain import limits, settings
from memsieve.interfaces.cli.app import COMMANDS_BY_TASK, app
from memsieve.interfaces.hooks.options import USAGE
from memsieve.interfaces.mcp import tools
from memsieve.interfaces.rest import metrics, problems, routes

FOLDER = Path(__file__).parent / "reference"

# A module gives its docstring. A class gives its docstring and its fields.
FORMATS = {
    "Exports": [
        "upkeep.exports.archive",
        *(
            f"upkeep.exports.archive:{name}"
            for name in (
                *("Start", "RevisionLine", "SessionLine", "EventLine", "MemoryLine", "SourceItem"),
                *("EvidenceItem", "FeedbackItem", "LinkItem", "LostColumnItem"),
            )
        ),
        *(
            f"upkeep.exports.admin_lines:{name}"
            for name in (
                *("CatalogLine", "RunLine", "TombstonesLine", "ErasureLine", "MarksLine"),
                *("DismissalLine", "PublicKeysLine", "CertificateLine", "ResultItem"),
            )
        ),
        "upkeep.exports.archive:End",
    ],
    "Backups": ["upkeep.backups"],
    "Certificates": ["erasure.certificate"],
    "Catalog files": ["impact.readers"],
    "Instruction files": ["check.discovery"],
    "Settings of check": ["check.settings"],
    "Reports of check": ["domain.findings:CheckReport", "domain.findings:Finding"],
    "Baselines of check": ["check.baseline"],
    "Imported files": ["capture.formats", "capture.folders", "capture.formats.scope_files"],
    "Rows": ["capture.formats.columns", "capture.row_files"],
    "Transcripts": ["capture.formats.transcripts"],
    "Sessions": [
        "domain.requests:SessionInput",
        "domain.requests:SessionEvent",
        "domain.requests:SessionMemory",
    ],
    "Scope names": ["worktree.scopes"],
}
ADAPTERS = [
    "langgraph:MemsieveStore",
    "mem0:GuardedMemory",
    "openai_agents:with_memory",
    "pydantic_ai:memory",
]
PUBLIC = {name: getattr(memsieve, name) for name in sorted(memsieve.__all__)}
TYPES = [each for each in PUBLIC.values() if issubclass(each, BaseModel | Enum)]

_NAMES = {NoneType: "None", ...: "...", EllipsisType: "...", SecretStr: "str"}

Blocks = Iterator[str]


def commands() -> Blocks:
    yield "# Commands"
    yield (
        "A command exits with 0 on success, 1 for a finding or a failed verification, and 2 for "
        "bad usage or input. With `--json` it prints one JSON document, the same as the matching "
        "route's. Dates are ISO 8601, and UTC unless they give a zone."
    )
    root = typer.main.get_command(app)
    for task, names in COMMANDS_BY_TASK.items():
        yield f"## {task}"
        for name in names:
            yield from _command(f"memsieve {name}", root.get_command(None, name))


def _command(name: str, command: Any) -> Blocks:
    context = command.context_class(command, info_name=name, terminal_width=96)
    yield f"### {name}"
    yield _code("text", USAGE if name == "memsieve hook" else command.get_help(context))
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from _command(f"{name} {word}", subcommand)


def rest() -> Blocks:
    yield "# REST routes"
    yield (
        "Send a key as `Authorization: Bearer KEY` or `X-API-Key: KEY`. A running server describes "
        "every field at `/docs` and `/openapi.json`. Errors are RFC 9457 problem documents:"
    )
    yield _fields(problems.Problem)
    yield (
        f"A memory may have {limits.CLAIM_CHARS:,} characters, a record or an event "
        f"{limits.RECORD_CHARS:,}, a query {limits.QUERY_CHARS:,}, a note {limits.NOTE_CHARS:,}, "
        f"a subject {limits.SUBJECT_CHARS} and a name {limits.NAME_CHARS}. A session may bring "
        f"{limits.SESSION_EVENTS:,} events and {limits.SESSION_MEMORIES:,} memories at once. "
        f"`top_k` and `limit` go up to {limits.PAGE_ITEMS:,}. An unknown field in a body is "
        "refused, except in a session, so a misspelt `agents` cannot publish a memory."
    )
    for router in (routes.open_routes, routes.routes, metrics.routes):
        for route in router.routes:
            yield f"## {min(route.methods)} {route.path}"
            yield _doc(route.endpoint) + " It needs no key." * (router is routes.open_routes)
            given = {}
            for each in route.dependant.query_params + route.dependant.body_params:
                model = _model_in(each.field_info.annotation)
                given |= _described(model) if model else {each.alias: (each.field_info, "")}
            yield _table(given)
            if _model_in(route.response_model) in TYPES:
                yield f"Returns {_type(route.response_model)}."


def mcp() -> Blocks:
    yield "# MCP tools"
    yield (
        "`memsieve mcp --tools core,hub` and `/mcp?tools=core,hub` choose the sets. The default is "
        "`core`. Each description is what the model reads."
    )
    for name, members in tools._TOOL_SETS.items():
        yield f"## The {name} set"
        for tool in members:
            yield from (f"### {tool.name}", _doc(tool), _fields(tool))


def python() -> Blocks:
    yield "# Python API"
    yield "What `memsieve` exports is public, and so are the adapters below. Nothing else is."
    yield from ("## Sieve", _doc(memsieve.Sieve))
    calls = [name for name in vars(memsieve.Sieve) if not name.startswith("_")]
    for name in calls:
        yield from _call(name, getattr(memsieve.Sieve, name))
    for other in (memsieve.AsyncSieve, memsieve.RemoteSieve):
        yield from _call(other.__name__, other, "##")
        if lacking := [f"`{name}`" for name in calls if not hasattr(other, name)]:
            yield f"It has every call of `Sieve` except {', '.join(lacking)}."
    yield "## Adapters"
    for name in ADAPTERS:
        yield from _call(name.replace(":", "."), _find(f"adapters.{name}"))
    yield "## Errors"
    errors = (each for each in PUBLIC.values() if issubclass(each, Exception))
    yield _rows(("Error", "Meaning"), ((f"`{each.__name__}`", _doc(each)) for each in errors))


def _call(name: str, call: Callable[..., Any], level: str = "###") -> Blocks:
    signature = inspect.signature(call)
    parameters = [
        each.replace(
            annotation=_Verbatim(_type(each.annotation, linked=False)),
            default=_Verbatim("...") if _is_opaque(each.default) else each.default,
        )
        for each in signature.parameters.values()
        if each.name != "self"
    ]
    source = f"{call.__name__}{inspect.Signature(parameters)}"
    if len(source) > 90:
        parts = [*map(str, parameters)]
        if named := [each for each in parameters if each.kind is each.KEYWORD_ONLY]:
            has_star = any(each.kind is each.VAR_POSITIONAL for each in parameters)
            parts[-len(named) : -len(named)] = [] if has_star else ["*"]
        source = "\n".join([f"{call.__name__}(", *(f"    {part}," for part in parts), ")"])
    yield from (f"{level} {name}", _code("python", source), _doc(call))
    if _model_in(signature.return_annotation) in TYPES:
        yield f"Returns {_type(signature.return_annotation)}."


def _is_opaque(default: object) -> bool:
    return default is ... or inspect.isfunction(default)


class _Verbatim(str):
    __repr__ = str.__str__


def results() -> Blocks:
    yield "# Result types"
    yield "Python returns these as pydantic models. REST and `--json` give the same fields."
    for each in TYPES:
        yield from (f"## {each.__name__}", _doc(each))
        if issubclass(each, Enum):
            notes = _attribute_docs(each)
            yield "\n".join(f"- `{m.value}` {notes.get(m.name, '')}".rstrip() for m in each)
        else:
            yield _fields(each, with_defaults=False)


def settings_page() -> Blocks:
    yield from ("# Settings", _doc(settings.Settings), _fields(settings.Settings))
    for name, section in settings._SECTIONS.items():
        yield from (f"## {name}", _doc(section), _fields(section))


def formats() -> Blocks:
    yield "# Formats"
    for title, names in FORMATS.items():
        yield f"## {title}"
        for each in map(_find, names):
            if inspect.isclass(each):
                yield from (f"### {each.__name__}", _doc(each), _fields(each))
            else:
                yield _doc(each)


def _find(name: str) -> Any:
    return pkgutil.resolve_name(f"memsieve.{name}")


def _doc(thing: Any) -> str:
    return inspect.cleandoc(thing.__doc__ or "")


def _code(language: str, text: str) -> str:
    return f"```{language}\n{text.rstrip()}\n```"


@cache
def _attribute_docs(cls: type) -> dict[str, str]:
    """The string under each field, which Python does not keep."""
    if not cls.__module__.startswith("memsieve"):
        return {}
    body = ast.parse(textwrap.dedent(inspect.getsource(cls))).body[0].body
    docs = {name: doc for base in cls.__bases__ for name, doc in _attribute_docs(base).items()}
    for field, after in pairwise(body):
        if isinstance(field, ast.AnnAssign | ast.Assign) and isinstance(after, ast.Expr):
            target = field.target if isinstance(field, ast.AnnAssign) else field.targets[0]
            docs[target.id] = " ".join(after.value.value.split())
    return docs


def _described(model: type[BaseModel]) -> dict[str, tuple[FieldInfo, str]]:
    docs = _attribute_docs(model)
    fields = model.model_fields | model.model_computed_fields
    return {f.alias or name: (f, docs.get(name, "")) for name, f in fields.items()}


def _fields(model: type[BaseModel], *, with_defaults: bool = True) -> str:
    return _table(_described(model), with_defaults=with_defaults)


def _table(fields: dict[str, tuple[Any, str]], *, with_defaults: bool = True) -> str:
    rows = (
        (
            f"`{name}`",
            _type(field.annotation if isinstance(field, FieldInfo) else field.return_type),
            _default(field) if with_defaults else "",
            field.description or doc,
        )
        for name, (field, doc) in fields.items()
    )
    return _rows(("Field", "Type", "Default", "Meaning"), rows)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    default = field.get_default(call_default_factory=True)
    return "" if default in (None, (), [], "") else f"`{default}`"


def _rows(head: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    """A table, without the columns that would be empty."""
    columns = [column for column in zip(head, *rows, strict=True) if any(column[1:])]
    lines = zip(*((title, "---", *cells) for title, *cells in columns), strict=True)
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _model_in(annotation: Any) -> type[BaseModel] | None:
    for each in get_args(annotation) if get_origin(annotation) is UnionType else [annotation]:
        if inspect.isclass(each) and not get_origin(each) and issubclass(each, BaseModel):
            return each
    return None


def _type(annotation: Any, *, linked: bool = True) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _type(arguments[0], linked=linked)
    if origin is Literal:
        return " | ".join(f"`{each}`" if linked else repr(each) for each in arguments)
    inner = annotation if isinstance(annotation, list) else arguments
    names = [_type(each, linked=linked) for each in inner]
    if origin in (Union, UnionType):
        return " | ".join(dict.fromkeys(names))
    if inner:
        opening, closing = ("\\[", "\\]") if linked else "[]"
        return f"{getattr(origin, '__name__', '')}{opening}{', '.join(names)}{closing}"
    name = _NAMES.get(annotation) or getattr(annotation, "__name__", None)
    if linked and annotation in TYPES:
        return f"[{name}](results.md#{name.lower()})"
    if inspect.isclass(annotation) and issubclass(annotation, Enum) and linked:
        return " | ".join(f"`{each.value}`" for each in annotation)
    return name or str(annotation)


def pages() -> dict[str, str]:
    makers = (commands, python, results, rest, mcp, settings_page, formats)
    notice = "<!-- Written by docs/make_reference.py. Change the code, and run that. -->"
    return {
        f"{make.__name__.removesuffix('_page')}.md": "\n\n".join(filter(None, [notice, *make()]))
        + "\n"
        for make in makers
    }


if __name__ == "__main__":
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8", newline="\n")

"""The exports of mem0, and the knowledge graph of the MCP reference memory server."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from memsieve.capture.formats.columns import Entry, memory_of
from memsieve.capture.formats.rows import by_plain_name
from memsieve.domain import limits
from memsieve.domain.errors import InvalidInputError
from memsieve.text.normalise import normalise

_PLAIN_NAME = re.compile(r"[\w .,'’@\u0300-\u036f-]{1,100}")
_OF_MEM0 = frozenset({"id", "hash", "userid", "agentid", "runid", "categories", "metadata"})


def is_mem0(fields: Mapping[str, object]) -> bool:
    names = by_plain_name(_unwrapped(fields)).keys()
    return ("memory" in names and not _OF_MEM0.isdisjoint(names)) or {"data", "hash"} <= names


def is_graph(fields: Mapping[str, object]) -> bool:
    names = by_plain_name(fields).keys()
    return {"name", "observations"} <= names or {"from", "to", "relationtype"} <= names


def mem0_entries(fields: Mapping[str, object], people: Collection[str]) -> Iterator[Entry]:
    """mem0's own bookkeeping (hashes, scores, categories) is left behind without remark.

    `people` are those whom the file has named so far.
    """
    own = by_plain_name(_unwrapped(fields))
    if "relationship" in own:
        target = own.get("target") or own.get("destination")
        user = own.get("userid") or (next(iter(people)) if len(people) == 1 else None)
        yield _relation(own.get("source"), own["relationship"], target, people, user)
    else:
        own.setdefault("memory", own.pop("data", None))
        yield replace(memory_of(own), remarks=())


def graph_entries(fields: Mapping[str, object], people: Collection[str]) -> Iterator[Entry]:
    own = by_plain_name(fields)
    if "relationtype" in own:
        yield _relation(own.get("from"), own["relationtype"], own.get("to"), people)
        return
    name, kind, observations = own.get("name"), own.get("entitytype"), own.get("observations")
    if not isinstance(name, str) or not name.strip() or not isinstance(observations, list | None):
        raise InvalidInputError("is neither an entity with a name nor a relation")
    if observations is None and not kind:
        raise InvalidInputError("is an entity with neither a type nor observations")
    name = name.strip()
    person = _as_id(name) if str(kind).strip().lower() == "person" else None
    was_shared = bool(person and not _PLAIN_NAME.fullmatch(name))
    if not observations and kind:
        yield _entry(f"{name} is of the type {kind}.", person, was_shared=was_shared)
    for observation in observations or ():
        if isinstance(observation, str) and observation.strip():
            said = observation.strip()
            text = said if said.startswith(f"{name} ") else f"{name}: {said}"
            yield _entry(text, person, was_shared=was_shared)
    if not all(isinstance(observation, str) for observation in observations or ()):
        raise InvalidInputError("has an observation that is not a string")


def _relation(
    source: object, verb: object, target: object, people: Collection[str], user: object = None
) -> Entry:
    if not all(isinstance(part, str) and part.strip() for part in (source, verb, target)):
        raise InvalidInputError("is a relation that lacks an end or a type")
    words = str(verb).replace("_", " ")
    words = words.lower() if words.isupper() else words
    ends = (_as_id(str(end)) for end in (source, target))
    person = user or next((end for end in ends if end in people), None)
    text = " ".join(f"{source} {words} {target}".split())
    return _entry(text, person, was_shared=bool(person))


def _entry(text: str, person: object, *, was_shared: bool) -> Entry:
    return replace(memory_of({"text": text, "person": person}), was_shared=was_shared)


def _as_id(name: str) -> str:
    kept = (
        char if char.isprintable() and char not in '<>"`\ufffd' else "_" for char in normalise(name)
    )
    return "".join(kept)[: limits.NAME_CHARS].strip()


def _unwrapped(fields: Mapping[str, object]) -> Mapping[str, object]:
    """A dump of the vector store has each memory under `payload`."""
    payload = fields.get("payload")
    return {"id": fields.get("id"), **payload} if isinstance(payload, dict) else fields

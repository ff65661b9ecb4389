"""Carries out a plan, in the caller's transaction."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from memsieve.domain.access import View
from memsieve.domain.erasure import ERASED, Change, Mode
from memsieve.domain.memory import Context, Memory
from memsieve.erasure.changes import name_changes, prose_changes
from memsieve.erasure.headings import comparable
from memsieve.erasure.identity import Identity
from memsieve.erasure.plan import Plan
from memsieve.erasure.texts import Cell, Texts
from memsieve.firewall.erasure_door import ErasureDoor, Transaction, digest, pseudonym, remove
from memsieve.store.erasures import Mark, Spans
from memsieve.store.sources import EVERY_SCOPE
from memsieve.text.people import replace_spans
from memsieve.text.quotations import quotations


def erasure_key(door: ErasureDoor, txn: Transaction) -> bytes:
    """One for each namespace, so that a write hashes each of its words once.

    The first is derived, so that a preview knows it.
    """
    secret = door.store.secret(f"erasures {txn.caller.namespace}")
    return next(iter(txn.tables.erasures.keys().values()), secret)


def change_texts(door: ErasureDoor, txn: Transaction, plan: Plan) -> list[Change]:
    """Deletes, redacts and renames, and says what came of it. A preview rolls this back."""
    if not (plan.removals or plan.redactions or plan.renames):
        return []
    texts, records = txn.tables.own(Texts), txn.visible(sorted(plan.removals))
    before = texts.prose()
    redacted = _replaced(_with_quotations(txn, plan.redactions, records), lambda _: ERASED)
    contexts = _redacted_contexts(door, txn, plan)
    _store(door, txn, redacted)
    for memory in txn.tables.memories.load(contexts):
        txn.tables.memories.reword(replace(memory, context=contexts[memory.id]))
    remove(txn, records)
    names = _replaced(_renames_left(txn, plan), partial(pseudonym, erasure_key(door, txn)))
    rename(txn, names)
    txn.refresh()
    after = texts.prose()
    return [*prose_changes(before, after, plan.removals, redacted), *name_changes(names)]


def index_changes(door: ErasureDoor, txn: Transaction, changes: Sequence[Change]) -> None:
    """Embedding is slow, so it waits until the changes are known to stand."""
    ids = {c.id for c in changes if c.action == "redact" and c.field.startswith("memories.")}
    door.reindex(txn, ids)


def keep_out(
    door: ErasureDoor,
    txn: Transaction,
    erasure_id: str,
    identity: Identity,
    plan: Plan,
    memories: list[Memory],
    mode: Mode,
) -> None:
    """Adds to the erasure the marks that it lacks, by which later writes are redacted.

    `memories` are those that the plan touches, as they were before.
    """
    records = [memory for memory in memories if memory.id in plan.removals]
    erasures = txn.tables.erasures
    key, stored = erasures.keys()[erasure_id], erasures.marks(*Mark)
    earlier = [each for each in stored if each.erasure_id in identity.earlier_erasures]
    present = {(each.kind, each.digest) for each in stored if each.erasure_id == erasure_id}

    def mark(kind: Mark, texts: Mapping[str, Spans], *inherited: Mark) -> None:
        """A `person` erasure also suppresses what a `record` erasure before it had found."""
        hashed = {each.digest: each.spans for each in earlier if each.kind in inherited}
        hashed |= {digest(key, text): spans for text, spans in texts.items()}
        if new := {each: spans for each, spans in hashed.items() if (kind, each) not in present}:
            erasures.mark(erasure_id, kind, new)
            erasures.note_change(erasure_id)

    mark(Mark.SUBJECT, {comparable(identity.person.name): ()})
    mark(Mark.PERSON, dict.fromkeys(identity.person_ids, ()), Mark.PERSON)
    mark(Mark.IDENTIFIER, dict.fromkeys(identity.identifier_keys, ()))
    mark(Mark.UNDECIDED, plan.undecided)
    erasures.mark(erasure_id, Mark.REMOVED, {record.id: () for record in records})
    if mode is Mode.RECORD:
        mark(Mark.RECORD, _wholly_theirs(identity, records))
    else:
        redactions = _with_quotations(txn, plan.redactions, records)
        changes = {cell.text: spans for cell, spans in (redactions | plan.renames).items()}
        changes |= {
            memory.own_words: own
            for memory in memories
            if memory.context and (own := _in_own_words(memory, changes.get(memory.text, ())))
        }
        mark(Mark.TEXT, changes | _wholly_theirs(identity, records), Mark.RECORD)
        mark(Mark.SUPPRESSED, dict.fromkeys(identity.suppression_keys, ()), Mark.IDENTIFIER)
        # A text of which nothing is left is not worth importing.
        txn.tables.sources.bury(EVERY_SCOPE, [door.store.fingerprint(ERASED)])


def rewrite(door: ErasureDoor, txn: Transaction, texts: Mapping[Cell, str]) -> None:
    """Changes prose, and everything that was derived from it."""
    _store(door, txn, texts)
    door.reindex(txn, {cell.owner for cell in texts if cell.table == "memories"})


def rename(txn: Transaction, names: Mapping[Cell, str]) -> None:
    for cell, name in names.items():
        txn.tables.own(Texts).rename(cell, name)
    for cell, name in names.items():
        if cell.field == "passages.scope":
            txn.tables.search.announce_scope(name)
        elif cell.field == "memories.person":
            theirs = txn.tables.memories.of_person(name, View())
            txn.tables.search.refile(theirs, name)
            txn.tables.links.refile(theirs, name)


def _store(door: ErasureDoor, txn: Transaction, texts: Mapping[Cell, str]) -> None:
    people = {m.id: m.person for m in txn.tables.memories.load({cell.owner for cell in texts})}
    for cell, text in texts.items():
        txn.tables.own(Texts).rewrite(cell, text)
        if cell.column in ("text", "content"):
            txn.tables.own(Texts).refingerprint(
                cell.table, cell.owner, door.store.fingerprint(text, people.get(cell.owner))
            )


def _redacted_contexts(door: ErasureDoor, txn: Transaction, plan: Plan) -> dict[str, Context]:
    """So that a redacted statement is still itself under another heading."""
    cells = {cell.owner: cell for cell in plan.redactions if cell.column == "text"}
    contexts = {}
    for memory in txn.tables.memories.load(cells):
        spans = plan.redactions[cells[memory.id]]
        text = replace_spans(memory.text, spans, lambda _: ERASED)
        own = replace_spans(memory.own_words, _in_own_words(memory, spans), lambda _: ERASED)
        if memory.context and text != own and text.endswith(own):
            identity = door.store.fingerprint(own, memory.person)
            contexts[memory.id] = Context(len(text) - len(own), memory.is_negated, identity)
    return contexts


def _in_own_words(memory: Memory, spans: Spans) -> Spans:
    lead = len(memory.text) - len(memory.own_words)
    return [(max(start - lead, 0), end - lead) for start, end in spans if end > lead]


def _renames_left(txn: Transaction, plan: Plan) -> dict[Cell, Spans]:
    """Some names went with the records, and their scope now also stands in their tombstones."""
    spans = {cell.text: each for cell, each in plan.renames.items()}
    return {
        cell: plan.renames.get(cell, spans[cell.text])
        for cell in (txn.tables.own(Texts).names(spans.__contains__) if spans else ())
        if cell in plan.renames or cell.table == "tombstones"
    }


def _replaced(cells: Mapping[Cell, Spans], by: Callable[[str], str]) -> dict[Cell, str]:
    return {cell: replace_spans(cell.text, spans, by) for cell, spans in cells.items()}


def _with_quotations(
    txn: Transaction, cells: Mapping[Cell, Spans], records: list[Memory]
) -> dict[Cell, Spans]:
    """Once the name is gone from a session's quotation of a record, nothing could find the rest."""
    texts = {record.text for record in records}
    excerpts = txn.tables.sources.excerpts_among({cell.owner for cell in cells})
    return {
        cell: [*spans, *(span for text in texts for span in quotations(cell.text, text))]
        if cell.table in ("events", "sessions") or cell.owner in excerpts
        else spans
        for cell, spans in cells.items()
    }


def _wholly_theirs(identity: Identity, records: list[Memory]) -> dict[str, Spans]:
    """Records that name them stay out whole if they come again without their `person` id.

    One that does not, such as "Prefers e-mail", may be true of anyone.
    """
    naming = {f.cell.text: [(m.start, m.end) for m in f.mentions] for f in identity.prose}
    texts = {record.text for record in records if record.text in naming}
    texts |= {r.own_words for r in records if _in_own_words(r, naming.get(r.text, ()))}
    return {text: [(0, len(text))] for text in texts}

"""That a place is about someone else is a person's decision. It stands until the text changes."""

import json
from collections import defaultdict
from collections.abc import Collection

from memsieve.domain.erasure import EraseRequest
from memsieve.erasure.case import Case, open_case
from memsieve.erasure.previews import subject_of
from memsieve.erasure.request_tables import Dismissal, Dismissals, Subject
from memsieve.erasure.texts import Texts
from memsieve.firewall.erasure_door import Transaction, digest
from memsieve.store.erasures import Mark

_NO_ID = ""


def open_decided_case(txn: Transaction, key: bytes, request: EraseRequest) -> Case:
    """With the earlier decisions that still hold. `confirm` overrules one."""
    case = open_case(txn, request)
    stored = txn.tables.own(Dismissals).of(subject_of(key, request).name)
    if not stored:
        return case
    people = _meant(txn, key, request, case)
    texts = _texts(txn, key, case, {each.place for each in stored})
    standing = {
        each.place
        for each in stored
        if each.subject.person in people and texts.get(each.place) == each.texts
    }.difference(request.confirm or (), request.dismiss or ())
    if not standing:
        return case
    dismiss = sorted(standing.union(request.dismiss or ()))
    return open_case(txn, request.model_copy(update={"dismiss": dismiss}))


def keep_dismissals(txn: Transaction, key: bytes, request: EraseRequest, case: Case) -> None:
    """Call it after the erasure's own changes, which may redact another part of the same text."""
    subject, dismissals = subject_of(key, request), txn.tables.own(Dismissals)
    places = _texts(txn, key, case, set(request.dismiss or ()))
    for person in {subject.person, *_meant(txn, key, request, case)}:
        for place, texts in places.items():
            dismissals.add(Dismissal(Subject(subject.name, person), place, texts))


def _meant(txn: Transaction, key: bytes, request: EraseRequest, case: Case) -> set[str]:
    """Hashed `person` ids. What is not about one bearer of a name may well be about the other."""
    identity = case.identity
    if ids := {*identity.person_ids, *filter(None, [request.person])}:
        return {digest(key, each) for each in ids}
    marks = [] if identity.lookalike_records else txn.tables.erasures.marks(Mark.PERSON)
    return {_NO_ID, *(m.digest for m in marks if m.erasure_id in identity.earlier_erasures)}


def _texts(txn: Transaction, key: bytes, case: Case, places: Collection[str]) -> dict[str, str]:
    """For each of these ids, a keyed hash of what now stands where the doubt arose."""
    texts = defaultdict(set)
    for found in case.identity.names:
        if found.cell.owner in places and not all(each.certain for each in found.mentions):
            texts[found.cell.owner].add(found.cell.text)
    fields = {(f.cell.owner, f.cell.column) for f in case.identity.prose if f.cell.owner in places}
    for cell in txn.tables.own(Texts).prose() if fields else ():
        if (cell.owner, cell.column) in fields:
            texts[cell.owner].add(cell.text)
    return {place: digest(key, json.dumps(sorted(each))) for place, each in texts.items()}

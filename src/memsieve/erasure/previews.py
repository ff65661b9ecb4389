"""Holds an erasure to what its preview showed, which the store knows only by keyed hashes."""

import json
from collections.abc import Sequence

from memsieve.domain.erasure import Change, EraseRequest, LiftRequest
from memsieve.erasure.case import Case
from memsieve.erasure.headings import comparable
from memsieve.erasure.request_tables import Previews, Shown, Subject
from memsieve.erasure.texts import Texts
from memsieve.firewall.erasure_door import Transaction, digest


def subject_of(key: bytes, request: LiftRequest) -> Subject:
    person = digest(key, request.person) if request.person else ""
    return Subject(digest(key, comparable(request.name)), person)


def note_preview(
    txn: Transaction, key: bytes, request: EraseRequest, case: Case, changes: Sequence[Change]
) -> str:
    """Returns its token."""
    doubtful = {each.id for each in case.plan.review}
    cells = txn.tables.own(Texts).prose() if doubtful else []
    doubts = frozenset(
        _place(key, cell.owner, cell.field, cell.text) for cell in cells if cell.owner in doubtful
    )
    shown = Shown(
        subject_of(key, request), _caller(txn, key), _hashed(key, request, changes), doubts
    )
    close_previews(txn, key, request)
    txn.tables.own(Previews).add(shown)
    return _token(key, shown.changes)


def is_as_shown(
    txn: Transaction, key: bytes, request: EraseRequest, changes: Sequence[Change]
) -> bool:
    """Also true if nothing was shown. A doubtful place that is confirmed now may be redacted."""
    actual = _hashed(key, request, changes)
    confirmed = {
        _place(key, change.id, change.field, change.before)
        for change in changes
        if change.action != "delete" and change.id in (request.confirm or ())
    }

    def showed_it(shown: Shown) -> bool:
        decided = confirmed & shown.doubts
        return all(each.partition(" ")[0] in decided for each in actual ^ shown.changes)

    seen = _seen(txn, key, request)
    is_free = request.plan == _token(key, actual) or not (request.plan or seen)
    return is_free or any(map(showed_it, seen))


def with_news(
    txn: Transaction, key: bytes, request: EraseRequest, changes: Sequence[Change]
) -> list[Change]:
    """Marks what the caller was not shown, if it is known what they were."""
    seen = {each for shown in _seen(txn, key, request) for each in shown.changes}
    return [
        each.model_copy(update={"is_new": bool(seen) and _hash(key, each) not in seen})
        for each in changes
    ]


def close_previews(txn: Transaction, key: bytes, request: EraseRequest) -> None:
    """The caller's own. Another admin's preview goes on binding that admin."""
    subject, previews = subject_of(key, request), txn.tables.own(Previews)
    for each in previews.of(subject):
        if each.caller == _caller(txn, key) and each.subject.may_be(subject):
            previews.drop(each)


def _seen(txn: Transaction, key: bytes, request: EraseRequest) -> list[Shown]:
    """The preview that the token names. Without a token, the caller's own."""
    previews = txn.tables.own(Previews).of(subject_of(key, request))
    if request.plan is None:
        return [each for each in previews if each.caller == _caller(txn, key)]
    return [each for each in previews if _token(key, each.changes) == request.plan]


def _hashed(key: bytes, request: EraseRequest, changes: Sequence[Change]) -> frozenset[str]:
    """With the name and the mode, which decide what is suppressed."""
    asked = digest(key, f"{request.mode} {comparable(request.name)}")
    return frozenset([asked, *(_hash(key, change) for change in changes)])


def _hash(key: bytes, change: Change) -> str:
    # Which columns hold a name changes with every read by an agent of that name.
    where = ("", "") if change.action == "rename" else (change.id, change.field)
    return f"{_place(key, *where, change.before)} {digest(key, json.dumps(change.after))}"


def _place(key: bytes, owner: str, field: str, text: str) -> str:
    return digest(key, json.dumps([owner, field, text]))


def _token(key: bytes, changes: frozenset[str]) -> str:
    return "plan_" + digest(key, json.dumps(sorted(changes)))


def _caller(txn: Transaction, key: bytes) -> str:
    return digest(key, f"caller {txn.caller.name}")

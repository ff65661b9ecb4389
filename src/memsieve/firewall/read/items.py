"""A program's item is stored as a record, and may have its fact stored beside it."""

from collections.abc import Iterable, Iterator

from memsieve.domain.memory import ITEM, Kind
from memsieve.domain.results import Verdict
from memsieve.firewall.read.recall import Hit
from memsieve.firewall.transaction import Transaction

_MOST_SPELLINGS = 20


def items_once(txn: Transaction, hits: Iterable[Hit]) -> Iterator[Hit]:
    """The better match of the two. A record is never judged, so it goes by its fact's verdict."""
    as_record: dict[tuple[str, str | None], bool] = {}
    for hit in hits:
        verdict = hit.verdict
        if (verdict.subject or "").startswith(ITEM):
            is_record = verdict.kind is Kind.RECORD
            if is_record and _is_contested(txn, verdict):
                continue
            if as_record.setdefault((verdict.scope, verdict.subject), is_record) != is_record:
                continue
        yield hit


def _is_contested(txn: Transaction, record: Verdict) -> bool:
    view, subjects = txn.caller.view.only(record.scope), [record.subject or ""]
    ids = txn.tables.memories.newest(view, _MOST_SPELLINGS, None, [Kind.FACT], subjects)
    return any(
        not (fact.passed or fact.included_in) or fact.partly_replaced_by or fact.disputed_with
        for fact in txn.verdicts(txn.visible(ids))
        if fact.subject == record.subject
    )

"""Certifies an erasure once, and makes its receipt again for whoever asks by the same name.

The evidence holds ids and counts, so it can be stored. The name and the identifiers come from the
request, and the salts from the erasure's key.
"""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

from memsieve.clients.catalog import CLIENTS
from memsieve.domain.certificates import Issued, ProbeCount, Statement
from memsieve.domain.erasure import ERASED, EraseRequest, ErasureOutcome, Mode, PersonAudit, Probing
from memsieve.erasure.case import CHECKED, NOT_COVERED
from memsieve.erasure.certificate.issuing import issue, reopen
from memsieve.erasure.certificate.ledger import sound_certificate
from memsieve.erasure.headings import comparable
from memsieve.erasure.request_tables import Results, StoredResult
from memsieve.erasure.texts import Texts
from memsieve.firewall.erasure_door import ErasureDoor, Transaction, digest
from memsieve.store.erasures import Tallies
from memsieve.text.people import Person
from memsieve.text.people.frequencies import is_word

_PROBE_TEXTS = {"query", "problem"}
_WORD = re.compile(r"[^\W\d_]{2,}")
_CLIENT_WORDS = {word for client in CLIENTS for word in _WORD.findall(client.name)}


@dataclass(frozen=True, slots=True)
class Certified:
    """A certificate in the ledger, with what was stored beside it."""

    issued: Issued
    erasure_id: str
    is_same_request: bool
    findings: dict[str, Any]

    @property
    def verdict(self) -> ErasureOutcome:
        return ErasureOutcome(self.issued.certificate["verdict"])


def outcomes(probing: Probing) -> dict[str, Any]:
    """Without the questions, which quote their records."""
    return probing.model_dump(mode="json", exclude={"results": {"__all__": _PROBE_TEXTS}})


def probing_of(stored: dict[str, Any]) -> Probing:
    results = [each | {"query": ""} for each in stored["results"]]
    return Probing.model_validate(stored | {"results": results})


def certify(
    door: ErasureDoor,
    txn: Transaction,
    request: EraseRequest,
    erasure_id: str,
    tallies: Tallies,
    audit: PersonAudit,
) -> Certified:
    findings = {
        **tallies.findings,
        "after": outcomes(audit.after),
        "in_files": sum(place.field == "bytes" for place in audit.remaining),
        "in_tables": sum(place.field != "bytes" for place in audit.remaining),
    }
    key = txn.tables.erasures.keys()[erasure_id]
    statement = _statement(door, request, tallies, audit)
    asked = {"name": request.name, "mode": request.mode.value}
    issued = issue(txn, door.settings, statement, asked, _evidence(request, findings), key)
    txn.tables.own(Results).add(
        StoredResult(issued.certificate["id"], erasure_id, _asked(key, request), findings)
    )
    return Certified(issued, erasure_id, True, findings)


def certified(
    door: ErasureDoor, txn: Transaction, request: EraseRequest, erasure_ids: Collection[str]
) -> list[Certified]:
    """The certificates of these erasures that still verify, newest first."""
    keys, found = txn.tables.erasures.keys(), []
    for each in txn.tables.own(Results).of(erasure_ids):
        if certificate := sound_certificate(door, txn, each.certificate_id):
            key, evidence = keys[each.erasure_id], _evidence(request, each.findings)
            asked = ({"name": n, "mode": certificate["mode"]} for n in _spellings(request.name))
            issued = Issued(
                certificate=certificate, receipt=reopen(certificate, key, asked, evidence)
            )
            is_same = each.request == _asked(key, request)
            found.append(Certified(issued, each.erasure_id, is_same, each.findings))
    return found


def first_result(earlier: Sequence[Certified], verdict: ErasureOutcome) -> Certified | None:
    """The certificate that already says this: the same request's last, or the last of all."""
    last = [each for each in earlier if each.is_same_request][:1] + list(earlier[:1])
    return next((each for each in last if each.verdict is verdict), None)


def _statement(
    door: ErasureDoor, request: EraseRequest, tallies: Tallies, audit: PersonAudit
) -> Statement:
    probe = audit.after.of_mirror
    checked, not_covered = door.mirror.coverage(probe) if door.mirror and probe else ([], [])
    return Statement(
        verdict=audit.verdict,
        mode=request.mode,
        removed=tallies.removed,
        redacted=tallies.redacted,
        ambiguous=len(audit.ambiguous),
        before=ProbeCount(probes=tallies.probes, leaks=tallies.leaks),
        after=ProbeCount(probes=audit.after.probes, leaks=audit.after.leaks),
        checked=[*CHECKED, *door.store.engine.checked, *checked],
        not_covered=[*NOT_COVERED, *door.store.engine.not_covered]
        + ["Mentions in other records, which `record` mode leaves"] * (request.mode is Mode.RECORD)
        + not_covered,
        agents_handed=list(tallies.agents),
    )


def _evidence(request: EraseRequest, findings: dict[str, Any]) -> list[dict[str, Any]]:
    decisions = {name: sorted(getattr(request, name) or ()) for name in ("confirm", "dismiss")}
    return [
        {"stage": "request", **_details(request)},
        {"stage": "decisions", **decisions},
        *(
            {"stage": stage, **result}
            for stage in ("before", "after")
            for result in findings[stage]["results"]
        ),
        {"stage": "tables", "remaining": findings["in_tables"]},
        {"stage": "bytes", "remaining": findings["in_files"]},
    ]


def _details(request: EraseRequest) -> dict[str, Any]:
    return {
        "person": request.person,
        "aliases": sorted(request.aliases or ()),
        "identifiers": sorted(request.identifiers or ()),
    }


def _asked(key: bytes, request: EraseRequest) -> str:
    return digest(key, json.dumps([comparable(request.name), request.mode, _details(request)]))


def _spellings(name: str) -> Iterator[str]:
    """The commitment is to the name as it was typed, which was perhaps in another case."""
    for spelling in (name, normalize("NFC", " ".join(name.split()))):
        yield from (spelling, spelling.title(), spelling.lower(), spelling.upper())


def handed_to(txn: Transaction, ids: Collection[str]) -> list[str]:
    """The agents that had been handed these memories."""
    return sorted({d.agent for each in ids for d in txn.tables.activity.deliveries(each)})


def for_the_ledger(txn: Transaction, key: bytes, ids: Collection[str], person: Person) -> list[str]:
    """No later erasure can reach the ledger, so nobody's name may enter it."""
    parts = {comparable(word) for name in (person.name, *person.aliases) for word in name.split()}
    parts |= {comparable(each) for each in person.identifiers}

    def listed(agent: str) -> str:
        if any(len(part) > 2 and part in comparable(agent) for part in parts):
            return ERASED
        return f"agent-{digest(key, f'agent {agent}')[:8]}" if _is_personal(txn, agent) else agent

    return sorted(set(map(listed, handed_to(txn, ids))))


def _is_personal(txn: Transaction, agent: str) -> bool:
    """An address, two words that are not English, or words that the store writes as a name."""
    words = [each for each in _WORD.findall(agent.lower()) if each not in _CLIENT_WORDS]
    if "@" in agent or sum(not is_word(each) for each in words) > 1:
        return True
    as_a_name = " ".join(words).title()
    return len(words) > 1 and bool(txn.tables.own(Texts).prose(lambda text: as_a_name in text))

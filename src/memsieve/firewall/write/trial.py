"""Audits memories that live elsewhere, by running them through a scratch store."""

from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

from memsieve.domain.access import DEFAULT_SCOPE, Caller, Role
from memsieve.domain.memory import Origin
from memsieve.domain.requests import Claim, ScreenRequest
from memsieve.domain.results import Audit
from memsieve.firewall.core import Firewall
from memsieve.firewall.write.admission import Admitter
from memsieve.firewall.write.screening import Provenance, Screening
from memsieve.store.store import Store


def screen(firewall: Firewall, request: ScreenRequest) -> Audit:
    """One verdict for each memory, in the order given. Among undated ones, the last is newest."""
    provenance = Provenance(Origin.AGENT, firewall.caller.name, datetime.now(UTC))
    with closing(Store(None)) as store:
        scratch = replace(
            firewall, store=store, caller=Caller(provenance.name, Role.ADMIN), mirror=None
        )
        screening, admitter = Screening(scratch), Admitter(scratch)
        ids = []
        for item in request.memories:
            claim = Claim.of(text=item.text, created_at=item.created_at)
            memory = screening.screen(claim, DEFAULT_SCOPE, provenance)
            if not firewall.caller.anonymous:  # who must not run up the LLM's bill
                admitter.rehearse([memory])
            with scratch.writing() as txn:
                ids.append(admitter.admit(txn, memory))
        with scratch.reading() as txn:
            return Audit.of(txn.verdicts(txn.visible(ids)), firewall.models.problems)

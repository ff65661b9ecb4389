"""The one way in. Every memory is screened, judged and committed through here."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime

from memsieve.domain import answers, requests, results, retention
from memsieve.domain.access import DEFAULT_SCOPE, Caller, Role
from memsieve.domain.memory import Memory, Origin, Revision, Session
from memsieve.firewall.core import Firewall
from memsieve.firewall.gate import Gate
from memsieve.firewall.write import amend, backlog, deleting, forget, pruning, remember, rulings
from memsieve.firewall.write.admission import Admitter
from memsieve.firewall.write.revisions import Update
from memsieve.firewall.write.screening import Provenance, Screening
from memsieve.firewall.writing import Writing
from memsieve.store.store import Store

__all__ = ["Intake", "Provenance", "Writing"]


class Intake(Screening):
    """For one call. It fails with ConflictError if a person is erased while that is prepared.

    An importer calls `screen` for each memory, `rehearse` for them all, and admits them in
    `writing`.
    """

    def __init__(self, firewall: Firewall) -> None:
        super().__init__(firewall)
        self.gate, self.models = Gate(firewall), firewall.models
        self._admitter = Admitter(firewall)

    def remember(
        self, request: requests.RememberRequest, cite: Sequence[str] = ()
    ) -> results.Remembered:
        return remember.remember(self._firewall, self, request, cite)

    def update(self, memory_id: str, request: requests.UpdateRequest) -> results.Verdict:
        return amend.update(self._firewall, memory_id, request)

    def feedback(self, request: requests.FeedbackRequest) -> results.Verdict:
        return amend.feedback(self._firewall, self, request)

    def rate_answer(self, request: answers.RatingRequest) -> answers.Rated:
        return amend.rate_answer(self._firewall, self, request)

    def settle(self, request: requests.RulingRequest) -> results.Verdict:
        return rulings.rule(self._firewall, request)

    def forget(self, request: requests.ForgetRequest) -> results.Forgotten:
        return forget.forget(self._firewall, self, request)

    def delete_session(
        self, session: Session, request: retention.DeleteSessionRequest
    ) -> retention.SessionDeletion:
        return deleting.delete_session(self._firewall, session, request)

    def prune(self, request: retention.PruneRequest) -> retention.Pruned:
        return pruning.prune(self._firewall, request)

    def try_out(self, request: requests.ScreenRequest) -> results.Audit:
        """In a scratch store, so that nothing is kept. Among undated ones, the last is newest."""
        provenance = Provenance(Origin.AGENT, self.caller.name, datetime.now(UTC))
        admin, ids = Caller(self.caller.name, Role.ADMIN), []
        firewall = replace(self._firewall, caller=admin, mirror=None)
        if not self.caller.anonymous:  # who cannot be told apart
            asker = f"{self.caller.namespace}\n{self.caller.name}"
            firewall = replace(firewall, models=self.models.remembering(asker))
        with closing(Store(None)) as store:
            scratch = Intake(replace(firewall, store=store))
            for item in request.memories:
                person = item.person or request.person
                claim = requests.Claim.of(text=item.text, created_at=item.created_at, person=person)
                memory = scratch.screen(claim, DEFAULT_SCOPE, provenance)
                memory = replace(memory, id=item.id or memory.id)
                if not self.caller.anonymous:  # who must not run up the LLM's bill
                    scratch.rehearse([memory])
                with scratch.writing() as writing:
                    ids.append(writing.admit(memory))
            with scratch.gate.reading() as reading:
                found = reading.verdicts(ids)
        # A repeat has joined its original, and shares its verdict.
        verdicts = [
            verdict.model_copy(update={"memory_id": item.id or verdict.memory_id})
            for item, verdict in zip(request.memories, found, strict=True)
        ]
        return results.Audit.of(verdicts, self.models.problems)

    def catch_up(self) -> bool:
        return backlog.catch_up(self._firewall)

    def rehearse(self, memories: Iterable[Memory]) -> None:
        self._admitter.rehearse(memories)

    def unstored(
        self, revision: Revision, statements: list[Memory], *, is_dated: bool
    ) -> list[Memory]:
        """The statements of a file that are new or have moved, and so are worth rehearsing."""
        self._admitter.anchoring.prepare(statements)
        with self._firewall.reading() as txn:
            update = Update(txn, revision, statements, is_dated=is_dated)
        return [*update.new, *update.moved]

    @contextmanager
    def writing(self) -> Iterator[Writing]:
        # Its vectors and judgements go with this write, or they would grow with an import.
        admitter, self._admitter = self._admitter, Admitter(self._firewall)
        with self._firewall.writing(self.generation) as txn:
            yield Writing(txn, admitter)

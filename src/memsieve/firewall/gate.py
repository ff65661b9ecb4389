"""The one way out: visibility, then the checks, then a second redaction."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from memsieve.domain import answers, requests, results
from memsieve.domain.access import View
from memsieve.firewall import placement
from memsieve.firewall.core import Firewall
from memsieve.firewall.read import answer, briefing, digest, handover, pack
from memsieve.firewall.read.briefing import Listener
from memsieve.firewall.read.fence import excerpt
from memsieve.firewall.read.handover import QUOTED, READ
from memsieve.firewall.read.reading import ID_IS_TAKEN, Reading, SessionSoFar
from memsieve.firewall.read.recall import Recall
from memsieve.firewall.write.backlog import catch_up
from memsieve.worktree.scopes import Repository

__all__ = [
    "ID_IS_TAKEN",
    "QUOTED",
    "READ",
    "Gate",
    "Listener",
    "Reading",
    "SessionSoFar",
    "excerpt",
]


class Gate:
    """What one caller may read. The calls that serve agents log what they hand over."""

    def __init__(self, firewall: Firewall) -> None:
        self._firewall = firewall
        self.caller = firewall.caller

    def pack(self, request: requests.PackRequest) -> results.Pack:
        return pack.pack(self._firewall.for_person(request.person), request)

    def audit(self, request: requests.AuditRequest) -> results.Audit:
        return pack.audit(self._firewall.for_person(request.person), request)

    def ask(self, request: answers.AskRequest) -> answers.Answer:
        return answer.ask(self._firewall.for_person(request.person), request)

    def digest(self, request: requests.DigestRequest) -> results.Digest:
        return digest.digest(self._firewall.for_person(request.person), request)

    def rules(self, request: requests.DigestRequest) -> results.Rules:
        return digest.rules(self._firewall.for_person(request.person), request)

    def newest_rules(
        self, view: View, is_wanted: Callable[[results.Verdict], bool]
    ) -> results.Rules:
        return digest.newest_rules(self._firewall, view, is_wanted)

    def brief_at_prompt(self, listener: briefing.Listener, prompt: str) -> str:
        return briefing.at_prompt(self._firewall, listener, prompt)

    def brief_at_start(self, listener: briefing.Listener, *, is_subagent: bool) -> str:
        return briefing.at_start(self._firewall, listener, is_subagent=is_subagent)

    def restart_conversation(self, conversation: str) -> None:
        pack.restart_conversation(self._firewall, conversation)

    def recall(self, query: str) -> Recall:
        """For `Reading.hits`. It embeds the query, so it is made before the snapshot."""
        catch_up(self._firewall)
        return Recall(query, self._firewall.models)

    @contextmanager
    def reading(self, person: str | None = None) -> Iterator[Reading]:
        with self._firewall.for_person(person).reading() as txn:
            yield Reading(txn)

    def record(self, call: str, result: object) -> None:
        """Logs whatever stored text a result holds."""
        handover.record_result(self._firewall, call, result)

    def record_export(self, lines: Iterator[str]) -> Iterator[str]:
        return handover.recording_export(self._firewall, lines)

    def scope_of(self, where: Repository | Path) -> str:
        return placement.scope_of(self._firewall, where)

    def scopes_passed_over(self, repository: Repository) -> list[str]:
        return placement.scopes_passed_over(self._firewall, repository)

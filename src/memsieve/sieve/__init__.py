"""Sieve: the Python API, and the one object that every other interface calls."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import EllipsisType
from typing import Any, Self

from memsieve.domain import answers, erasure, requests, results
from memsieve.domain.access import DEFAULT_NAMESPACE, DEMO_NAMESPACE, LOCAL_ADMIN, Caller, Role
from memsieve.domain.certificates import Ledger, Verification
from memsieve.domain.demo import Demo
from memsieve.domain.findings import CheckReport
from memsieve.domain.requests import DEFAULT_PAGE, DEFAULT_TOP_K
from memsieve.domain.settings import Settings, load_settings
from memsieve.firewall import (
    activity,
    amend,
    browse,
    forget,
    graph,
    keys,
    pack,
    remember,
    review,
    screen,
    sign_ins,
    story,
    timeline,
)
from memsieve.firewall.callers import in_folder, in_project, local_caller
from memsieve.firewall.gate import Firewall
from memsieve.firewall.handover import record_result
from memsieve.inference.models import Models
from memsieve.sieve.base import Place, When, logs_itself, naming_written_copies
from memsieve.sieve.capture import CaptureCalls
from memsieve.sieve.console import ConsoleCalls
from memsieve.sieve.impact import ImpactCalls
from memsieve.sieve.privacy import PrivacyCalls
from memsieve.sieve.upkeep import UpkeepCalls
from memsieve.store.store import Store
from memsieve.text.secrets import Redactor

__all__ = ["CheckReport", "Demo", "Ledger", "Sieve", "Verification", "erasure"]


class Sieve(CaptureCalls, PrivacyCalls, ImpactCalls, UpkeepCalls, ConsoleCalls):
    """A store, seen by one caller. Safe to share between threads. Make one with `Sieve.open`."""

    @classmethod
    def open(
        cls,
        home: Place | None = None,
        *,
        namespace: str = DEFAULT_NAMESPACE,
        agent: str | None = None,
        project: Place | None = None,
    ) -> Self:
        """Opens the store in `home` (default: MEMSIEVE_HOME), creating it if need be.

        The caller is the local admin, or with `agent` a writer of that name. If `project` is a
        folder in a git repository, calls that name no scope use that repository's. Any other
        folder is a scope of its own for an agent.
        """
        settings = load_settings(home)
        role = Role.ADMIN if agent is None else Role.WRITER
        caller = local_caller(LOCAL_ADMIN if agent is None else agent, role, namespace, project)
        store = Store.open(settings)
        firewall = Firewall(store, Models(settings), Redactor(), settings, caller)
        if settings.cognee:
            from memsieve.firewall.mirror.service import Mirror

            firewall = replace(firewall, cognee=Mirror(store, settings.home, settings.cognee))
        return cls(firewall)

    def close(self) -> None:
        if self._firewall.cognee:
            self._firewall.cognee.close()
        self._firewall.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def with_key(self, key: str) -> "Sieve":
        """The same open store, as the holder of an API key sees it."""
        return self._as(keys.authenticate(self._firewall.store, key))

    def whoami(self) -> results.Identity:
        caller = self._firewall.caller
        return results.Identity(
            name=caller.name,
            role=caller.role,
            namespace=caller.namespace,
            scopes=list(caller.grants),
            project=caller.project,
        )

    @logs_itself
    def remember(
        self,
        text: str,
        *,
        subject: str | None = None,
        kind: str = "fact",
        scope: str | None = None,
        created_at: When | None = None,
        expires_at: When | None = None,
        supersedes: str | None = None,
        evidence: Sequence[str] | None = None,
        verified: bool | None = None,
        trust_score: float | None = None,
        agents: Sequence[str] | None = None,
        person: str | None = None,
        cite: Sequence[str] = (),
    ) -> results.Remembered:
        """`cite` takes `FILE`, `FILE:LINE` or a command such as `make test`."""
        request = requests.RememberRequest.of(
            text=text,
            subject=subject,
            kind=kind,
            scope=scope,
            created_at=created_at,
            expires_at=expires_at,
            supersedes=supersedes,
            evidence=evidence,
            verified=verified,
            trust_score=trust_score,
            agents=agents,
            person=person,
        )
        result = remember.remember(
            self._firewall.watched(), request, [cite] if isinstance(cite, str) else cite
        )
        record_result(self._firewall, "possible conflicts", result.possible_conflicts)
        return result

    @logs_itself
    def audit(
        self,
        query: str,
        *,
        top_k: int = DEFAULT_TOP_K,
        scope: str | None = None,
        as_of: When | None = None,
    ) -> results.Audit:
        request = requests.AuditRequest.of(query=query, top_k=top_k, scope=scope, as_of=as_of)
        return pack.audit(self._firewall, request)

    @logs_itself
    def pack(
        self,
        query: str,
        *,
        top_k: int = DEFAULT_TOP_K,
        scope: str | None = None,
        as_of: When | None = None,
        max_tokens: int | None = None,
        conversation: str | None = None,
    ) -> results.Pack:
        """With a `conversation` id, what its earlier packs included is not included again."""
        request = requests.PackRequest.of(
            query=query,
            top_k=top_k,
            scope=scope,
            as_of=as_of,
            max_tokens=max_tokens,
            conversation=conversation,
        )
        return pack.pack(self._firewall, request)

    @logs_itself
    def screen(self, memories: Iterable[Mapping[str, Any]]) -> results.Audit:
        """Audits `{"text", "created_at"?}` items against each other, and stores nothing."""
        return screen.screen(self._firewall, requests.ScreenRequest.of(memories=memories))

    @logs_itself
    def digest(
        self,
        *,
        scope: str | None = None,
        query: str | None = None,
        kind: str | None = None,
        max_tokens: int | None = None,
    ) -> results.Digest:
        """Passing memories by scope and subject."""
        request = requests.DigestRequest.of(
            scope=scope, query=query, kind=kind, max_tokens=max_tokens
        )
        return browse.digest(self._firewall, request)

    @logs_itself
    def rules(self, query: str | None = None, *, scope: str | None = None) -> results.Rules:
        """The `rule` memories that pass: those that match `query`, or else the newest."""
        request = requests.DigestRequest.of(scope=scope, query=query or None)
        return browse.rules(self._firewall, request)

    def memories(
        self, *, scope: str | None = None, limit: int = DEFAULT_PAGE, cursor: str | None = None
    ) -> results.MemoryPage:
        """Newest first."""
        with self._firewall.reading() as gate:
            return browse.page(gate, _page(scope, limit, cursor))

    def memory(self, memory_id: str) -> results.Story:
        with self._firewall.reading() as gate:
            return story.story(gate, _checked_id(memory_id))

    def update(
        self,
        memory_id: str,
        *,
        agents: Sequence[str] | EllipsisType | None = ...,
        verified: bool | EllipsisType = ...,
        expires_at: When | EllipsisType | None = ...,
    ) -> results.Verdict:
        """Changes the fields given. None clears `agents` or `expires_at`."""
        given = {"agents": agents, "verified": verified, "expires_at": expires_at}
        request = requests.UpdateRequest.of(**{k: v for k, v in given.items() if v is not ...})
        return amend.update(self._firewall, _checked_id(memory_id), request)

    def forget(self, memory_id: str, *, reason: str | None = None) -> results.Forgotten:
        request = requests.ForgetRequest.of(memory_id=memory_id, reason=reason)
        return naming_written_copies(self._firewall, lambda: forget.forget(self._firewall, request))

    def feedback(self, memory_id: str, outcome: str, *, note: str | None = None) -> results.Verdict:
        """`outcome` is `helped` or `wrong`."""
        request = requests.FeedbackRequest.of(memory_id=memory_id, outcome=outcome, note=note)
        return amend.feedback(self._firewall.watched(), request)

    def review(self, *, scope: str | None = None, limit: int = DEFAULT_PAGE) -> results.Review:
        return review.queue(self._firewall, _page(scope, limit, None))

    def settle(
        self, memory_id: str, ruling: str, *, other_id: str | None = None
    ) -> results.Verdict:
        """`ruling` is `keep`, `keep_both`, `release` or `undo`."""
        request = requests.RulingRequest.of(memory_id=memory_id, ruling=ruling, other_id=other_id)
        return review.rule(self._firewall, request)

    def sessions(
        self, *, scope: str | None = None, limit: int = DEFAULT_PAGE, cursor: str | None = None
    ) -> results.SessionPage:
        with self._firewall.reading() as gate:
            return timeline.sessions(gate, _page(scope, limit, cursor))

    def timeline(self, session_id: str, *, scope: str | None = None) -> results.Timeline:
        request = requests.TimelineRequest.of(session_id=session_id, scope=scope)
        with self._firewall.reading() as gate:
            return timeline.timeline(gate, request)

    def graph(
        self, *, scope: str | None = None, limit: int = DEFAULT_PAGE, cursor: str | None = None
    ) -> results.Graph:
        with self._firewall.reading() as gate:
            return graph.graph(gate, _page(scope, limit, cursor))

    def activity(
        self, *, scope: str | None = None, limit: int = DEFAULT_PAGE, cursor: str | None = None
    ) -> results.Activity:
        with self._firewall.reading() as gate:
            return activity.activity(gate, _page(scope, limit, cursor))

    @logs_itself
    def ask(
        self,
        question: str,
        *,
        scope: str | None = None,
        top_k: int = DEFAULT_TOP_K,
        as_of: When | None = None,
    ) -> answers.Answer:
        """An answer from the memories that pass, with citations."""
        from memsieve.firewall.answer import ask

        request = answers.AskRequest.of(question=question, scope=scope, top_k=top_k, as_of=as_of)
        return ask(self._firewall, request)

    def rate_answer(
        self, answer_id: str, outcome: str, *, note: str | None = None
    ) -> answers.Rated:
        """Feedback on each memory that an answer cited."""
        from memsieve.firewall.answer import rate_answer

        request = answers.RatingRequest.of(answer_id=answer_id, outcome=outcome, note=note)
        return rate_answer(self._firewall.watched(), request)

    def create_key(
        self, name: str, role: str, *, namespace: str | None = None, scopes: Sequence[str] = ()
    ) -> results.NewKey:
        """The result holds the key itself, which is not stored and cannot be shown again."""
        namespace = self._firewall.caller.namespace if namespace is None else namespace
        request = requests.KeyRequest.of(name=name, role=role, namespace=namespace, scopes=scopes)
        return keys.create_key(self._firewall, request)

    def keys(self) -> results.KeyList:
        return keys.list_keys(self._firewall)

    def revoke_key(self, name: str, *, namespace: str | None = None) -> results.KeyInfo:
        return keys.revoke_key(
            self._firewall, requests.RevokeRequest.of(name=name, namespace=namespace)
        )

    # The rest is for the servers in this package, and is no part of the public API.

    @property
    def _settings(self) -> Settings:
        return self._firewall.settings

    @property
    def _lacks_project(self) -> bool:
        caller = self._firewall.caller
        return caller.must_name_scope and not caller.grants

    def _as_guest(self) -> "Sieve":
        return self._as(Caller("guest", Role.READER, DEMO_NAMESPACE, local=False, anonymous=True))

    def _signed_in(self, token: str) -> "Sieve":
        return self._as(sign_ins.resume(self._firewall.store, token))

    def _in_project(self, scope: str | None) -> "Sieve":
        return self._as(in_project(self._firewall.caller, scope))

    def _in_folder(self, folder: Path) -> "Sieve":
        return self._as(in_folder(self._firewall.caller, folder))

    def _briefed(self) -> "Sieve":
        return self._as(replace(self._firewall.caller, is_briefed=True))

    def _without_project(self) -> "Sieve":
        return self._as(replace(self._firewall.caller, must_name_scope=True))

    def _restart_conversation(self, conversation: str) -> None:
        pack.restart_conversation(self._firewall, conversation)

    def _warm_up(self) -> None:
        self._firewall.warm_up()

    def _as(self, caller: Caller) -> "Sieve":
        return Sieve(replace(self._firewall, caller=caller))


def _page(scope: str | None, limit: int, cursor: str | None) -> requests.PageRequest:
    return requests.PageRequest.of(scope=scope, limit=limit, cursor=cursor)


def _checked_id(memory_id: str) -> str:
    return requests.MemoryRequest.of(memory_id=memory_id).memory_id

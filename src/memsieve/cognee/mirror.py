"""Cognee as the firewall's `Mirror`, and the few calls that `Sieve` makes on it.

A process that lacks Cognee's settings has one too, since the store may be mirrored all the same.
"""

from collections.abc import Callable

from memsieve.cognee import audit, doctor
from memsieve.cognee.client import Cognee, CogneeError
from memsieve.cognee.consulting import Consultation
from memsieve.cognee.link import Link
from memsieve.cognee.queue import Queue
from memsieve.domain.access import DEMO_NAMESPACE, Caller, View
from memsieve.domain.erasure import Place, ProbeResult
from memsieve.domain.errors import ForbiddenError, InvalidInputError, StoreError
from memsieve.domain.settings import Settings
from memsieve.domain.upkeep import Diagnosis, Doctor
from memsieve.firewall.tenants import Tenants
from memsieve.text.needles import Needles

_NOT_CONFIGURED = "Cognee is not configured: set MEMSIEVE_COGNEE_URL, or MEMSIEVE_COGNEE_MODE=sdk"
_LESSONS_SHOWN = 4


class CogneeMirror:
    def __init__(self, tenants: Tenants, settings: Settings) -> None:
        self._tenants, self._home = tenants, settings.home
        self.link = Link(tenants, settings.home, settings.cognee) if settings.cognee else None

    def committed(self, namespace: str) -> None:
        if link := self._link_for(namespace):
            link.written(namespace)

    def nominate(
        self, caller: Caller, query: str, view: View, warnings: list[str]
    ) -> dict[str, float]:
        link = self._link_for(caller.namespace)
        return Consultation(link, caller, query, view).nominees(warnings) if link else {}

    def answer(self, caller: Caller, query: str, view: View, warnings: list[str]) -> str:
        link = self._link_for(caller.namespace)
        # Hooks and the stdio server never show the baseline, so they do not wait for it.
        if not (link and link.settings.graph_answer) or (caller.local and not caller.is_admin):
            return ""
        if view.person:  # without its access control, Cognee answers from everyone's datasets
            return ""
        return Consultation(link, caller, query, view).graph_answer(warnings)

    def purge(self, namespace: str) -> str | None:
        problem = self._purge(namespace)
        return problem and f"Cognee may hold a copy until it has caught up: {problem}."

    def drop(self, caller: Caller) -> int:
        if (link := self.link) is None:
            return 0
        layouts = [link.layout(name) for name in self._namespaces(caller)]
        ours = [d.name for d in link.cognee.datasets() if any(x.owns(d.name) for x in layouts)]
        for dataset in ours:
            link.cognee.drop(dataset)
        return len(ours)

    def probe(
        self, namespace: str, is_leak: Callable[[str], bool], *, has_namesakes: bool
    ) -> ProbeResult | None:
        link, problem, ids = self._link_for(namespace), self._purge(namespace), []
        if not (link or problem):
            return None
        if link and not problem:
            link.delivery(namespace).settle(link.settings.timeout)
            try:
                ids = list(audit.leaking(link, namespace, is_leak, has_namesakes=has_namesakes))
            except CogneeError as error:
                problem = str(error)
        return ProbeResult(
            family="direct",
            query="Everything in the datasets' graphs",
            outcome="ERROR" if problem else "LEAK" if ids else "SAFE",
            severity="high" if ids else "none",
            ids=ids,
            target="cognee",
            problem=problem,
        )

    def scan(
        self, probe: ProbeResult, found: list[Place], needles: Callable[[bool], Needles]
    ) -> list[Place]:
        problem = probe.problem
        if self.link and not problem:
            try:
                return audit.scan(self.link.cognee, self._home, probe, found, needles)
            except CogneeError as error:
                problem = str(error)
        return [*found, Place(id=probe.target, field=f"not audited: {problem}")]

    def coverage(self, probe: ProbeResult) -> tuple[list[str], list[str]]:
        if probe.problem or self.link is None:
            return [], ["Cognee, which could not be reached"]
        return audit.coverage(self.link)

    def source(self, caller: Caller) -> Cognee:
        """For importing its datasets."""
        if not caller.is_operator:
            raise ForbiddenError("a Cognee dataset may be anyone's, so the local admin imports it")
        if (link := self._link_for(caller.namespace)) is None:
            raise InvalidInputError(_NOT_CONFIGURED)
        return link.cognee

    def distil(
        self, namespace: str, groups: list[list[str]], warnings: list[str]
    ) -> dict[str, list[str]]:
        """It is shown only lessons that pass, and only those of one audience at a time."""
        if (link := self._link_for(namespace)) and groups and not warnings:
            lessons = [lesson for group in groups for lesson in group[:_LESSONS_SHOWN]]
            try:
                if link.cognee.has_llm():
                    return {"cognee": link.cognee.distil(link.layout(namespace).scratch(), lessons)}
            except CogneeError as error:
                warnings.append(f"The rules were distilled without Cognee: {error}.")
        return {}

    def status(self, namespace: str) -> tuple[str, list[str]]:
        """What to add to the store's description, and any problem."""
        if self.link is None:
            return "", []
        description, problem = self.link.status(namespace)
        problems = [f"The mirror has to wait: {problem}."] if problem else []
        return f"; mirrored to {description}", problems

    def diagnose(self, caller: Caller, *, round_trip: bool) -> list[Diagnosis]:
        names = self._namespaces(caller)
        problem: str | None
        if link := self.link:
            checks = list(doctor.round_trip(link, caller.namespace)) if round_trip else []
            problems = (doctor.drain(link, name) for name in names if self._link_for(name))
            problem = next(filter(None, problems), None)
        elif round_trip:
            raise InvalidInputError(_NOT_CONFIGURED)
        elif any(map(self._is_mirrored, names)):
            checks = []
            problem = "this store is mirrored; configure Cognee, or run `doctor --leave-cognee`"
        else:
            return []
        detail = problem or "all is delivered"
        return [*checks, Diagnosis(name="cognee outbox", ok=not problem, detail=detail)]

    def leave(self, caller: Caller) -> Doctor:
        """Drops our datasets if Cognee is configured, and stops noting changes for it."""
        if not caller.is_operator:
            raise ForbiddenError(
                "leaving Cognee covers every namespace, so it is for the local admin"
            )
        if self.link is None:
            detail = "not configured, so nothing was dropped: drop its memsieve_ datasets yourself"
        else:
            self.link.stop()
            count = self.drop(caller)
            detail = f"dropped {count} dataset(s); now remove the setting, or it is mirrored anew"
        for name in self._namespaces(caller):
            with self._tenants.write(name, Queue) as outbox:
                outbox.leave()
        return Doctor(ok=True, checks=[Diagnosis(name="cognee", ok=True, detail=detail)])

    def _link_for(self, namespace: str) -> Link | None:
        return None if namespace == DEMO_NAMESPACE else self.link

    def _purge(self, namespace: str) -> str | None:
        """Returns why it could not."""
        if link := self._link_for(namespace):
            try:
                return link.delivery(namespace).purge(link.settings.timeout)
            except StoreError as error:
                return str(error)
        if self._is_mirrored(namespace):
            return "this store is mirrored, but Cognee is not configured for this process"
        return None

    def _is_mirrored(self, namespace: str) -> bool:
        with self._tenants.read(namespace, Queue) as outbox:
            return outbox.is_mirrored()

    def _namespaces(self, caller: Caller) -> list[str]:
        return sorted({caller.namespace, *(self._tenants.names() if caller.local else ())})

"""Sieve: the Python API. It validates each call, and hands it to the feature that does the work.

Features that few calls need are imported in those calls, so that a hook starts quickly.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import partial, wraps
from pathlib import Path
from types import EllipsisType, FunctionType
from typing import TYPE_CHECKING, Any, Self, TypeVar

from memsieve import results
from memsieve.access import keys
from memsieve.access.callers import in_folder, local_caller
from memsieve.capture.transcripts.upgrade import catch_up_sessions
from memsieve.cognee.mirror import CogneeMirror
from memsieve.domain import answers, erasure, impact, requests, retention
from memsieve.domain.access import DEFAULT_NAMESPACE, LOCAL_ADMIN, Caller, Role
from memsieve.domain.requests import DEFAULT_PAGE, DEFAULT_TOP_K
from memsieve.domain.settings import load_settings
from memsieve.domain.upkeep import MigrateRequest
from memsieve.firewall.core import Firewall
from memsieve.firewall.erasure_door import ErasureDoor
from memsieve.firewall.gate import Gate
from memsieve.firewall.intake import Intake
from memsieve.firewall.tenants import Tenants
from memsieve.firewall.upkeep_door import UpkeepDoor
from memsieve.inference.models import Models
from memsieve.store.store import Store
from memsieve.text.secrets import Redactor
from memsieve.views import activity, graph, lookup, memories, review, sessions, story

if TYPE_CHECKING:
    from memsieve.impact.context import Context

When = str | date
"""A date, a datetime, or either in ISO 8601. Without a zone it is UTC."""
Place = str | os.PathLike[str]
Progress = Callable[[str, int, int], None]
"""Told what is being read, how many are done, and how many there are."""

_UPGRADE_SECONDS = 3
_Class = TypeVar("_Class", bound=type)


def logging_reads(*but: str) -> Callable[[_Class], _Class]:
    """Logs whatever stored text a call returns, so that a new call cannot forget to.

    The calls named in `but` record what they hand over in a way of their own.
    """

    def logged(call: Callable[..., object]) -> Callable[..., object]:
        @wraps(call)
        def wrapper(self: "Sieve", /, *arguments: object, **options: object) -> object:
            result = call(self, *arguments, **options)
            self._gate.record(call.__name__.replace("_", " "), result)
            return result

        return wrapper

    def decorate(cls: _Class) -> _Class:
        for name, call in list(vars(cls).items()):
            if isinstance(call, FunctionType) and name not in but and not name.startswith("_"):
                setattr(cls, name, logged(call))
        return cls

    return decorate


@logging_reads("remember", "audit", "pack", "screen", "digest", "rules", "ask", "seed_demo")
class Sieve:
    """A store, seen by one caller. Safe to share between threads. Make one with `Sieve.open`.

    A call that names no `scope` uses the caller's project. Lists come newest first, and the
    next page is asked for with `cursor=page.next_cursor`. Every error is a `MemsieveError`.

    `person` is your id for a user or customer: one printable line without `<`, `>`, `"` or a
    backtick, in which case matters. It filters a call, and does not authenticate it. `as_of` reads
    the past by the memories' own dates, without later reports and rulings. Verification,
    reservations and expiry are today's, and names are not checked against the code. A date is
    ISO 8601, and UTC unless it has a zone.
    """

    def __init__(self, firewall: Firewall, cognee: CogneeMirror) -> None:
        self._firewall, self._cognee = firewall, cognee
        self._caller, self._models = firewall.caller, firewall.models
        self._gate, self._tenants = Gate(firewall), Tenants(firewall)
        eraser = replace(firewall.caller, is_erasing=True)
        self._erasure = ErasureDoor(replace(firewall, caller=eraser))
        self._upkeep = UpkeepDoor(firewall)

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
        caller = local_caller(LOCAL_ADMIN if agent is None else agent, role, namespace)
        firewall = Firewall(Store.open(settings), Models(settings), Redactor(), settings, caller)
        if project is not None:
            try:
                caller = in_folder(Tenants(firewall), caller, Path(project))
            except BaseException:
                firewall.store.close()
                raise
            firewall = replace(firewall, caller=caller)
        cognee = CogneeMirror(Tenants(firewall), settings)
        return cls(replace(firewall, mirror=cognee), cognee)

    def close(self) -> None:
        """Finishes what is waiting to be written. A `with` block calls this."""
        if self._cognee.link:
            self._cognee.link.close()
        self._firewall.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Writing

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
        """Stores one memory, and says what it replaced or may conflict with.

        `supersedes` is the id of the memory that it corrects. `agents` reserves it for them.
        With `person` it is that person's own, and changes nothing for anyone else. If they have
        been erased, it raises ErasedPersonError. Give `created_at` with your user's UTC offset, so
        that a pack shows the day that it was for them. `cite` takes `FILE`, `FILE:LINE` or a
        command such as `make test`. Only an admin may set `verified` or `trust_score`.
        """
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
        result = self._intake().remember(request, [cite] if isinstance(cite, str) else cite)
        self._gate.record("possible conflicts", result.possible_conflicts)
        self._gate.record("what it replaced", result.replaced_memories)
        return result

    def update(
        self,
        memory_id: str,
        *,
        agents: Sequence[str] | EllipsisType | None = ...,
        verified: bool | EllipsisType = ...,
        expires_at: When | EllipsisType | None = ...,
    ) -> results.Verdict:
        """Changes the fields given. None clears `agents` or `expires_at`. For admins."""
        given = {"agents": agents, "verified": verified, "expires_at": expires_at}
        request = requests.UpdateRequest.of(**{k: v for k, v in given.items() if v is not ...})
        return self._intake().update(_memory_id(memory_id), request)

    def forget(
        self, memory_id: str, *, reason: str | None = None, person: str | None = None
    ) -> results.Forgotten:
        """Removes a memory for good. Imports do not bring it back. With `person`, only theirs."""
        from memsieve.capture.rules_section import naming_written_copies

        request = requests.ForgetRequest.of(memory_id=memory_id, reason=reason, person=person)
        return naming_written_copies(self._gate, lambda: self._intake().forget(request))

    def feedback(self, memory_id: str, outcome: str, *, note: str | None = None) -> results.Verdict:
        """Reports that a memory `helped` or was `wrong`, which changes its trust."""
        request = requests.FeedbackRequest.of(memory_id=memory_id, outcome=outcome, note=note)
        return self._intake().feedback(request)

    def rate_answer(
        self, answer_id: str, outcome: str, *, note: str | None = None
    ) -> results.Rated:
        """Gives feedback on each memory that an answer cited. For its asker, within 90 days."""
        request = answers.RatingRequest.of(answer_id=answer_id, outcome=outcome, note=note)
        return self._intake().rate_answer(request)

    def settle(
        self, memory_id: str, ruling: str, *, other_id: str | None = None
    ) -> results.Verdict:
        """Rules on a case in `review`: `keep`, `keep_both`, `release` or `undo`. For admins."""
        request = requests.RulingRequest.of(memory_id=memory_id, ruling=ruling, other_id=other_id)
        return self._intake().settle(request)

    # Reading for an agent

    def pack(
        self,
        query: str,
        *,
        top_k: int = DEFAULT_TOP_K,
        scope: str | None = None,
        as_of: When | None = None,
        max_tokens: int | None = None,
        conversation: str | None = None,
        person: str | None = None,
    ) -> results.Pack:
        """What an agent should be told for a task: the relevant memories that pass, as Markdown.

        With a `conversation` id, what its earlier packs included is not included again.
        With `person`, it draws on that person's memories and the shared ones, and nobody else's.
        """
        request = requests.PackRequest.of(
            query=query,
            top_k=top_k,
            scope=scope,
            as_of=as_of,
            max_tokens=max_tokens,
            conversation=conversation,
            person=person,
        )
        self._catch_up_sessions()
        return self._gate.pack(request)

    def audit(
        self,
        query: str,
        *,
        top_k: int = DEFAULT_TOP_K,
        scope: str | None = None,
        as_of: When | None = None,
        person: str | None = None,
    ) -> results.Audit:
        """The verdict on each memory that a task recalls, blocked ones included."""
        request = requests.AuditRequest.of(
            query=query, top_k=top_k, scope=scope, as_of=as_of, person=person
        )
        return self._gate.audit(request)

    def ask(
        self,
        question: str,
        *,
        scope: str | None = None,
        top_k: int = DEFAULT_TOP_K,
        as_of: When | None = None,
        person: str | None = None,
    ) -> results.Answer:
        """An answer from the memories that pass, with citations."""
        request = answers.AskRequest.of(
            question=question, scope=scope, top_k=top_k, as_of=as_of, person=person
        )
        self._catch_up_sessions()
        return self._gate.ask(request)

    def screen(
        self, memories: Iterable[Mapping[str, Any]], *, person: str | None = None
    ) -> results.Audit:
        """Audits `{"text", "created_at"?, "person"?, "id"?}` items, and stores nothing.

        Verdicts come in the items' order, each with its item's `id` as its `memory_id`.
        `person` is that of the items that name none.
        """
        return self._intake().try_out(requests.ScreenRequest.of(memories=memories, person=person))

    def digest(
        self,
        *,
        scope: str | None = None,
        query: str | None = None,
        kind: str | None = None,
        max_tokens: int | None = None,
        person: str | None = None,
    ) -> results.Digest:
        """The passing memories by scope and subject: those that match `query`, or the newest."""
        request = requests.DigestRequest.of(
            scope=scope, query=query, kind=kind, max_tokens=max_tokens, person=person
        )
        return self._gate.digest(request)

    def rules(
        self, query: str | None = None, *, scope: str | None = None, person: str | None = None
    ) -> results.Rules:
        """The `rule` memories that pass: those that match `query`, or else the newest."""
        request = requests.DigestRequest.of(scope=scope, query=query or None, person=person)
        return self._gate.rules(request)

    # Browsing

    def memories(
        self,
        *,
        scope: str | None = None,
        limit: int = DEFAULT_PAGE,
        cursor: str | None = None,
        person: str | None = None,
    ) -> results.MemoryPage:
        """A page of memories with their verdicts, blocked ones included.

        With `person`, all that is that person's own, and nothing that is shared.
        """
        request = requests.OwnPageRequest.of(scope=scope, limit=limit, cursor=cursor, person=person)
        with self._gate.reading(request.person) as reading:
            return memories.page(reading, request)

    def memory(self, memory_id: str, *, person: str | None = None) -> results.Story:
        """One memory's verdict, sources and readers. With `person`, only one of theirs."""
        request = requests.OwnMemoryRequest.of(memory_id=memory_id, person=person)
        with self._gate.reading(request.person) as reading:
            return story.story(reading, request.memory_id)

    def lookup(
        self,
        query: str | None = None,
        *,
        scope: str | None = None,
        under: str | None = None,
        subjects: Sequence[str] | None = None,
        limit: int = DEFAULT_PAGE,
        cursor: str | None = None,
        person: str | None = None,
    ) -> results.MemoryPage:
        """As `memories`, but those that match `query`, best first, or have one of the `subjects`.

        `under` covers every scope whose name starts with it. With `person`, it looks among that
        person's memories and the shared ones.
        """
        request = requests.LookupRequest.of(
            query=query,
            scope=scope,
            under=under,
            subjects=subjects,
            limit=limit,
            cursor=cursor,
            person=person,
        )
        return lookup.find(Gate(self._firewall.for_person(request.person)), request)

    def scopes(self, under: str | None = None) -> list[str]:
        """The scopes in which the caller may see a memory, or those that start with `under`."""
        with self._gate.reading() as reading:
            return lookup.scopes(reading, requests.LookupRequest.of(under=under).under)

    def review(self, *, scope: str | None = None, limit: int = DEFAULT_PAGE) -> results.Review:
        """The disputes and held memories that wait for a ruling. For admins."""
        self._catch_up_sessions()
        return review.queue(self._gate, _page(scope, limit, None))

    def sessions(
        self,
        *,
        scope: str | None = None,
        limit: int = DEFAULT_PAGE,
        cursor: str | None = None,
        person: str | None = None,
    ) -> results.SessionPage:
        """A page of the stored conversations.

        With `person`, those that were ingested as that person's alone.
        """
        request = requests.OwnPageRequest.of(scope=scope, limit=limit, cursor=cursor, person=person)
        with self._gate.reading(request.person) as reading:
            return sessions.sessions(reading, request)

    def timeline(
        self, session_id: str, *, scope: str | None = None, person: str | None = None
    ) -> results.Timeline:
        """One conversation's events, and its memories. With `person`, only one of theirs."""
        request = requests.OwnTimelineRequest.of(session_id=session_id, scope=scope, person=person)
        with self._gate.reading(request.person) as reading:
            return sessions.timeline(reading, request)

    def graph(
        self, *, scope: str | None = None, limit: int = DEFAULT_PAGE, cursor: str | None = None
    ) -> results.Graph:
        """A page of memories as a graph, with their sessions, evidence and conflicts."""
        with self._gate.reading() as reading:
            return graph.graph(reading, _page(scope, limit, cursor))

    def activity(
        self, *, scope: str | None = None, limit: int = DEFAULT_PAGE, cursor: str | None = None
    ) -> results.Activity:
        """A page of the feed of who read and wrote what."""
        with self._gate.reading() as reading:
            return activity.activity(reading, _page(scope, limit, cursor))

    # Files and sessions

    def import_paths(
        self,
        *paths: Place,
        scope: str | None = None,
        at: When | None = None,
        source: str | None = None,
        format: str | None = None,  # noqa: A002
        dry_run: bool = False,
        progress: Callable[[Path, int, int], None] | None = None,
    ) -> results.Imported:
        """Imports instruction files, transcripts and exports, or the folders that hold them.

        With `format="cognee"`, each path is the name or id of a dataset there.
        """
        from memsieve.capture.importer import import_paths
        from memsieve.capture.job import Job
        from memsieve.cognee.importing import import_datasets
        from memsieve.upkeep.exports.import_export import import_export

        request = requests.ImportRequest.of(
            scope=scope, at=at, source=source, format=format, dry_run=dry_run
        )
        self._catch_up_sessions(0 if request.dry_run else _UPGRADE_SECONDS * 20)
        firewall = replace(self._firewall, is_dry_run=request.dry_run)
        job = Job.start(Intake(firewall), request, progress)
        if request.format == "cognee":
            return import_datasets(job, self._cognee.source(self._caller), [*map(str, paths)])
        return import_paths(job, [*map(Path, paths)], partial(import_export, UpkeepDoor(firewall)))

    def ingest(
        self,
        session: Mapping[str, Any],
        *,
        scope: str | None = None,
        records: bool = False,
        private: bool = False,
        person: str | None = None,
    ) -> results.Ingested:
        """Stores a session and its memories. With `records`, each event is stored as a record.

        A `private` one is hidden from every key but the caller's. Its memories are not.
        With `person`, its memories and excerpts are that person's own.
        """
        from memsieve.capture.ingest import ingest

        request = requests.IngestRequest.of(
            session=session, scope=scope, records=records, private=private, person=person
        )
        return ingest(self._intake(), request)

    def share_session(
        self, session_id: str, *, scope: str | None = None, shared: bool = True
    ) -> results.SessionInfo:
        """Lets other keys see a conversation of the caller's key. `shared=False` takes it back."""
        from memsieve.capture.sharing import share

        request = requests.ShareRequest.of(session_id=session_id, scope=scope, shared=shared)
        with self._gate.reading() as reading:
            session = sessions.find_session(reading, request)
        return sessions.session_info(share(self._intake(), session, is_shared=request.shared))

    def delete_session(
        self,
        session_id: str,
        *,
        scope: str | None = None,
        dry_run: bool = False,
        plan: str | None = None,
    ) -> results.SessionDeletion:
        """Deletes a session for good, with its events and the memories that only it stated.

        Given the `plan` of a preview (`dry_run`), it raises ConflictError if that has changed.
        """
        from memsieve.capture.rules_section import naming_written_copies

        request = retention.DeleteSessionRequest.of(
            session_id=session_id, scope=scope, dry_run=dry_run, plan=plan
        )
        with self._gate.reading() as reading:
            session = sessions.find_session(reading, request)
        delete = partial(self._intake().delete_session, session, request)
        return delete() if request.dry_run else naming_written_copies(self._gate, delete)

    def prune(
        self,
        *,
        scope: str | None = None,
        days: int | None = None,
        include_kept: bool = False,
        dry_run: bool = False,
    ) -> results.Pruned:
        """Prunes the tool output that was stored more than `keep_tool_output_days` ago.

        An admin may give other `days`, or `include_kept`: what 0.1 stored, or an export brought.
        """
        request = retention.PruneRequest.of(
            scope=scope, days=days, include_kept=include_kept, dry_run=dry_run
        )
        return self._intake().prune(request)

    def export(self, *, scope: str | None = None) -> Iterator[str]:
        """JSON Lines, each without its line break, that `import_paths` restores."""
        from memsieve.upkeep.exports.export import export_lines

        return self._gate.record_export(export_lines(self._upkeep, _scope(scope)))

    def improve(self, *, scope: str | None = None) -> results.Improved:
        """Distils lessons that have come up more than once into rules."""
        from memsieve.capture.rules import improve

        distil = partial(self._cognee.distil, self._caller.namespace)
        return improve(self._intake(), _scope(scope), distil)

    def write_rules(self, path: Place, *, scope: str | None = None) -> results.Rules:
        """Keeps the rules in a marked section of a file such as AGENTS.md."""
        from memsieve.capture.rules_section import write_rules

        return write_rules(self._intake(), Path(path), _scope(scope))

    @staticmethod
    def check(
        *paths: Place,
        select: Sequence[str] | None = None,
        ignore: Sequence[str] = (),
        fix: bool = False,
        baseline: Place | bool = True,
        write_baseline: bool = False,
        auto_memory: bool | None = None,
    ) -> results.CheckReport:
        """Checks instruction files against their repository. It needs no store.

        The options are those of `memsieve check`, and override the repository's settings.
        `baseline` is a file, True for the repository's own, or False for none.
        """
        from memsieve.check import Options, check_paths

        known = baseline if isinstance(baseline, bool) else Path(baseline)
        options = Options(select, ignore, fix, known, write_baseline, auto_memory)
        return check_paths([Path(path) for path in paths], Path.cwd(), options)

    # Erasure

    def erase(
        self,
        name: str,
        *,
        aliases: Sequence[str] | None = None,
        identifiers: Sequence[str] | None = None,
        person: str | None = None,
        mode: str = "person",
        dry_run: bool = False,
        confirm: Sequence[str] | None = None,
        dismiss: Sequence[str] | None = None,
        llm_judge: bool = False,
        plan: str | None = None,
    ) -> results.Erasure:
        """Erases a person, audits the result and certifies it. For admins.

        It does what the preview (`dry_run`) showed, or raises PlanChangedError with a new one.
        `plan` is a preview's token; without it your last preview binds, if there was one.
        `confirm` and `dismiss` decide the ids that an earlier call listed as ambiguous.
        A repeat that finds nothing new returns the first result, with `repeated` set.
        """
        from memsieve.capture.rules_section import naming_written_copies
        from memsieve.erasure.erase import erase

        request = erasure.EraseRequest.of(
            name=name,
            aliases=aliases,
            identifiers=identifiers,
            person=person,
            mode=mode,
            dry_run=dry_run,
            confirm=confirm,
            dismiss=dismiss,
            llm_judge=llm_judge,
            plan=plan,
        )
        return naming_written_copies(self._gate, lambda: erase(self._erasure, request))

    def audit_person(
        self,
        name: str,
        *,
        aliases: Sequence[str] | None = None,
        identifiers: Sequence[str] | None = None,
        person: str | None = None,
        confirm: Sequence[str] | None = None,
        dismiss: Sequence[str] | None = None,
    ) -> results.PersonAudit:
        """Probes and scans for a person, and erases nothing. `earlier` has their receipts."""
        from memsieve.erasure.erase import audit_person

        request = erasure.PersonRequest.of(
            name=name,
            aliases=aliases,
            identifiers=identifiers,
            person=person,
            confirm=confirm,
            dismiss=dismiss,
        )
        return audit_person(self._erasure, request)

    def lift_suppression(self, name: str, *, person: str | None = None) -> results.Lifted:
        """Lets an erased person be remembered again."""
        from memsieve.erasure.erase import lift

        return lift(self._erasure, erasure.LiftRequest.of(name=name, person=person))

    def certificates(self) -> results.Ledger:
        """The namespace's erasure certificates, and whether they all verify."""
        from memsieve.erasure.certificate.ledger import certificates

        return certificates(self._erasure)

    def certificates_csv(self) -> str:
        """The same ledger as CSV, safe to open in a spreadsheet."""
        from memsieve.erasure.certificate.ledger import certificates_csv

        return certificates_csv(self._erasure)

    def certificate(self, certificate_id: str) -> dict[str, Any]:
        """One certificate, as it was signed."""
        from memsieve.erasure.certificate.ledger import certificate

        return certificate(self._erasure, certificate_id)

    def certificate_page(self, certificate_id: str) -> str:
        """One certificate as printable HTML."""
        from memsieve.erasure.certificate.ledger import certificate_page

        return certificate_page(self._erasure, certificate_id)

    def public_key(self) -> str:
        """The keys that verify this store's certificates, as PEM, the current one first."""
        from memsieve.erasure.certificate.keyring import public_key

        return public_key(self._erasure)

    def rotate_signing_key(self) -> str:
        """Signs with a new key from now on. Earlier certificates still verify."""
        from memsieve.erasure.certificate.ledger import rotate_signing_key

        return rotate_signing_key(self._erasure)

    def verify_certificate(self, certificate: object) -> results.Verification:
        """Verifies a certificate against this store's own keys."""
        from memsieve.erasure.certificate.ledger import verify_certificate

        return verify_certificate(self._erasure, certificate)

    @staticmethod
    def verify(
        certificate: object, public_key: str, receipt: object = None
    ) -> results.Verification:
        """Verifies a certificate against the given PEM keys. It needs no store."""
        from memsieve.erasure.certificate.verifying import verify_offline

        return verify_offline(certificate, public_key, receipt)

    # Schema changes

    def import_catalog(
        self, *paths: Place, source: str | None = None, progress: Progress | None = None
    ) -> results.CatalogImport:
        """Reads dbt artefacts, DataHub files and OpenLineage events. For the local admin.

        Each replaces what its source said before. A source is a dbt project, or a file's path,
        unless `source` names it.
        """
        from memsieve.impact.importing import import_catalog

        return import_catalog(self._impact(), [*map(Path, paths)], source, progress)

    def assets(
        self, query: str = "", *, environment: str | None = None, limit: int = 20
    ) -> results.AssetList:
        """Searches the catalog by name, best match first. With no query, lists its tables."""
        from memsieve.impact.browsing import search_assets

        request = impact.AssetSearch.of(query=query, environment=environment, limit=limit)
        return search_assets(self._impact(), request)

    def asset(self, asset: str, *, environment: str | None = None) -> results.AssetDetail:
        """One asset with its columns and owners, by its id or any unambiguous name."""
        from memsieve.impact.browsing import describe_asset

        request = impact.AssetRequest.of(asset=asset, environment=environment)
        return describe_asset(self._impact(), request)

    def impact(
        self,
        asset: str,
        column: str,
        change: str,
        *,
        new_name: str | None = None,
        new_type: str | None = None,
        environment: str | None = None,
        scope: str | None = None,
        catalog: Place | None = None,
    ) -> results.ImpactRun:
        """Traces a `drop`, `rename`, `modify` or `add`, and keeps the run for an admin to decide.

        Any role may ask. An unknown asset or column raises NotFoundError, with near names. With
        `catalog`, those files are read in place of the stored catalog, and no run is kept. The
        column `*` stands for the whole asset.
        """
        from memsieve.impact.analysis import analyse

        request = impact.ImpactRequest.of(
            asset=asset,
            column=column,
            change=change,
            new_name=new_name,
            new_type=new_type,
            environment=environment,
            scope=scope,
        )
        return analyse(self._impact(), request, None if catalog is None else Path(catalog))

    def impact_diff(
        self,
        old: Place,
        new: Place,
        *,
        environment: str | None = None,
        scope: str | None = None,
        save: bool = False,
        progress: Progress | None = None,
    ) -> results.ImpactDiff:
        """Finds the columns and models that differ between two dbt builds, and traces each.

        `save` keeps the runs. Approving one retires the memories that rely on what it removes.
        """
        from memsieve.impact.diff import analyse_diff

        request = impact.DiffRequest.of(environment=environment, scope=scope, save=save)
        return analyse_diff(self._impact(), Path(old), Path(new), request, progress)

    def impact_runs(
        self, *, scope: str | None = None, limit: int = DEFAULT_PAGE, cursor: str | None = None
    ) -> results.RunPage:
        """A page of the kept runs."""
        from memsieve.impact.runs import list_runs

        return list_runs(self._gate, _page(scope, limit, cursor))

    def impact_run(self, run_id: str) -> results.ImpactRun:
        """One kept run, with the memories that bear on it now."""
        from memsieve.impact.runs import read_run

        return read_run(self._gate, _run_id(run_id))

    def approve_impact(self, run_id: str) -> results.ImpactRun:
        """Stores the run's incident, and writes it to DataHub if one is connected. For admins.

        Approving again stores nothing new. A run that is rejected, expired or outdated raises
        ConflictError.
        """
        from memsieve.impact.approval import approve

        return approve(self._impact(), _run_id(run_id))

    def reject_impact(self, run_id: str) -> results.ImpactRun:
        """Rejects a run. One that is already approved raises ConflictError. For admins."""
        from memsieve.impact.approval import reject

        return reject(self._impact(), _run_id(run_id))

    def check_datahub(
        self, asset: str | None = None, *, write: bool = False
    ) -> results.DataHubCheck:
        """Tries each call on the configured DataHub. With `write`, also one test document."""
        from memsieve.impact.datahub.self_test import check_datahub

        return check_datahub(self._impact(), asset, write=write)

    # Keys

    def with_key(self, key: str) -> Self:
        """The same open store, as the holder of an API key sees it."""
        return self._as(keys.authenticate(self._tenants, key))

    def whoami(self) -> results.Identity:
        """The caller's name, role, namespace, granted scopes and project."""
        caller = self._caller
        return results.Identity(
            name=caller.name,
            role=caller.role,
            namespace=caller.namespace,
            scopes=list(caller.grants),
            project=caller.project,
        )

    def create_key(
        self, name: str, role: str, *, namespace: str | None = None, scopes: Sequence[str] = ()
    ) -> results.NewKey:
        """Makes an API key. It is not stored, so only this result holds it."""
        namespace = self._caller.namespace if namespace is None else namespace
        request = requests.KeyRequest.of(name=name, role=role, namespace=namespace, scopes=scopes)
        return keys.create_key(self._tenants, self._caller, request)

    def keys(self) -> results.KeyList:
        """The keys of every namespace, revoked ones included. For the local admin."""
        return keys.list_keys(self._tenants, self._caller)

    def revoke_key(self, name: str, *, namespace: str | None = None) -> results.KeyInfo:
        """Ends a key, and the sign-ins made with it. For the local admin."""
        request = requests.RevokeRequest.of(name=name, namespace=namespace)
        return keys.revoke_key(self._tenants, self._caller, request)

    # Upkeep

    def status(self, *, scope: str | None = None) -> results.HookStatus:
        """What the hooks captured, served and withheld in the last seven days."""
        from memsieve.views.status import status

        return status(self._gate, _scope(scope), self._firewall.settings.home)

    def health(self) -> results.Health:
        """Whether the store and the models work, briefly."""
        from memsieve.upkeep.health import health

        return health(self._upkeep, *self._cognee.status(self._caller.namespace))

    def doctor(self, *, cognee: bool = False) -> results.Doctor:
        """Tries every part, and finishes waiting work. `cognee` adds a round trip there."""
        from memsieve.upkeep.health import doctor

        return doctor(self._upkeep, partial(self._cognee.diagnose, self._caller, round_trip=cognee))

    def backup(self, path: Place) -> results.Backup:
        """Copies the whole store to one file. For the local admin."""
        from memsieve.upkeep.backups.backup import backup

        return backup(self._upkeep, Path(path))

    def restore(
        self,
        path: Place,
        *,
        confirm: bool | Callable[[results.Restored], bool] = False,
        dry_run: bool = False,
        alone: bool = False,
    ) -> results.Restored:
        """Replaces the whole store with a backup. Later erasures, forgettings and decisions stand.

        If that drops later writes it raises ConflictError, unless `confirm` is true, or is a
        function that is shown the plan and returns true. With `alone`, a new home consults no
        later copy of the store.
        """
        from memsieve.upkeep.backups.restore import restore

        return restore(self._upkeep, Path(path), confirm=confirm, dry_run=dry_run, alone=alone)

    def migrate(
        self, to: str, *, progress: Callable[[str, int], None] | None = None
    ) -> results.Migrated:
        """Copies the home's embedded store to the empty PostgreSQL database at that URL."""
        from memsieve.upkeep.backups.backup import migrate

        return migrate(self._upkeep, MigrateRequest.of(to=to), progress)

    def seed_demo(self) -> results.Demo:
        """Resets the `demo` namespace to the sample project."""
        from memsieve.upkeep.demo.run import run_demo

        return run_demo(self._upkeep)

    def _as(self, caller: Caller) -> Self:
        return type(self)(replace(self._firewall, caller=caller), self._cognee)

    def _intake(self) -> Intake:
        return Intake(self._firewall)

    def _catch_up_sessions(self, seconds: float = _UPGRADE_SECONDS) -> None:
        """It is the store's own upkeep, so it does not depend on what the caller may see."""
        upkeep = Caller(LOCAL_ADMIN, Role.ADMIN, self._caller.namespace)
        edition = (upkeep.namespace, self._firewall.store.restores)
        if not seconds or edition in self._firewall.upgraded:
            return
        if not catch_up_sessions(Intake(replace(self._firewall, caller=upkeep)), seconds):
            self._firewall.upgraded.add(edition)

    def _impact(self) -> "Context":
        from memsieve.impact.context import Context

        return Context(self._intake(), self._firewall.settings.datahub)


def _page(scope: str | None, limit: int, cursor: str | None) -> requests.PageRequest:
    return requests.PageRequest.of(scope=scope, limit=limit, cursor=cursor)


def _scope(scope: str | None) -> str | None:
    return requests.ScopeRequest.of(scope=scope).scope


def _memory_id(memory_id: str) -> str:
    return requests.MemoryRequest.of(memory_id=memory_id).memory_id


def _run_id(run_id: str) -> str:
    return impact.RunRequest.of(run_id=run_id).run_id

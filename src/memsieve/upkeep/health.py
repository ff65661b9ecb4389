"""Whether the store and the models work: briefly for `/health`, thoroughly for `doctor`."""

import shlex
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.metadata import version

from memsieve.domain.access import DEFAULT_SCOPE, Role
from memsieve.domain.errors import MemsieveError, StoreError
from memsieve.domain.upkeep import Counts, Diagnosis, Doctor, Health, Profile
from memsieve.firewall.upkeep_door import UpkeepDoor
from memsieve.inference.judge.interface import Pair
from memsieve.inference.llm.judge import second_opinions
from memsieve.store.store import FILE_NAME
from memsieve.store.term_counts import TermCounts
from memsieve.upkeep.indexes import Indexes
from memsieve.worktree.scopes import find_repository, is_remote

_WAIT_SECONDS = 2
_HELD_UP = "may still hold forgotten text: another program is reading the database"
_LOGGED = (
    "because of {}, PostgreSQL writes memories to its log, where no erasure reaches: set "
    "log_parameter_max_length and log_parameter_max_length_on_error to 0, and delete the old logs"
)
_PROBE = Pair("The service listens on port 8000.", "The service listens on port 9000.")


def health(door: UpkeepDoor, mirrored: str, mirror_problems: list[str]) -> Health:
    models = door.models
    embedder_works = models.embedder.load(_WAIT_SECONDS)
    judge_works = models.judge.load(_WAIT_SECONDS)
    llm = models.llm
    detailed = not door.caller.anonymous
    counts = None
    # Also for a caller without a key, who learns from the error that the store is down.
    with door.reading() as txn:
        if detailed:
            memories, scopes = txn.tables.memories.count(txn.caller.view)
            sessions = txn.tables.sessions.count(txn.caller.view)
            counts = Counts(memories=memories, sessions=sessions, scopes=scopes)
    problems = models.problems + mirror_problems
    return Health(
        status="degraded" if problems else "ok",
        profile=Profile(
            version=version("memsieve"),
            store=door.store.description + mirrored,
            embedder=models.embedder.name if embedder_works else "unavailable: keywords only",
            judge="local" if judge_works else "unavailable: explicit links only",
            llm=llm and ("unavailable" if llm.problem else "configured"),
        ),
        counts=counts,
        problems=problems if detailed else None,
    )


def doctor(door: UpkeepDoor, check_mirror: Callable[[], list[Diagnosis]]) -> Doctor:
    """Tries every part, and finishes any work that had to wait."""
    door.caller.require(Role.ADMIN, "run the doctor")
    models = door.models
    damage = _damage(door)
    models.embed([_PROBE.older])
    models.compare([_PROBE], ask_llm=False)
    checks = [
        _diagnosis("store", "; ".join(damage), door.store.description),
        _diagnosis("secret scanner", _scanner_problem(door), "loaded"),
        _diagnosis("embedder", models.embedder.problem, models.embedder.name),
        _diagnosis("judge", models.judge.problem, "loaded"),
    ]
    if llm := models.llm:
        llm.use(lambda model: second_opinions(model, [_PROBE]))
        checks.append(_diagnosis("llm", llm.problem, "answers"))
    if not damage:
        checks += _check_scope(door)
        checks += _finish_work(door)
        checks += _check_ledgers(door)
        checks += _check_copies(door)
        checks += check_mirror()
    if door.caller.local:
        checks += _check_clients(door)
    return Doctor(ok=all(check.ok for check in checks), checks=checks)


def _diagnosis(name: str, problem: str | None, otherwise: str = "") -> Diagnosis:
    return Diagnosis(name=name, ok=not problem, detail=problem or otherwise)


def _unchecked(name: str, detail: str) -> Diagnosis:
    return Diagnosis(name=name, ok=True, detail=detail, checked=False)


def _damage(door: UpkeepDoor) -> list[str]:
    try:
        return door.store.engine.damage()
    except StoreError as error:
        return [str(error)]


def _scanner_problem(door: UpkeepDoor) -> str | None:
    try:
        door.intake().redact(_PROBE.older)
    except MemsieveError as error:
        return str(error)
    return None


def _check_scope(door: UpkeepDoor) -> Iterator[Diagnosis]:
    scope, root = door.caller.project, door.caller.worktree
    if not (scope and root and (repository := find_repository(root))):
        return
    if repository.is_chosen:
        yield _diagnosis("scope", None, f"{scope}, set by git config memsieve.scope")
        return
    intake = door.intake()
    name = intake.stand_in(repository.scope)
    source = "remote" if is_remote(repository.scope) else "folder"
    if scope == name:
        why = f"named after the {source}"
    elif scope.startswith(f"{name}+"):
        why = f"because another repository had this {source} before"
    else:
        why = f"kept from before a rename; the {source} alone would give {name}"
    yield _diagnosis("scope", None, f"{scope}, {why}")
    for other in intake.gate.scopes_passed_over(repository):
        if other != DEFAULT_SCOPE:
            command = f"git config memsieve.scope {shlex.quote(other)}"
            yield _unchecked("other scope", f"if {other} is this same project, run `{command}`")


def _tenants(door: UpkeepDoor) -> Iterator[UpkeepDoor]:
    caller = door.caller
    for namespace in door.store.namespaces() if caller.local else [caller.namespace]:
        yield door.as_caller(replace(caller, namespace=namespace))


def _finish_work(door: UpkeepDoor) -> Iterator[Diagnosis]:
    store, caller = door.store, door.caller
    place, state = store.engine.scrubbing
    if store.engine.is_read_only:
        yield _unchecked(f"indexes, backlog, {place}", "the store is read-only")
        return
    yield _check_indexes(door)
    finished = [tenant.finish_backlog() for tenant in _tenants(door)]
    waiting = "" if all(finished) else "some memories still wait for a model"
    yield _diagnosis("backlog", waiting, "every memory is embedded and judged")
    is_purged = store.purge(None if caller.local else caller.namespace)
    yield _diagnosis(place, "" if is_purged else _HELD_UP, state)


def _check_ledgers(door: UpkeepDoor) -> list[Diagnosis]:
    from memsieve.erasure.certificate.keyring import OTHER_SIGNER, may_sign, own_signer
    from memsieve.erasure.certificate.ledger import certificates

    try:
        ledgers = {tenant.caller.namespace: certificates(tenant) for tenant in _tenants(door)}
        refusal, signer = "" if may_sign(door) else OTHER_SIGNER, own_signer(door.settings)
    except StoreError as error:
        return [_diagnosis("signing key", str(error))]
    failures = "; ".join(
        f"in {name}, {len(ledger.failed)} check(s) fail, first entry {ledger.failed[0]}"
        for name, ledger in ledgers.items()
        if not ledger.valid
    )
    count = sum(len(ledger.certificates) for ledger in ledgers.values())
    return [
        _diagnosis("ledger", failures, f"{count} certificate(s) verify" if count else "empty"),
        _diagnosis("signing key", refusal, "may sign here" if signer else "made on first use"),
    ]


def _check_copies(door: UpkeepDoor) -> Iterator[Diagnosis]:
    elsewhere = "backups and exports"
    if door.settings.database_url:
        elsewhere = f"PostgreSQL's WAL, server log and replicas, and {elsewhere},"
        logging = ", ".join(door.store.engine.logged_values())
        yield _diagnosis("log settings", logging and _LOGGED.format(logging), "log no values now")
        if door.caller.local and (left := door.settings.home / FILE_NAME).exists():
            yield _diagnosis("embedded store", f"no forget or erasure reaches {left}: delete it")
    yield _unchecked("other copies", f"{elsewhere} may hold what was later forgotten or erased")


def _check_indexes(door: UpkeepDoor) -> Diagnosis:
    try:
        mended = sorted({part for tenant in _tenants(door) for part in _mend_indexes(tenant)})
    except StoreError as error:
        return _diagnosis("indexes", str(error))
    if mended:
        return _diagnosis("indexes", None, f"were out of step, and rebuilt: {', '.join(mended)}")
    return _diagnosis("indexes", None, "keywords, term counts and vectors agree with the memories")


def _mend_indexes(door: UpkeepDoor) -> list[str]:
    with door.writing() as txn:
        tables = txn.tables
        needed = {
            "keyword index": tables.own(Indexes).mend_keywords(),
            "term counts": tables.own(TermCounts).mend(),
            "vectors": tables.own(Indexes).mend_vectors(),
        }
        if lost := tables.own(Indexes).unindexed():
            needed["keyword index"] = True
            door.reindex(txn, lost)
    return [part for part, was_needed in needed.items() if was_needed]


def _check_clients(door: UpkeepDoor) -> list[Diagnosis]:
    from memsieve.clients import connected_clients

    found = connected_clients(door.settings.home, door.caller.worktree)
    checks = [Diagnosis(name=f"client {c.client}", ok=c.works, detail=c.detail) for c in found]
    return checks or [_diagnosis("clients", None, "none; `memsieve connect CLIENT` adds one")]

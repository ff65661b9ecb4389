"""Whether the store and the models work: briefly for `/health`, thoroughly for `doctor`."""

from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version

from memsieve.cognee.state import mirrored_namespaces
from memsieve.domain.access import Role
from memsieve.domain.errors import MemsieveError, StoreError
from memsieve.domain.results import Counts, Diagnosis, Doctor, Health, Profile
from memsieve.firewall.gate import Firewall
from memsieve.firewall.write.backlog import catch_up, has_backlog
from memsieve.firewall.write.indexing import reindex
from memsieve.inference.judge.interface import Pair
from memsieve.inference.llm.judge import LlmJudge
from memsieve.store.store import FILE_NAME

_WAIT_SECONDS = 2
_HELD_UP = "may still hold forgotten text: another program is reading the database"
_LOGGED = (
    "because of {}, PostgreSQL writes memories to its log, where no erasure reaches: set "
    "log_parameter_max_length and log_parameter_max_length_on_error to 0, and delete the old logs"
)
_PROBE = Pair("The service listens on port 8000.", "The service listens on port 9000.")


def health(firewall: Firewall) -> Health:
    models = firewall.models
    embedder_works, judge_works = (
        models.embedder.load(_WAIT_SECONDS),
        models.judge.load(_WAIT_SECONDS),
    )
    llm = models.llm
    detailed = not firewall.caller.anonymous
    counts = None
    # Also for a caller without a key, who learns from the error that the store is down.
    with firewall.reading() as gate:
        if detailed:
            memories, scopes = gate.tables.memories.count(gate.caller.view)
            sessions = gate.tables.sessions.count(gate.caller.view)
            counts = Counts(memories=memories, sessions=sessions, scopes=scopes)
    mirrored, problems = "", models.problems
    if firewall.cognee:
        from memsieve.cognee.doctor import mirror_health

        mirrored, problems = mirror_health(firewall, firewall.cognee, problems)
    return Health(
        status="degraded" if problems else "ok",
        profile=Profile(
            version=version("memsieve"),
            store=firewall.store.description + mirrored,
            embedder=models.embedder.name if embedder_works else "unavailable: keywords only",
            judge="local" if judge_works else "unavailable: explicit links only",
            llm=llm and ("unavailable" if llm.problem else "configured"),
        ),
        counts=counts,
        problems=problems if detailed else None,
    )


def doctor(firewall: Firewall, *, cognee: bool = False) -> Doctor:
    """Tries every part, and finishes any work that had to wait."""
    firewall.caller.require(Role.ADMIN, "run the doctor")
    models = firewall.models
    damage = _damage(firewall)
    models.embed([_PROBE.older])
    models.compare([_PROBE], ask_llm=False)
    checks = [
        _diagnosis("store", "; ".join(damage), firewall.store.description),
        _diagnosis("secret scanner", _scanner_problem(firewall), "loaded"),
        _diagnosis("embedder", models.embedder.problem, models.embedder.name),
        _diagnosis("judge", models.judge.problem, "loaded"),
    ]
    if llm := models.llm:
        llm.use(lambda model: LlmJudge(model).judge([_PROBE]))
        checks.append(_diagnosis("llm", llm.problem, "answers"))
    if not damage:
        checks += _finish_work(firewall)
        checks += _check_ledgers(firewall)
        checks += _check_copies(firewall)
        if cognee or firewall.cognee or mirrored_namespaces(firewall):
            from memsieve.cognee.doctor import check_mirror

            checks += check_mirror(firewall, round_trip=cognee)
    if firewall.caller.local:
        checks += _check_clients(firewall)
    return Doctor(ok=all(check.ok for check in checks), checks=checks)


def _diagnosis(name: str, problem: str | None, otherwise: str) -> Diagnosis:
    return Diagnosis(name=name, ok=not problem, detail=problem or otherwise)


def _unchecked(name: str, detail: str) -> Diagnosis:
    return Diagnosis(name=name, ok=True, detail=detail, checked=False)


def _damage(firewall: Firewall) -> list[str]:
    try:
        return firewall.store.damage()
    except StoreError as error:
        return [str(error)]


def _scanner_problem(firewall: Firewall) -> str | None:
    try:
        firewall.redactor.redact(_PROBE.older)
    except MemsieveError as error:
        return str(error)
    return None


def _tenants(firewall: Firewall) -> Iterator[Firewall]:
    caller = firewall.caller
    for namespace in firewall.store.namespaces() if caller.local else [caller.namespace]:
        yield replace(firewall, caller=replace(caller, namespace=namespace))


def _finish_work(firewall: Firewall) -> Iterator[Diagnosis]:
    store, caller = firewall.store, firewall.caller
    place, state = store.engine.scrubbing
    if store.engine.is_read_only:
        yield _unchecked(f"indexes, backlog, {place}", "the store is read-only")
        return
    yield _check_indexes(firewall)
    waiting = "" if _finish_backlog(firewall) else "some memories still wait for a model"
    yield _diagnosis("backlog", waiting, "every memory is embedded and judged")
    is_purged = store.purge(None if caller.local else caller.namespace)
    yield _diagnosis(place, "" if is_purged else _HELD_UP, state)


def _check_ledgers(firewall: Firewall) -> list[Diagnosis]:
    from memsieve.erasure.certificate import certificates
    from memsieve.erasure.certificate.keyring import OTHER_SIGNER, may_sign, own_signer

    try:
        ledgers = {tenant.caller.namespace: certificates(tenant) for tenant in _tenants(firewall)}
        refusal, signer = "" if may_sign(firewall) else OTHER_SIGNER, own_signer(firewall.settings)
    except StoreError as error:
        return [_diagnosis("signing key", str(error), "")]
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


def _check_copies(firewall: Firewall) -> Iterator[Diagnosis]:
    elsewhere = "backups and exports"
    if firewall.settings.database_url:
        elsewhere = f"PostgreSQL's WAL, server log and replicas, and {elsewhere},"
        logging = ", ".join(firewall.store.engine.logged_values())
        yield _diagnosis("log settings", logging and _LOGGED.format(logging), "log no values now")
        if firewall.caller.local and (left := firewall.settings.home / FILE_NAME).exists():
            yield _diagnosis(
                "embedded store", f"no forget or erasure reaches {left}: delete it", ""
            )
    yield _unchecked("other copies", f"{elsewhere} may hold what was later forgotten or erased")


def _check_indexes(firewall: Firewall) -> Diagnosis:
    try:
        mended = sorted({part for tenant in _tenants(firewall) for part in _mend_indexes(tenant)})
    except StoreError as error:
        return _diagnosis("indexes", str(error), "")
    if mended:
        return _diagnosis("indexes", None, f"were out of step, and rebuilt: {', '.join(mended)}")
    return _diagnosis("indexes", None, "keywords, term counts and vectors agree with the memories")


def _mend_indexes(firewall: Firewall) -> list[str]:
    with firewall.writing() as gate:
        tables = gate.tables
        needed = {
            "keyword index": tables.indexes.mend_keywords(),
            "term counts": tables.indexes.mend_counts(),
            "vectors": tables.indexes.mend_vectors(),
        }
        if lost := tables.indexes.unindexed():
            needed["keyword index"] = True
            reindex(tables, lost, firewall.models)
    return [part for part, was_needed in needed.items() if was_needed]


def _check_clients(firewall: Firewall) -> list[Diagnosis]:
    from memsieve.clients import connected_clients

    found = connected_clients(firewall.settings.home, firewall.caller.worktree)
    checks = [Diagnosis(name=f"client {c.client}", ok=c.works, detail=c.detail) for c in found]
    return checks or [_diagnosis("clients", None, "none; `memsieve connect CLIENT` adds one")]


def _finish_backlog(firewall: Firewall) -> bool:
    finished = True
    for tenant in _tenants(firewall):
        while catch_up(tenant):
            pass
        finished &= not has_backlog(tenant)
    return finished

"""A sample project, audited by the real checks, in a namespace of its own."""

import secrets
import string
import tomllib
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from importlib.resources import files

from memsieve.capture.ingest import ingest
from memsieve.domain.access import DEFAULT_NAMESPACE, DEMO_NAMESPACE, Caller, Role, View
from memsieve.domain.erasure import EraseRequest, Mode
from memsieve.domain.errors import ForbiddenError
from memsieve.domain.requests import IngestRequest, PackRequest, RememberRequest
from memsieve.domain.upkeep import Demo
from memsieve.erasure.erase import erase
from memsieve.erasure.texts import Texts
from memsieve.firewall.upkeep_door import UpkeepDoor
from memsieve.impact.context import Context
from memsieve.store.table import NO_CURSOR
from memsieve.upkeep.demo.catalog import propose_change
from memsieve.upkeep.demo.repository import check_out, prompt

SCOPE = "tidepool"
_MAY_RESET = (DEFAULT_NAMESPACE, DEMO_NAMESPACE)
_OUTLIVE_CLEARING = {"api_keys", "namespaces", "passage_numbers", "sign_ins", "vectors"}
_SUPPORT = "support"
_MODES = (Mode.RECORD, Mode.PERSON)
TASK = "Release the Tidepool booking API: run the tests, migrate the database and deploy it"


def run_demo(door: UpkeepDoor) -> Demo:
    """Empties the demo namespace, loads the sample, packs for its task and erases a customer."""
    door.caller.require(Role.ADMIN, "reset the demo")
    if not door.caller.local and door.caller.namespace not in _MAY_RESET:
        raise ForbiddenError("only an admin of the `default` or `demo` namespace resets the demo")
    demo = door.as_caller(Caller("demo", Role.ADMIN, DEMO_NAMESPACE))
    intake = demo.intake()
    with demo.writing() as txn:
        tables = txn.tables
        tables.delete_memories(tables.memories.newest(View(), NO_CURSOR))
        tables.search.flush()
        tables.own(Texts).clear(but=_OUTLIVE_CLEARING)
    demo.store.scrub()
    created = sum(
        ingest(intake, IngestRequest.of(session=session, scope=SCOPE)).memories_created
        for session in _sessions(datetime.now(UTC))
    )
    result = intake.gate.pack(PackRequest.of(query=TASK, scope=SCOPE))
    work = tomllib.loads(_sample("demo_repository.toml"))
    # No key may have files written on the server.
    root = check_out(demo, SCOPE, work["commits"]) if door.caller.is_operator else None
    prompt(demo, SCOPE, root, work["prompts"])
    customers = tomllib.loads(_sample("demo_customers.toml"))
    for person, texts in customers["records"].items():
        for text in texts:
            intake.remember(
                RememberRequest.of(text=text, kind="record", person=person, scope=_SUPPORT)
            )
    return Demo(
        namespace=DEMO_NAMESPACE,
        scope=SCOPE,
        task=TASK,
        memories_created=created,
        pack=result,
        impact=propose_change(
            Context(intake, demo.settings.datahub),
            tomllib.loads(_sample("demo_catalog.toml")),
        ),
        erased=customers["erase"]["name"],
        erasures=[erase(demo, EraseRequest.of(**customers["erase"], mode=mode)) for mode in _MODES],
    )


def _sample(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _sessions(now: datetime) -> Iterator[dict[str, object]]:
    """Dated back from today, and with a password that is made up anew for each run."""
    password = "".join(secrets.choice(string.ascii_letters) for _ in range(14)) + "7x"
    for session in tomllib.loads(_sample("demo.toml").replace("{password}", password))["sessions"]:
        started_at = now - timedelta(days=session.pop("days_ago"))
        yield session | {"started_at": started_at, "repo": {"name": SCOPE}}

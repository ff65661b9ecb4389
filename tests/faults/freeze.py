"""Makes a small store that every later version must open. Run it once for each release:

PYTHONPATH=tests uv run python -m faults.freeze
"""

import argparse
import gzip
import json
import os
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from faults.stock import NAME, stock
from support import PLANTED, fake_token

from memsieve import Sieve

FROZEN = Path(__file__).parent / "frozen"
FORGOTTEN = "The zanzibar ledger is done by hand."
TENANT = "acme"

_OF_A_MEMORY = {
    *("memory_id", "text", "kind", "subject", "scope", "created_at", "agents", "person"),
    *("verified", "evidence_event_ids", "passed", "block_check", "replaced_by", "location"),
}


def fill(sieve, folder):
    sieve.approve_impact(stock(sieve, folder).run_id)
    (folder / "CLAUDE.md").write_text("# Style\n- Write dates as 2026-03-01.\n", encoding="utf-8")
    sieve.import_paths(folder / "CLAUDE.md", source="CLAUDE.md", at="2026-01-01")
    sieve.remember("Deploy with `just release`.", kind="command", verified=True)
    sieve.remember("Refunds need two approvals.", agents=["billing"], scope="money")
    sieve.remember(f"The robot signs in with {fake_token()}", kind="credential")
    sieve.remember(PLANTED)
    sieve.remember(f"The landlord is {NAME}.", kind="record")
    sieve.forget(sieve.remember(FORGOTTEN).memory_id)
    # The keys themselves are dropped here. The store holds only their digests.
    sieve.create_key("billing", "writer", scopes=["money"])
    sieve.create_key("retired", "reader")
    sieve.revoke_key("retired")
    with Sieve.open(sieve.settings.home, namespace=TENANT) as tenant:
        tenant.remember("周五重启Kiln服务之前先备份")
    return sieve.erase(NAME, person="c-1").certificate


def facts(sieve):
    """What a store holds, in the fields that no later version may change."""

    def only(results, *fields):
        return [result.model_dump(mode="json", include=set(fields)) for result in results]

    sessions = sieve.sessions().sessions
    events = [event for each in sessions for event in sieve.timeline(each.session_id).events]
    runs = [sieve.impact_run(each.run_id) for each in sieve.impact_runs().runs]
    return {
        "memories": only(sieve.memories().memories, *_OF_A_MEMORY),
        "sessions": only(sessions, "session_id", "task", "agent"),
        "events": only(events, "event_id", "kind", "content"),
        "keys": only(sieve.keys().keys, "name", "role", "scopes", "revoked_at"),
        "runs": only(runs, "run_id", "status", "severity", "memory_id"),
        "affected": only([each for run in runs for each in run.affected], "asset", "effect"),
    }


def freeze(target):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with Sieve.open(folder / "home") as sieve:
            documents = {"certificate.json": fill(sieve, folder), "facts.json": facts(sieve)}
            public_key = sieve.public_key()
        store = (folder / "home/memsieve.db").read_bytes()
    target.mkdir(parents=True, exist_ok=True)
    (target / "memsieve.db.gz").write_bytes(gzip.compress(store, mtime=0))
    (target / "public-keys.pem").write_text(public_key, encoding="ascii")
    for name, document in documents.items():
        (target / name).write_text(json.dumps(document, indent=1) + "\n", encoding="ascii")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replace", action="store_true", help="for a version not yet released")
    target = FROZEN / version("memsieve")
    if not parser.parse_args().replace and target.exists():
        sys.exit(f"{target} exists. If that version is not released yet, pass --replace.")
    for name in [name for name in os.environ if name.startswith("MEMSIEVE_")]:
        del os.environ[name]
    freeze(target)
    print(target)


if __name__ == "__main__":
    main()

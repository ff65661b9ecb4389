"""Makes a small store that every later version must open. Run it once for each format:

PYTHONPATH=tests uv run python -m faults.freeze
"""

import argparse
import gzip
import json
import os
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import apsw
from capture.transcripts.clients import as_lines, claude_call, claude_record
from faults.stock import NAME, stock
from support import PLANTED, commit, fake_token, git

from memsieve import Sieve
from memsieve.served import ServedSieve
from memsieve.store.migrations import MIGRATIONS

FROZEN = Path(__file__).parent / "frozen"
FORGOTTEN = "The zanzibar ledger is done by hand."
TENANT = "acme"
ANCHORED = "Every price goes through `compute_tax`."
OVERRULED = "The office closes at 17:00."
SAID = "My parcel to Oslo arrived broken on Monday."
NOWHERE = "/frozen"
"""Stands for the folder in which the store was made."""

_OF_A_MEMORY = {
    *("memory_id", "text", "kind", "subject", "scope", "created_at", "agents", "person"),
    *("verified", "evidence_event_ids", "passed", "block_check", "replaced_by", "location"),
}
_SINCE_FORMAT_2 = {
    *("memory_id", "said_on", "speaker", "session_id", "citations", "disputed_with"),
    *("ruled", "protected", "overruled"),
}


def checkout(folder):
    """Wherever it lies, its remote gives it the same scope."""
    files = {"billing.py": "def compute_tax(total): ...\n", "AGENTS.md": f"# Tax\n- {ANCHORED}\n"}
    git(commit(folder, files), "remote", "add", "origin", "https://git.example/shop.git")
    return folder


def chat(name, text):
    return {"session_id": name, "task": "Chat", "events": [{"kind": "user", "content": text}]}


def add_what_is_new_in_format_2(sieve, folder):
    wrong = sieve.remember(OVERRULED).memory_id
    sieve.remember("The office closes at 18:00.", supersedes=wrong)
    sieve.remember("Is vegetarian.", person="ada", created_at="2026-03-01T23:30:00-08:00")
    sieve.remember("Loves steak.", person="bo")
    sieve.ingest(chat("support", SAID), person="ada")
    sieve.ingest(chat("deleted", "This conversation about quinces is deleted."))
    sieve.delete_session("deleted")
    ana = sieve.with_key(sieve.create_key("ana", "writer").key)
    ana.ingest(chat("private", "I am looking for another job in Faro."), private=True)
    with Sieve.open(sieve.settings.home, project=checkout(folder / "shop")) as project:
        project.import_paths(folder / "shop/AGENTS.md")
    for name in ("pruned", "ageing"):
        records = [claude_record("user", f"List the {name} files, please.", 0, name)]
        records += claude_call("Bash", {"command": "ls"}, f"{name}.txt " * 20, 1, name)
        (folder / f"{name}.jsonl").write_text(as_lines(records), encoding="utf-8")
        sieve.prune(days=0)
        sieve.import_paths(folder / f"{name}.jsonl", scope="default")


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
    add_what_is_new_in_format_2(sieve, folder)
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


def details(sieve):
    """As `facts`, for what format 1 did not hold."""
    stories = (sieve.memory(each.memory_id) for each in sieve.memories().memories)
    return {
        "memories": [story.model_dump(mode="json", include=_SINCE_FORMAT_2) for story in stories],
        "sessions": [[each.owner, each.private] for each in sieve.sessions().sessions],
    }


def take_out_path(file, folder):
    with closing(apsw.Connection(str(file))) as db:
        columns = db.execute(
            "SELECT t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' AND c.type = 'TEXT'"
        )
        for table, column in columns.fetchall():
            update = f'UPDATE {table} SET "{column}" = replace("{column}", ?1, ?2)'
            db.execute(f'{update} WHERE instr("{column}", ?1)', (str(folder), NOWHERE))


def freeze(target):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        with ServedSieve.open(folder / "home") as sieve:
            documents = {"certificate.json": fill(sieve, folder)}
        take_out_path(folder / "home/memsieve.db", folder)
        with Sieve.open(folder / "home") as sieve:
            documents |= {"facts.json": facts(sieve), "details.json": details(sieve)}
            public_key = sieve.public_key()
        with closing(apsw.Connection(str(folder / "home/memsieve.db"))) as db:
            db.execute("VACUUM")
        store = (folder / "home/memsieve.db").read_bytes()
    for path in (folder.name, Path.home(), Path.cwd()):
        assert str(path).encode() not in store + json.dumps(documents).encode(), path
    target.mkdir(parents=True, exist_ok=True)
    (target / "memsieve.db.gz").write_bytes(gzip.compress(store, mtime=0))
    (target / "public-keys.pem").write_text(public_key, encoding="ascii")
    for name, document in documents.items():
        (target / name).write_text(json.dumps(document, indent=1) + "\n", encoding="ascii")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replace", action="store_true", help="for a format not yet released")
    target = FROZEN / f"format-{len(MIGRATIONS)}"
    if not parser.parse_args().replace and target.exists():
        sys.exit(f"{target} exists. If that format is not released yet, pass --replace.")
    for name in [name for name in os.environ if name.startswith("MEMSIEVE_")]:
        del os.environ[name]
    freeze(target)
    print(target)


if __name__ == "__main__":
    main()

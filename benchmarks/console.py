"""The time that the console takes to serve each page from a large store.

    uv run python benchmarks/console.py [MEMORIES]

The memories, their conflicts and their vectors are made up and written straight to the store, which
takes a minute or two. Everything that is timed is real: the server, the gate and the embedder.
The times are the CPU's, of server and client together, so other work on the machine counts little.
"""

import os
import random
import re
import sys
import tempfile
import threading
import time
from datetime import UTC, datetime, timedelta
from statistics import median
from types import SimpleNamespace

import httpx2
import numpy as np

from memsieve.domain.memory import (
    NO_JUDGE,
    Action,
    Check,
    Event,
    Kind,
    Link,
    LinkKind,
    Memory,
    Origin,
    Session,
    Source,
)
from memsieve.firewall.write.indexing import entries_for, index
from memsieve.interfaces.rest.app import build_server, create_app, listen
from memsieve.served import ServedSieve

SCOPES, A_SESSION, A_BATCH, READS, SAMPLES = 20, 50, 5_000, 50_000, 7
SYLLABLES = ("ka", "lo", "mi", "ner", "os", "pra", "qui", "ros", "sto", "tul", "wen", "zan")
CLAIMS = ("listens on port", "keeps backups for", "retries up to", "times out after", "caches for")
KINDS = (Kind.FACT, Kind.CONFIG, Kind.COMMAND, Kind.DECISION, Kind.LESSON)
# Each with the share of memories that have one, to the memory before.
LINKS = {LinkKind.CONFLICT: 0.08, LinkKind.SUPERSEDES: 0.02, LinkKind.DOUBT: 0.005, None: 0.895}
START = datetime.now(UTC) - timedelta(days=365)


def memory_id(number):
    return f"mem_{number:012x}"


def made_up(number, session, chance):
    at = START + timedelta(minutes=number)
    name = "".join(chance.choices(SYLLABLES, k=3))
    return Memory(
        id=memory_id(number),
        scope=session.scope,
        kind=chance.choice(KINDS),
        text=f"The {name} service {chance.choice(CLAIMS)} {chance.randrange(9_000)}.",
        fingerprint=str(number),
        author="agent",
        created_at=at,
        sources=(Source(Origin.SESSION, session.session_id, str(number), at, at),),
        agents=("insider",) if number % 499 == 498 else (),
        verified=chance.random() < 0.02,
        unsupported=chance.random() < 0.005,
        secrets=("password",) if chance.random() < 0.002 else (),
    )


def add_session(tables, first, chance, models):
    name, scope = f"session-{first}", f"project-{first // A_SESSION % SCOPES}"
    session = Session(f"ses_{first}", scope, name, f"Tune the services of {scope}", START)
    tables.sessions.add(session)
    for number in range(first, first + A_SESSION):
        memory = made_up(number, session, chance)
        tables.memories.add(memory, judged=True)
        tables.sources.put(memory.id, scope, memory.sources[0])
        index(tables, memory, entries_for([memory], models)[memory.id], models.name)
        event = Event(f"evt_{number}", str(number), "tool", memory.text, "", None, session.key)
        tables.sessions.add_event(event)
        tables.sessions.cite(memory.id, event.key)
        (kind,) = chance.choices(list(LINKS), list(LINKS.values()))
        if kind and number > first:
            ends = memory.id, memory_id(number - 1)
            # With no judge, the backlog would judge them again while pages are timed.
            tables.links.add(Link(*ends, kind, memory.created_at, "agent", judge=NO_JUDGE))


def fill(sieve, count):
    firewall, chance, noise = sieve._firewall, random.Random(1), np.random.default_rng(1)

    def embed(texts):
        vectors = noise.standard_normal((len(texts), 384), dtype=np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    models = SimpleNamespace(embed=embed, name=firewall.models.embedder.name)
    for start in range(0, count, A_BATCH):
        with firewall.writing() as txn:
            for first in range(start, min(count, start + A_BATCH), A_SESSION):
                add_session(txn.tables, first, chance, models)
    with firewall.writing() as txn:
        for number in range(READS):
            ids = [memory_id(chance.randrange(count)) for _ in range(10)]
            blocked = tuple((each, chance.choice(list(Check))) for each in ids[8:])
            at = txn.now - timedelta(days=90) * (1 - number / READS)
            agent = "reader" if number % 10 == 0 else "agent"
            txn.tables.activity.add(Action(f"pack_{number}", at, agent, "pack", ids[:8], blocked))


def pages(count):
    middle = count // 2 // A_SESSION * A_SESSION
    return {
        "Overview": "",
        "Firewall": "/firewall?task=Which port does the kalomi service listen on?",
        "Memories": "/memories",
        "Memories, one scope and kind": "/memories?scope=project-3&kind=lesson",
        "Memories, a kind that none has": "/memories?kind=incident",
        "Memories, search": "/memories?q=kalomi backups",
        "Memories, search and verdict": "/memories?q=kalomi backups&verdict=secret",
        **{
            f"Memories, {verdict}": f"/memories?verdict={verdict}"
            for verdict in ("blocked", "disputed", "secret", "staleness", "contradiction")
        },
        "One memory": f"/memories/{memory_id(middle)}",
        "Review": "/review",
        "Graph": "/graph",
        "Graph, around one memory": f"/graph?memory={memory_id(middle)}",
        "Sessions": "/sessions",
        "Sessions, search": "/sessions?q=kalomi backups",
        "Replay": f"/sessions/replay?id=session-{middle}",
        "Activity": "/activity",
        "Activity, 90 days": "/activity?period=quarter",
    }


def milliseconds(http, path):
    times = []
    for _ in range(SAMPLES + 1):
        start = time.process_time()
        response = http.get(f"/console{path}")
        times.append((time.process_time() - start) * 1000)
    if response.status_code == 403:
        return "-"
    # The count shows that the time is that of a page with something on it.
    shown = set(re.findall(r"mem_[0-9a-f]{12}|id=session-\d+", response.raise_for_status().text))
    return f"{median(times[1:]):.0f} ({len(shown)})"


def measure(sieve, count):
    server = build_server(create_app(sieve))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        keys = [sieve.create_key(role, role).key for role in ("admin", "reader")]
        clients = [
            httpx2.Client(base_url=url, headers={"X-API-Key": key}, timeout=120, trust_env=False)
            for key in keys
        ]
        try:
            print(f"{count:,} memories: median CPU ms (memories or sessions named)")
            print(f"{'':32}{'admin':>12}{'reader':>12}")
            for name, path in pages(count).items():
                print(f"{name:32}", *(f"{milliseconds(http, path):>11}" for http in clients))
        finally:
            server.should_exit = True
            thread.join()


def main():
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    if os.environ.get("MEMSIEVE_DATABASE_URL"):
        sys.exit("Unset MEMSIEVE_DATABASE_URL: this would fill that database.")
    with tempfile.TemporaryDirectory() as home, ServedSieve.open(home) as sieve:
        fill(sieve, count)
        measure(sieve, count)


if __name__ == "__main__":
    main()

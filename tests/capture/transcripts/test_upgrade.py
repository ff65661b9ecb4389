"""A transcript in a store of the released format gets its excerpts, and stays as visible."""

import gzip
import sqlite3
from contextlib import closing

import pytest
from faults.freeze import FORGOTTEN, FROZEN

from memsieve import Sieve

CAUSE = (
    "The glaze build fails because wrangler 4.61 cannot publish functions. "
    "Updating wrangler to 4.65 fixed the glaze build."
)
EVENTS = [
    ("user", "Why does the glaze build die?"),
    ("assistant", CAUSE),
    ("user", FORGOTTEN),
    ("tool_result", "The glaze build printed a planted line."),
]


@pytest.mark.embedded
def test_its_words_become_recallable_once_and_its_guessed_lesson_is_held(sieve, tmp_path):
    frozen = (FROZEN / "0.1.0" / "memsieve.db.gz").read_bytes()
    (path := tmp_path / "memsieve.db").write_bytes(gzip.decompress(frozen))
    with closing(sqlite3.connect(path)) as db, db:
        # Its one session came through /ingest. A transcript's differed in these two columns.
        db.execute("UPDATE sessions SET agent = 'claude-code'")
        db.execute("UPDATE sources SET local_id = '' WHERE origin = 'session'")
        db.executemany(
            "INSERT INTO events SELECT namespace, ?1, 'evt_' || ?1, key, 'e' || ?1, ?2, '',"
            " started_at, ?3 FROM sessions",
            [(number, *event) for number, event in enumerate(EVENTS, 1)],
        )
    for name in ("ana", "ben"):
        with Sieve.open(tmp_path) as upgraded:
            reader = upgraded.with_key(upgraded.create_key(name, "reader").key)
            text = reader.pack("Why does the glaze build die?").pack_markdown
            assert text.count(CAUSE) == 1
            assert "planted" not in text
            assert "zanzibar" not in reader.pack("zanzibar ledger").pack_markdown
            assert [(s.owner, s.private) for s in reader.sessions().sessions] == [(None, False)]
            assert "The nightly export needs the VPN." in str(upgraded.review().held)

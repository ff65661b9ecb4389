"""The schema. A store's format version is the number of migrations applied to it."""

import re
import secrets
from importlib.resources import files

from memsieve.domain.errors import StoreError
from memsieve.store.engine import Engine
from memsieve.store.fingerprints import fingerprint
from memsieve.store.owners import owner_number
from memsieve.store.sources import BURIED_WITH_HEADINGS
from memsieve.store.sql import Connection
from memsieve.store.term_counts import TermCounts
from memsieve.text.negation import is_negative
from memsieve.text.normalise import canonical
from memsieve.text.terms import foreign_terms


def _run_scripts(db: Connection, engine: Engine, version: str) -> None:
    """The numbered scripts are for both engines."""
    folder = files(__package__).joinpath(f"schema/{version}")
    for script in sorted(folder.iterdir(), key=lambda each: each.name):
        if script.name[0].isdigit() or script.name == f"{engine.name}.sql":
            db.define(script.read_text(encoding="utf-8"))


def _first_schema(db: Connection, engine: Engine) -> None:
    _run_scripts(db, engine, "v1")
    db.insert("meta", fingerprint_key=secrets.token_bytes(32), restores=0)


def _second_schema(db: Connection, engine: Engine) -> None:
    _run_scripts(db, engine, "v2")
    db.run("UPDATE meta SET secret = ?", secrets.token_bytes(32))
    _note_headings(db)
    _note_owners(db, engine.name)
    _add_foreign_terms(db, engine)


def _note_owners(db: Connection, engine: str) -> None:
    personal = db.rows("SELECT person, namespace, id FROM memories WHERE person IS NOT NULL")
    db.run_many(
        "UPDATE passages SET owner = ? WHERE namespace = ? AND memory_id = ?",
        [(owner_number(person), *key) for person, *key in personal],
    )
    for namespace in {namespace for _, namespace, _ in personal}:
        TermCounts(db, namespace).mend()
    if engine == "sqlite":
        db.insert("passage_terms", passage_terms="rebuild")
    elif personal:
        owner = "(SELECT owner FROM passages WHERE namespace = t.namespace AND id = t.passage_id)"
        db.run(f"UPDATE passage_terms t SET owner = {owner} WHERE {owner} <> 0")


def _note_headings(db: Connection) -> None:
    """Format 1 did not note where a line's heading ends, but its subject lists the titles."""
    db.run(
        "INSERT INTO bookmarks (namespace, scope, name, value)"
        f" SELECT DISTINCT namespace, scope, '{BURIED_WITH_HEADINGS}', '' FROM tombstones"
    )
    key = db.value("SELECT fingerprint_key FROM meta")
    lines = db.rows(
        "SELECT namespace, id, text, subject FROM memories m WHERE subject IS NOT NULL"
        " AND person IS NULL AND EXISTS (SELECT 1 FROM sources s WHERE s.namespace = m.namespace"
        " AND s.memory_id = m.id AND s.origin = 'file' AND s.local_id = '')"
    )
    for namespace, memory_id, text, subject in lines:
        title = "|".join(map(re.escape, sorted(subject.split(" > "), key=len, reverse=True)))
        if heading := re.match(rf"(?:{title})(?: > (?:{title}))*+:\s(?=\S)", text):
            db.insert(
                "contexts",
                namespace=namespace,
                memory_id=memory_id,
                length=heading.end(),
                negated=is_negative(heading[0]),
                fingerprint=fingerprint(key, canonical(text[heading.end() :])),
            )


def _add_foreign_terms(db: Connection, engine: Engine) -> None:
    """Format 1 stemmed every word as English."""
    for namespace in db.column("SELECT DISTINCT namespace FROM passages"):
        passages = db.stream(
            "SELECT p.id, p.start, p.stop, m.text, m.subject FROM passages p JOIN memories m"
            " ON m.namespace = p.namespace AND m.id = p.memory_id WHERE p.namespace = ?",
            namespace,
        )
        lacking = {
            key: terms
            for key, start, stop, text, subject in passages
            if (terms := foreign_terms(text[start:stop], subject))
        }
        search = engine.search(db, namespace)
        for key, terms in lacking.items():
            search.extend(key, terms)
        search.flush()


MIGRATIONS = (_first_schema, _second_schema)


def migrate(engine: Engine) -> None:
    if is_current(engine):
        return
    with engine.write() as db:
        # Read again under the lock: another process may have got here first.
        version = readable_format(db, engine)
        for migration in MIGRATIONS[version:]:
            migration(db, engine)
        if 0 < version < len(MIGRATIONS):
            # A new count makes every running process look at the format again.
            db.run("UPDATE meta SET restores = restores + 1")
        engine.set_format(db, len(MIGRATIONS))


def is_current(engine: Engine) -> bool:
    with engine.read() as db:
        return readable_format(db, engine) == len(MIGRATIONS)


def is_store(engine: Engine) -> bool:
    with engine.read() as db:
        return readable_format(db, engine) > 0


def readable_format(db: Connection, engine: Engine) -> int:
    version = engine.format(db)
    if version > len(MIGRATIONS):
        raise StoreError(
            f"{engine.place} has format {version}, and this Memsieve reads up to "
            f"{len(MIGRATIONS)}: upgrade Memsieve"
        )
    return version

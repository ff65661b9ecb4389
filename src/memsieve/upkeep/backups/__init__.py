"""A backup is an embedded store in one SQLite file, readable by its owner alone.

It has that form on PostgreSQL too, so that it restores into either engine, and later erasures can
be applied to it before anyone reads it. It holds every namespace, the digests of API keys, the
public signing keys and, for an embedded store, that store's path. Its tables are not a public
format, but backups of earlier versions still open.

A restore over the live store keeps its ledger, keys, sign-ins and activity feed. A restore into a
new home reads the original store, and any later copy in the backup's folder or the new home, for
what was erased, forgotten or decided since.
"""

-- `key`, `target` and `source` are keyed hashes: of a name, a `person` id and a caller's name.
CREATE TABLE erasure_previews (
    namespace TEXT NOT NULL, key TEXT NOT NULL, target TEXT NOT NULL, source TEXT NOT NULL,
    changes TEXT NOT NULL, doubts TEXT NOT NULL,
    PRIMARY KEY (namespace, key, target, source)
) STRICT;

CREATE TABLE erasure_dismissals (
    namespace TEXT NOT NULL, key TEXT NOT NULL, target TEXT NOT NULL, id TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (namespace, key, target, id)
) STRICT;

CREATE TABLE erasure_results (
    namespace TEXT NOT NULL, id TEXT NOT NULL, erasure_id TEXT NOT NULL, digest TEXT NOT NULL,
    findings TEXT NOT NULL,
    PRIMARY KEY (namespace, id)
) STRICT;

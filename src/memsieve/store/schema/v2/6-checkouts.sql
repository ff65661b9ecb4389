-- Each name that a repository's checkout has gone by, and the scope that it used under that name.
CREATE TABLE checkouts (
    namespace TEXT NOT NULL, id TEXT NOT NULL, name TEXT NOT NULL, scope TEXT NOT NULL,
    path TEXT NOT NULL, since INTEGER NOT NULL, is_current INTEGER NOT NULL, roots TEXT,
    PRIMARY KEY (namespace, id, name)
) STRICT;
CREATE INDEX checkouts_by_name ON checkouts (namespace, name);

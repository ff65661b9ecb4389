-- No foreign keys: a decision outlives the forgetting of one of its ends.
CREATE TABLE decisions (
    namespace TEXT NOT NULL, source TEXT NOT NULL, target TEXT NOT NULL, kind TEXT NOT NULL,
    at INTEGER NOT NULL, actor TEXT NOT NULL, checks TEXT NOT NULL,
    PRIMARY KEY (namespace, source, target, kind, at)
) STRICT, WITHOUT ROWID;
CREATE INDEX decisions_by_target ON decisions (namespace, target);

CREATE TABLE contexts (
    namespace TEXT NOT NULL, memory_id TEXT NOT NULL, length INTEGER NOT NULL,
    negated INTEGER NOT NULL, fingerprint TEXT NOT NULL,
    PRIMARY KEY (namespace, memory_id),
    FOREIGN KEY (namespace, memory_id) REFERENCES memories (namespace, id) ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX contexts_by_fingerprint ON contexts (namespace, fingerprint);

ALTER TABLE tombstones ADD COLUMN binding INTEGER NOT NULL DEFAULT 1;

-- Format 1 kept decisions among the links. An approval was a ruling for both sides of each link
-- of its incident, and a session that an admin imported passed for the admin's own word.
INSERT INTO decisions
SELECT DISTINCT r.namespace, r.memory_id, r.memory_id, 'approved', r.decided_at, r.decided_by, ''
FROM impact_runs r JOIN memories m ON m.namespace = r.namespace AND m.id = r.memory_id
WHERE r.status = 'approved';

INSERT INTO decisions
SELECT k.namespace, k.source, k.target, k.kind, k.at, k.actor, '' FROM links k
WHERE k.kind IN ('keep', 'keep_both') AND NOT EXISTS (
    SELECT 1 FROM decisions d WHERE d.namespace = k.namespace AND d.source = k.source
    AND d.at = k.at
);

-- A ruling on a pair outranked its correction, whatever their dates.
INSERT INTO decisions
SELECT k.namespace, k.source, k.target, k.kind, coalesce((
    SELECT min(d.at) - 1 FROM decisions d WHERE d.namespace = k.namespace AND d.at <= k.at
    AND d.source IN (k.source, k.target) AND d.target IN (k.source, k.target)
    AND d.source <> d.target
), k.at), k.actor, ''
FROM links k JOIN memories old ON old.namespace = k.namespace AND old.id = k.target
WHERE k.kind = 'admin_supersedes' AND (old.verified = 1 OR EXISTS (
    SELECT 1 FROM sources s WHERE s.namespace = k.namespace AND s.memory_id = k.source
    AND s.origin = 'agent' AND s.name = k.actor
));

INSERT INTO links
SELECT namespace, source, target, 'supersedes', at, actor FROM links k
WHERE kind = 'admin_supersedes' AND NOT EXISTS (
    SELECT 1 FROM decisions d WHERE d.namespace = k.namespace AND d.source = k.source
    AND d.target = k.target AND d.kind = k.kind
) ON CONFLICT DO NOTHING;

DELETE FROM links WHERE kind IN ('admin_supersedes', 'keep', 'keep_both');

-- Format 1 let any later write displace what a person had chosen. That may be long out of date, so
-- it comes back only if all that displaced it is a repeat of the words that the person overruled.
INSERT INTO decisions
SELECT d.namespace, k.target, k.target, 'outdated', max(d.at) + 1, min(d.actor), ''
FROM decisions d JOIN links k ON k.namespace = d.namespace
AND (k.target = d.source OR (k.target = d.target AND d.kind = 'keep_both'))
JOIN memories later ON later.namespace = k.namespace AND later.id = k.source
WHERE d.source <> d.target AND later.suspect = 0 AND (k.kind = 'supersedes' OR (
    k.kind = 'conflict' AND (
        SELECT max(last_at) FROM sources WHERE namespace = k.namespace AND memory_id = k.source
    ) > (SELECT max(last_at) FROM sources WHERE namespace = k.namespace AND memory_id = k.target)
)) AND NOT EXISTS (
    SELECT 1 FROM decisions o WHERE o.namespace = k.namespace AND o.source <> o.target
    AND o.source IN (k.source, k.target) AND o.target IN (k.source, k.target)
) AND (NOT EXISTS (
    SELECT 1 FROM decisions o JOIN memories old ON old.namespace = o.namespace AND old.id = o.target
    WHERE o.namespace = k.namespace AND o.source = k.target AND o.kind <> 'keep_both'
    AND old.fingerprint = later.fingerprint AND later.author <> o.actor
) OR EXISTS (SELECT 1 FROM links n WHERE n.namespace = k.namespace AND n.target = k.source))
GROUP BY d.namespace, k.target;

-- Keeping a memory also released it from the evidence check, so undoing that ruling ends both.
INSERT INTO decisions
SELECT d.namespace, d.source, d.source, 'release', min(d.at), min(d.actor), 'evidence'
FROM decisions d JOIN memories m ON m.namespace = d.namespace AND m.id = d.source
WHERE d.kind = 'keep' AND m.released LIKE '%evidence%' GROUP BY d.namespace, d.source;

-- Only an admin can have reserved a line of an instruction file, or set its expiry. Of other
-- memories the activity feed tells, as far back as it goes.
INSERT INTO decisions
SELECT m.namespace, m.id, m.id, 'amended', m.arrival, 'admin', '' FROM memories m
WHERE (m.reserved = 1 OR m.expires_at IS NOT NULL) AND (EXISTS (
    SELECT 1 FROM sources s WHERE s.namespace = m.namespace AND s.memory_id = m.id
    AND s.origin = 'file' AND s.local_id = ''
) OR '["' || m.id || '"]' IN (
    SELECT memory_ids FROM activity WHERE action = 'update' AND note <> 'verified'
));

-- `part` has a digit for each claim of `target`: 1 for those that the link is about.
ALTER TABLE links ADD COLUMN part TEXT NOT NULL DEFAULT '';
ALTER TABLE decisions ADD COLUMN part TEXT NOT NULL DEFAULT '';

ALTER TABLE links ADD COLUMN judge TEXT NOT NULL DEFAULT '';

-- Words that came back were set against whatever had superseded them, with no judge.
UPDATE links SET judge = 'none' WHERE kind = 'conflict' AND EXISTS (
    SELECT 1 FROM memories back JOIN memories twin ON twin.namespace = back.namespace
    AND twin.scope = back.scope AND twin.fingerprint = back.fingerprint AND twin.id <> back.id
    WHERE back.namespace = links.namespace AND back.id = links.source AND (EXISTS (
        SELECT 1 FROM links k WHERE k.namespace = twin.namespace AND k.source = links.target
        AND k.target = twin.id AND k.kind = 'supersedes'
    ) OR EXISTS (
        SELECT 1 FROM decisions d WHERE d.namespace = twin.namespace AND d.source = links.target
        AND d.target = twin.id AND d.kind IN ('admin_supersedes', 'keep')
    ))
);
CREATE INDEX links_by_judge ON links (namespace, judge)
    WHERE kind IN ('includes', 'doubt', 'conflict') AND judge <> 'none';

-- `target` is an old version, which `source` keeps from every caller. Searches for today skip it.
CREATE TABLE shelved (
    namespace TEXT NOT NULL, target TEXT NOT NULL, source TEXT NOT NULL,
    PRIMARY KEY (namespace, target),
    FOREIGN KEY (namespace, source) REFERENCES memories (namespace, id) ON DELETE CASCADE,
    FOREIGN KEY (namespace, target) REFERENCES memories (namespace, id) ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX shelved_by_source ON shelved (namespace, source);

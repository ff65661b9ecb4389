-- Excerpts need the embedder, so they are made later.
INSERT INTO bookmarks (namespace, scope, name, value)
SELECT namespace, scope, 'without excerpts ' || key, '' FROM sessions s
WHERE agent IN ('claude-code', 'codex', 'gemini-cli') AND NOT EXISTS (
    SELECT 1 FROM sources o WHERE o.namespace = s.namespace AND o.scope = s.scope
    AND o.origin = 'session' AND o.name = s.session_id AND o.local_id <> ''
);

-- Rules are few among excerpts, and excerpts may be few among facts.
CREATE INDEX memories_by_kind ON memories (namespace, scope, kind, arrival);

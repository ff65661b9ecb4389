-- The activity feed asks which scope a forgotten memory was in.
CREATE INDEX tombstones_by_fingerprint ON tombstones (namespace, fingerprint);

-- Set in a hook's entries alone: the project that it ran in, and how much it said.
ALTER TABLE activity ADD COLUMN scope TEXT;
ALTER TABLE activity ADD COLUMN tokens INTEGER;

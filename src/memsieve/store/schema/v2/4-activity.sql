-- The activity feed asks which scope a forgotten memory was in.
CREATE INDEX tombstones_by_fingerprint ON tombstones (namespace, fingerprint);

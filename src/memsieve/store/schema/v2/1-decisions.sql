CREATE INDEX sources_by_fingerprint ON sources (namespace, scope, fingerprint);

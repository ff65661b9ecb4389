"""Every column that can hold a person's words or name."""

# Each with the column that identifies its row.
PROSE = (
    ("memories", "id", "text"),
    ("memories", "id", "subject"),
    ("sessions", "key", "task"),
    ("sessions", "key", "repo_name"),
    ("sessions", "key", "repo_url"),
    ("events", "key", "content"),
    ("feedback", "memory_id", "note"),
    ("activity", "id", "note"),
    ("catalog_assets", "id", "description"),
    ("catalog_owners", "id", "contact"),
    ("impact_notes", "id", "words"),
)
NAMES = {
    "memories": ("scope", "author", "person", "citations", "worktree"),
    "reservations": ("agent",),
    "sources": ("scope", "name", "local_id"),
    "feedback": ("agent",),
    "links": ("actor",),
    "decisions": ("actor",),
    "sessions": ("scope", "session_id", "agent", "audience", "owner"),
    "events": ("event_id", "kind"),
    "revisions": ("scope", "name", "path"),
    "tombstones": ("scope",),
    "passages": ("scope", "session"),
    "activity": ("agent", "scope"),
    "deliveries": ("agent",),
    "bookmarks": ("scope", "name"),
    "checkouts": ("name", "scope", "path"),
    "api_keys": ("name", "scopes"),
    "catalog_assets": ("asset", "name", "platform", "environment", "relation"),
    "catalog_owners": ("asset",),
    "catalog_labels": ("asset", "labels"),
    "catalog_columns": ("asset", "name", "folded", "data_type", "labels"),
    "catalog_inputs": ("upstream", "asset", "job"),
    "catalog_uses": ("upstream", "folded", "asset", "feeds", "job"),
    "lost_columns": ("asset", "folded"),
    "impact_runs": (
        *("scope", "requested_by", "decided_by", "column_name", "new_name", "old_type"),
        *("new_type", "classifier", "document_url"),
    ),
    "impact_assets": (
        *("asset", "name", "platform", "environment", "relation", "labels", "path", "parents"),
        "column_names",
    ),
    "impact_notes": ("about",),
    "mirror_datasets": ("scope", "agents"),
}
# Values that Memsieve makes up itself. The audit reads every other column that it finds.
MINTED = {
    *("namespace", "id", "key", "memory_id", "origin_id", "event_key", "session_key", "source"),
    *("target", "erasure_id", "memory_ids", "blocked", "fingerprint", "digest", "conversation"),
    *("spans", "model", "roots", "part", "judge"),
}

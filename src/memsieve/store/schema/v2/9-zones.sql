-- The writer's zone at `last_at`, in minutes. Format 1 did not keep it.
ALTER TABLE sources ADD COLUMN utc_offset INTEGER;

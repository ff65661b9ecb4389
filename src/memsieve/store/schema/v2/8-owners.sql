-- The name of the key that a conversation was captured with. What format 1 stored has none.
ALTER TABLE sessions ADD COLUMN owner TEXT;
ALTER TABLE sessions ADD COLUMN is_private INTEGER NOT NULL DEFAULT 0;

-- Both are 0 in what format 1 stored, so none of that is pruned unasked.
ALTER TABLE events ADD COLUMN is_captured INTEGER NOT NULL DEFAULT 0;
ALTER TABLE events ADD COLUMN ages INTEGER NOT NULL DEFAULT 0;
CREATE INDEX events_ageing ON events (namespace, position) WHERE ages = 1;

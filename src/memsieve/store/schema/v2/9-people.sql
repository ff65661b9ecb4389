CREATE INDEX memories_by_person ON memories (namespace, person, arrival) WHERE person IS NOT NULL;

-- `owner` is explained in store/owners.py. A link has one if it leads from a person's memory to a
-- shared one, which may have such links from thousands of people.
ALTER TABLE passages ADD COLUMN owner INTEGER NOT NULL DEFAULT 0;
ALTER TABLE links ADD COLUMN owner INTEGER NOT NULL DEFAULT 0;
DROP INDEX links_by_target;
CREATE INDEX links_by_target ON links (namespace, target, owner);

ALTER TABLE sessions ADD COLUMN is_personal INTEGER NOT NULL DEFAULT 0;

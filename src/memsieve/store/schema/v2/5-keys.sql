-- Unlike the fingerprint key, no export holds this one.
ALTER TABLE meta ADD COLUMN secret BLOB;

-- The id of the key that every server must sign with, and the public keys that its holder lists.
ALTER TABLE meta ADD COLUMN signer TEXT NOT NULL DEFAULT '';
ALTER TABLE meta ADD COLUMN public_keys TEXT NOT NULL DEFAULT '';

-- Set in a backup alone: the embedded store that it was made of.
ALTER TABLE meta ADD COLUMN original TEXT;

-- The fingerprint keys of other stores, whose tombstones came here with an export or a restore.
CREATE TABLE inherited_keys (
    namespace TEXT NOT NULL, key BLOB NOT NULL,
    PRIMARY KEY (namespace, key)
) STRICT, WITHOUT ROWID;

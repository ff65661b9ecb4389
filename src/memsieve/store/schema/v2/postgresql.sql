UPDATE meta SET signer = coalesce((
    SELECT substring(body FROM '"key_id":"([0-9a-f]{64})"') FROM certificates
    ORDER BY namespace = 'demo', substring(body FROM '"issued_at":"([^"]*)"') DESC, position DESC
    LIMIT 1
), '');

-- Behind row-level security PostgreSQL uses an index only for leakproof operators. Text search has
-- none, so the keyword index is a row for each term of a passage.
CREATE TABLE postings (
    namespace TEXT NOT NULL, token INTEGER NOT NULL, passage_id INTEGER NOT NULL,
    size INTEGER NOT NULL, owner INTEGER NOT NULL DEFAULT 0,
    CONSTRAINT passage_terms_by_token PRIMARY KEY (namespace, token, owner, passage_id) INCLUDE (size)
);
INSERT INTO postings
SELECT namespace, ('x' || lpad(lexeme, 16, '0'))::bit(64)::bigint, passage_id, length(lexemes)
FROM passage_terms, unnest(tsvector_to_array(lexemes)) AS lexeme;
DROP TABLE passage_terms;
ALTER TABLE postings RENAME TO passage_terms;
ALTER TABLE passage_terms ALTER token SET STATISTICS 0;
ALTER TABLE passage_terms ALTER owner SET STATISTICS 0;
ANALYZE passage_terms;

CREATE INDEX passages_by_owner ON passages (namespace, owner, scope);
ALTER TABLE passages ALTER owner SET STATISTICS 0;
ALTER TABLE links ALTER owner SET STATISTICS 0;

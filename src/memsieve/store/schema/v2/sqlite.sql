DROP TABLE passage_terms;
CREATE VIRTUAL TABLE passage_terms USING fts5 (
    terms, owner, tokenize = 'ascii', content = 'passages', content_rowid = 'id'
);
INSERT INTO passage_terms (passage_terms, rank) VALUES ('secure-delete', 1);

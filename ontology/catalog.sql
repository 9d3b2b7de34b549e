PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;

-- `number` is the order of precedence; `digest` changes whenever a link to the concept could.
CREATE TABLE concepts (number INTEGER PRIMARY KEY, concept_id TEXT NOT NULL, digest INTEGER NOT NULL, record BLOB NOT NULL);
CREATE TABLE names (key INTEGER, number INTEGER, PRIMARY KEY (key, number)) WITHOUT ROWID;
CREATE TABLE codes (curie TEXT, is_cross_reference INTEGER, number INTEGER, PRIMARY KEY (curie, is_cross_reference, number)) WITHOUT ROWID;
CREATE TABLE children (parent_id TEXT, concept_id TEXT, PRIMARY KEY (parent_id, concept_id)) WITHOUT ROWID;
-- The filter over name keys, and the Arrow tables.
CREATE TABLE parts (name TEXT PRIMARY KEY, content BLOB NOT NULL);

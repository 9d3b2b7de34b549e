// constraint:
CREATE CONSTRAINT <label>_<key> IF NOT EXISTS FOR (n:<label>) REQUIRE n.<key> IS UNIQUE;

// index:
CREATE INDEX <label>_<key> IF NOT EXISTS FOR (n:<label>) ON (n.<key>);

// chunk_text_index:
CREATE FULLTEXT INDEX chunk_text IF NOT EXISTS FOR (n:Chunk) ON EACH [n.text, n.path]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'english'}};

// concept_names_index:
CREATE FULLTEXT INDEX concept_names IF NOT EXISTS FOR (n:Concept) ON EACH [n.label, n.synonyms];

// vector_index:
CREATE VECTOR INDEX chunk_embedding IF NOT EXISTS FOR (n:Chunk) ON n.embedding
OPTIONS {indexConfig: {`vector.dimensions`: <dimensions>, `vector.similarity_function`: 'cosine'}};

// drop_vector_index:
DROP INDEX chunk_embedding IF EXISTS;

// dimensions:
MATCH (n:Chunk) WHERE n.embedding IS NOT NULL RETURN size(n.embedding) AS dimensions LIMIT 1;

// await_indexes:
CALL db.awaitIndexes(86400);

// indexes:
SHOW INDEXES YIELD name, state;

// projection:
OPTIONAL MATCH (p:Projection {id: 'medkg'})
RETURN properties(p) AS projection, EXISTS { MATCH (n) WHERE NOT n:Projection } AS filled;

// begin_load: the lock on the projection puts loads that begin together in an order
MERGE (p:Projection {id: 'medkg'})
SET p.lakehouse = $lakehouse, p.encoder = $encoder, p.watermark = null
WITH p
CALL () { MATCH (old:Lease) DELETE old }
UNWIND $leases AS id
CREATE (:Lease {id: id});

// end_load:
MATCH (p:Projection {id: 'medkg'})
SET p.watermark = $watermark, p.loaded_at = datetime()
WITH p
MATCH (lease:Lease) WHERE lease.id IN $leases
DELETE lease;

// lock_lease:
MATCH (lease:Lease {id: $id}) SET lease.used_at = timestamp();

// find_lease:
MATCH (lease:Lease {id: $id}) RETURN lease.id;

// forget_fingerprints:
MATCH (n:Document|Concept) WHERE n.fingerprint IS NOT NULL
WITH n LIMIT 20000
REMOVE n.fingerprint
RETURN count(*) AS done;

// delete_owned: before the documents, since a load finds a document's own nodes by their relationship to it
MATCH (d:Document)-[:HAS_CHUNK|REPORTS|DESCRIBES]->(own)
WITH DISTINCT own LIMIT 5000
DETACH DELETE own
RETURN count(*) AS done;

// delete_nodes:
MATCH (n) WHERE NOT n:Projection AND NOT n:Lease
WITH n LIMIT 5000
DETACH DELETE n
RETURN count(*) AS done;

// documents:
MATCH (d:Document) WHERE d.id > $after
WITH d ORDER BY d.id LIMIT $size
RETURN d.id AS id, d.fingerprint AS fingerprint, d.rows AS rows;

// clear_studies: a study outlives its record for as long as a paper names it
UNWIND $ids AS id
MATCH (:Document {id: id})-[:RECORD_OF]->(s:Study)
SET s = {id: s.id, nct_id: s.nct_id}
WITH s
MATCH (s)-[r:ABOUT|HAS_IDENTIFIER|USES_INTERVENTION]->()
DELETE r;

// delete_documents:
UNWIND $ids AS id
MATCH (d:Document {id: id})
CALL (d) { MATCH (d)-[:HAS_CHUNK|REPORTS|DESCRIBES]->(own) DETACH DELETE own }
DETACH DELETE d;

// merge_shared:
UNWIND $rows AS row
MERGE (n:<label> {id: row.id}) ON CREATE SET n = row;

// code_terms:
UNWIND $rows AS row
MATCH (term:AdverseEvent {id: row.id}) WHERE NOT (term)-[:CODED_AS]->()
MATCH (concept:Concept {id: row.concept_id})
MERGE (term)-[:CODED_AS]->(concept);

// find_nodes:
UNWIND $ids AS id
MATCH (n:<label> {id: id})
RETURN collect([id, elementId(n)]);

// create_nodes:
UNWIND $rows AS row
CREATE (n:<label>) SET n = row
RETURN collect([row.id, elementId(n)]);

// create_edges:
UNWIND $rows AS row
MATCH (a) WHERE elementId(a) = row[0]
MATCH (b) WHERE elementId(b) = row[1]
CREATE (a)-[r:<kind>]->(b) SET r = row[2];

// set_vectors: as float32, in half the room of an ordinary list
UNWIND $rows AS row
MATCH (n) WHERE elementId(n) = row[0]
CALL db.create.setNodeVectorProperty(n, 'embedding', row[1]);

// set_properties:
UNWIND $rows AS row
MATCH (n:<label> {id: row.id}) SET n = row;

// stamp_documents:
UNWIND $ids AS id
MATCH (d:Document {id: id}) SET d.updated_at = datetime();

// delete_orphans:
MATCH (n:<label>) WHERE NOT ()-->(n)
WITH n LIMIT 20000
DETACH DELETE n
RETURN count(*) AS deleted;

// orphans:
MATCH (n:<label>) WHERE NOT ()-->(n) RETURN count(*) AS orphans;

// concepts:
MATCH (c:Concept) WHERE c.id > $after
WITH c ORDER BY c.id LIMIT $size
RETURN c.id AS id, c.fingerprint AS fingerprint,
    EXISTS { (c)<-[:MENTIONS|ABOUT|CODED_AS|USES_INTERVENTION]-() } AS used;

// clear_concepts:
UNWIND $ids AS id
MATCH (c:Concept {id: id})
REMOVE c:<families>
WITH c
MATCH (c)-[r]->()
DELETE r;

// label_concepts:
UNWIND $ids AS id
MATCH (c:Concept {id: id}) SET c:<label>;

// delete_concepts: a child that outlives its parent, as after a kill, must be described again if it is needed again
UNWIND $ids AS id
MATCH (c:Concept {id: id})
CALL (c) { MATCH (child)-[:IS_A]->(c) REMOVE child.fingerprint }
DETACH DELETE c;

// read_documents: each document's own nodes, and its study if it is the record, with their relationships
UNWIND $ids AS id
MATCH (d:Document {id: id})
UNWIND [d] + [(d)-[:HAS_CHUNK|REPORTS|DESCRIBES|RECORD_OF]->(own) | own] AS n
RETURN id, labels(n)[0] AS label, properties(n) AS properties,
    [(n)-[r]->(b) WHERE NOT n:Study OR type(r) IN ['ABOUT', 'HAS_IDENTIFIER', 'USES_INTERVENTION']
        | [type(r), b.id, properties(r)]] AS outgoing,
    CASE WHEN n:Study THEN [] ELSE [(s:Study)-[r]->(n) | [type(r), s.id, properties(r)]] END AS incoming;

// read_shared:
UNWIND $ids AS id
MATCH (n:<label> {id: id})
RETURN id, labels(n) AS labels, properties(n) AS properties, [(n)-[r]->(b) | [type(r), b.id]] AS outgoing;

// count_nodes:
MATCH (n:<label>) RETURN count(n) AS found;

// count_edges:
MATCH ()-[r:<kind>]->() RETURN count(r) AS found;

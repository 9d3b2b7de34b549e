# Fill in a copy, outside the checkout, and put it into the store; see docs/deployment.md.
apiVersion: v1
kind: Secret
metadata: {name: medkg-secrets, namespace: medkg}
stringData:
  MEDKG__SNAPSHOT__USERNAME: medkg-writer
  MEDKG__SNAPSHOT__PASSWORD: WRITER-PASSWORD
  MEDKG__GRAPH__PASSWORD: NEO4J-PASSWORD
  MEDKG__ENCODER__SERVER__KEY: VLLM-KEY
  MEDKG__LANGUAGE_MODEL__SERVER__KEY: VLLM-KEY
  # MEDKG__SOURCES__PUBMED__KEY: and the other sources' keys, if you have them
---
apiVersion: v1
kind: Secret
metadata: {name: medkg-api-secrets, namespace: medkg}
stringData:
  MEDKG__SNAPSHOT__USERNAME: medkg-reader
  MEDKG__SNAPSHOT__PASSWORD: READER-PASSWORD
  MEDKG__ENCODER__SERVER__KEY: VLLM-KEY
  MEDKG__RERANKER__SERVER__KEY: VLLM-KEY
  # The hashes that `med keys new` prints.
  MEDKG__SERVICE__KEYS__ANALYST__SHA256: KEY-HASH
  MEDKG__SERVICE__KEYS__ANALYST__SCOPES: retrieve:read,catalog:read,extract:run,fhir:read
  MEDKG__SERVICE__KEYS__PROMETHEUS__SHA256: KEY-HASH
  MEDKG__SERVICE__KEYS__PROMETHEUS__SCOPES: metrics:read
---
apiVersion: v1
kind: Secret
metadata: {name: neo4j-auth, namespace: medkg}
stringData:
  NEO4J_AUTH: neo4j/NEO4J-PASSWORD
---
apiVersion: v1
kind: Secret
metadata: {name: airflow, namespace: airflow}
stringData:
  connection: postgresql://airflow:DATABASE-PASSWORD@HOST:5432/airflow?sslmode=require
  # Each from: openssl rand -base64 32 | tr +/ -_
  fernet-key: RANDOM
  api-secret-key: RANDOM
  jwt-secret: RANDOM
---
# For the model servers. From: openssl rand -hex 32
apiVersion: v1
kind: Secret
metadata: {name: vllm, namespace: medkg}
stringData:
  VLLM_API_KEY: VLLM-KEY
---
# Only for OpenSearch's chart. The hash is bcrypt, from: htpasswd -nBC 12 admin
apiVersion: v1
kind: Secret
metadata: {name: opensearch-users, namespace: medkg}
stringData:
  internal_users.yml: |
    _meta: {type: internalusers, config_version: 2}
    admin: {hash: "PASSWORD-HASH", reserved: true, backend_roles: [admin]}

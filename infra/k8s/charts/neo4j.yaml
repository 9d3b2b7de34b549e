# For neo4j/neo4j, as the release `graph` in the namespace medkg. The Community Edition: one server.
# A release named neo4j would give its pod variables such as NEO4J_PORT, which the image takes for settings.
neo4j:
  name: neo4j
  passwordFromSecret: neo4j-auth
  resources: {cpu: "4", memory: 16Gi}
image:
  customImage: neo4j:5.26.30-community
logInitialPassword: false
volumes:
  data:
    mode: dynamic
    dynamic: {storageClassName: medkg, requests: {storage: 200Gi}}
services:
  neo4j: {enabled: false} # it would be a public load balancer
ssl:
  bolt:
    privateKey: {secretName: graph-tls, subPath: tls.key}
    publicCertificate: {secretName: graph-tls, subPath: tls.crt}
config:
  server.bolt.tls_level: REQUIRED
  server.memory.heap.initial_size: 6g
  server.memory.heap.max_size: 6g
  server.memory.pagecache.size: 7g
  dbms.usage_report.enabled: "false"
securityContext: {seccompProfile: {type: RuntimeDefault}}
containerSecurityContext: {allowPrivilegeEscalation: false}

# For opensearch/opensearch, in the namespace medkg, where there is no managed domain.
# The nodes need vm.max_map_count of 262144 or more, which a restricted pod may not set.
clusterName: medkg
fullnameOverride: opensearch
masterService: opensearch
image: {tag: 3.5.0}
replicas: 3
antiAffinity: hard
enableServiceLinks: false
opensearchJavaOpts: -Xms8g -Xmx8g
resources: {requests: {cpu: "4", memory: 24Gi}, limits: {memory: 24Gi}}
persistence: {storageClass: medkg, size: 200Gi, enableInitChown: false}
podSecurityContext: {seccompProfile: {type: RuntimeDefault}}
securityContext: {allowPrivilegeEscalation: false}
extraEnvs:
  - {name: DISABLE_INSTALL_DEMO_CONFIG, value: "true"}
securityConfig: {internalUsersSecret: opensearch-users}
secretMounts:
  - {name: tls, secretName: opensearch-tls, path: /usr/share/opensearch/config/tls}
config:
  opensearch.yml: |
    plugins.security:
      allow_default_init_securityindex: true
      nodes_dn: [CN=opensearch]
      restapi.roles_enabled: [all_access]
      ssl.http:
        enabled: true
        pemcert_filepath: tls/tls.crt
        pemkey_filepath: tls/tls.key
        pemtrustedcas_filepath: tls/ca.crt
      ssl.transport:
        enforce_hostname_verification: false # the nodes share a certificate, and nodes_dn names it
        pemcert_filepath: tls/tls.crt
        pemkey_filepath: tls/tls.key
        pemtrustedcas_filepath: tls/ca.crt

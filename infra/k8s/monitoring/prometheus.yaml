# What to add to your Prometheus. Mount the key with the scope metrics:read, and the Secret medkg-ca.
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: medkg-api
    scrape_interval: 30s
    scheme: https
    authorization: {credentials_file: /etc/medkg/metrics-key}
    tls_config: {ca_file: /etc/medkg/ca/ca.crt, server_name: medkg-api.medkg.svc.cluster.local}
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [medkg]}
        selectors: [{role: pod, label: medkg.io/role=api}]
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_name], target_label: instance}
      - {source_labels: [__meta_kubernetes_pod_label_medkg_io_track], target_label: track}

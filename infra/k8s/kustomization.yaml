apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespaces.yaml
  - accounts.yaml
  - network.yaml
  - secret-sync.yaml
  - storage.yaml
  - service.yaml
  - api
images:
  - {name: medkg-api, newName: ghcr.io/example/medkg-api, newTag: 0.3.0}
configMapGenerator:
  - name: medkg-settings
    namespace: medkg
    envs: [settings.env, site.env]
  - name: medkg-dashboard
    namespace: medkg
    files: [medkg.json=monitoring/dashboard.json]
    options:
      labels: {grafana_dashboard: "1"}
generatorOptions:
  disableNameSuffixHash: true # the DAGs name the ConfigMap

# One pod of the next release, which takes its share of the Service's connections.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../api]
nameSuffix: -canary
labels:
  - {pairs: {medkg.io/track: canary}, includeSelectors: true}
images:
  - {name: medkg-api, newName: ghcr.io/example/medkg-api, newTag: 0.3.0}

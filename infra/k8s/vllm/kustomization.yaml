# The encoder. The API and the DAGs' pods read this ConfigMap if there is one; see docs/models.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: medkg
resources: [server.yaml]
configMapGenerator:
  - name: vllm
    literals:
      - MEDKG__ENCODER__SERVER__URL=https://vllm.medkg.svc.cluster.local:8000/v1
      - MEDKG__ENCODER__SERVER__CA_FILE=/etc/medkg/ca/ca.crt
      - MEDKG__ENCODER__PASSAGE_PRIORITY=1
generatorOptions:
  disableNameSuffixHash: true

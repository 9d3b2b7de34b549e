# The language model for the stage `assist`, on a GPU of its own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: medkg
resources: [../vllm]
nameSuffix: -language-model
labels:
  - {pairs: {medkg.io/role: language-model}, includeSelectors: true}
configMapGenerator:
  - name: vllm
    behavior: replace
    literals:
      - MEDKG__LANGUAGE_MODEL__MODEL=Qwen/Qwen3-4B-Instruct-2507
      - MEDKG__LANGUAGE_MODEL__SERVER__URL=https://vllm-language-model.medkg.svc.cluster.local:8000/v1
      - MEDKG__LANGUAGE_MODEL__SERVER__CA_FILE=/etc/medkg/ca/ca.crt
generatorOptions:
  disableNameSuffixHash: true
patches:
  - target: {kind: Deployment}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/command
        value: [vllm, serve, Qwen/Qwen3-4B-Instruct-2507, --max-model-len=16384]

# The reranker for searches that ask for one, on a GPU of its own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: medkg
resources: [../vllm]
nameSuffix: -reranker
labels:
  - {pairs: {medkg.io/role: reranker}, includeSelectors: true}
configMapGenerator:
  - name: vllm
    behavior: replace
    literals:
      - MEDKG__RERANKER__SERVER__URL=https://vllm-reranker.medkg.svc.cluster.local:8000/v1
      - MEDKG__RERANKER__SERVER__CA_FILE=/etc/medkg/ca/ca.crt
  - name: vllm-template
    files: [qwen3-reranker.jinja]
generatorOptions:
  disableNameSuffixHash: true
patches:
  - target: {kind: Deployment}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/command
        value:
          - vllm
          - serve
          - Qwen/Qwen3-Reranker-0.6B
          - --runner=pooling
          - --max-model-len=8192
          - --chat-template=/etc/medkg/template/qwen3-reranker.jinja
          - '--hf-overrides={"architectures": ["Qwen3ForSequenceClassification"], "classifier_from_token": ["no", "yes"], "is_original_qwen3_reranker": true}'
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: {name: template, mountPath: /etc/medkg/template, readOnly: true}
      - op: add
        path: /spec/template/spec/volumes/-
        value: {name: template, configMap: {name: vllm-template-reranker}}

apiVersion: apps/v1
kind: Deployment
metadata: {name: vllm}
spec:
  selector:
    matchLabels: {medkg.io/role: model}
  strategy: {type: Recreate} # two models must never answer under one address
  template:
    metadata:
      labels: {medkg.io/role: model}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # the Service would set VLLM_PORT, which vLLM reads as its own setting
      nodeSelector: {medkg.io/pool: gpu}
      tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: vllm
          image: vllm/vllm-openai:v0.36.0
          command: [vllm, serve, Qwen/Qwen3-Embedding-8B, --runner=pooling, --max-model-len=8192, --scheduling-policy=priority]
          args:
            - --port=8000
            - --ssl-certfile=/etc/medkg/tls/tls.crt
            - --ssl-keyfile=/etc/medkg/tls/tls.key
          ports: [{name: https, containerPort: 8000}]
          envFrom: [{secretRef: {name: vllm}}]
          env:
            - {name: HOME, value: /tmp}
            - {name: USER, value: vllm} # torch asks for a name, and the image has none for this id
            - {name: VLLM_NO_USAGE_STATS, value: "1"}
            - {name: HF_HUB_DISABLE_TELEMETRY, value: "1"}
          startupProbe:
            httpGet: &health {path: /health, port: https, scheme: HTTPS}
            failureThreshold: 180 # it first downloads the weights
          readinessProbe: {httpGet: *health, timeoutSeconds: 5}
          livenessProbe: {httpGet: *health, timeoutSeconds: 5, failureThreshold: 6}
          resources:
            requests: {cpu: "4", memory: 24Gi, ephemeral-storage: 40Gi}
            limits: {memory: 24Gi, nvidia.com/gpu: 1}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: shared-memory, mountPath: /dev/shm}
            - {name: tls, mountPath: /etc/medkg/tls, readOnly: true}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: shared-memory, emptyDir: {medium: Memory, sizeLimit: 2Gi}}
        - {name: tls, secret: {secretName: vllm-tls, defaultMode: 0440}}
---
apiVersion: v1
kind: Service
metadata: {name: vllm}
spec:
  selector: {medkg.io/role: model}
  ports: [{name: https, port: 8000}]

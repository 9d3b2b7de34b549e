# What every pod of the DAGs has. It meets the restricted Pod Security level.
apiVersion: v1
kind: Pod
metadata:
  labels:
    app.kubernetes.io/part-of: medkg
  annotations:
    cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
spec:
  automountServiceAccountToken: false
  enableServiceLinks: false
  securityContext:
    runAsNonRoot: true
    runAsUser: 10001
    runAsGroup: 10001
    fsGroup: 10001
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: base
      command: [med]
      envFrom:
        - configMapRef: {name: vllm, optional: true}
        - configMapRef: {name: vllm-language-model, optional: true}
        - configMapRef: {name: medkg-settings}
        - secretRef: {name: medkg-secrets}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: scratch, mountPath: /tmp}
        - {name: authority, mountPath: /etc/medkg/ca, readOnly: true}
  volumes:
    - {name: scratch, emptyDir: {}}
    - {name: authority, secret: {secretName: medkg-ca, optional: true}}

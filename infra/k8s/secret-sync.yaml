# Copies the Secrets from the store into the cluster. For another store, change the container `read`.
apiVersion: batch/v1
kind: CronJob
metadata: {name: medkg-secrets, namespace: medkg-system}
spec:
  schedule: "*/15 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      activeDeadlineSeconds: 300
      template:
        spec:
          serviceAccountName: medkg-secrets
          restartPolicy: Never
          securityContext: {runAsNonRoot: true, runAsUser: 10001, seccompProfile: {type: RuntimeDefault}}
          initContainers:
            - name: read
              image: public.ecr.aws/aws-cli/aws-cli:2.38.5
              command:
                - sh
                - -c
                - aws secretsmanager get-secret-value --secret-id medkg/kubernetes --query SecretString --output text > /tmp/secrets.yaml
              env: &home [{name: HOME, value: /tmp}]
              volumeMounts: &mounts [{name: memory, mountPath: /tmp}]
              resources: &small {requests: {cpu: 50m, memory: 256Mi}, limits: {memory: 256Mi}}
              securityContext: &confined {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          containers:
            - name: apply
              image: registry.k8s.io/kubectl:v1.34.6
              args: [apply, --server-side, --force-conflicts, --filename, /tmp/secrets.yaml]
              env: *home
              volumeMounts: *mounts
              resources: *small
              securityContext: *confined
          volumes:
            - {name: memory, emptyDir: {medium: Memory, sizeLimit: 64Mi}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: medkg-secrets, namespace: medkg-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: medkg-secrets}
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames:
      - airflow
      - graph-tls
      - medkg-api-secrets
      - medkg-api-tls
      - medkg-ca
      - medkg-secrets
      - neo4j-auth
      - opensearch-tls
      - opensearch-users
      - vllm
      - vllm-tls
    verbs: [get, create, patch] # a server-side apply names what it creates, so the names bind that too
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: medkg-secrets, namespace: medkg}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: medkg-secrets}
subjects:
  - {kind: ServiceAccount, name: medkg-secrets, namespace: medkg-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: medkg-secrets, namespace: airflow}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: medkg-secrets}
subjects:
  - {kind: ServiceAccount, name: medkg-secrets, namespace: medkg-system}

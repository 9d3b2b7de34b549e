apiVersion: apps/v1
kind: Deployment
metadata: {name: medkg-api, namespace: medkg}
spec:
  selector:
    matchLabels: {medkg.io/role: api, medkg.io/track: stable}
  # An old pod goes only once a new one has served the snapshot for half a minute.
  strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  minReadySeconds: 30
  template:
    metadata:
      labels: {medkg.io/role: api, medkg.io/track: stable}
    spec:
      serviceAccountName: medkg-api
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40 # the sleep below, and the 20 seconds in which the service finishes its requests
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {medkg.io/role: api}}
      containers:
        - name: api
          image: medkg-api
          args: [serve, --host, 0.0.0.0, --port, "8000"]
          ports: [{name: https, containerPort: 8000}]
          envFrom:
            - configMapRef: {name: vllm, optional: true}
            - configMapRef: {name: vllm-reranker, optional: true}
            - configMapRef: {name: medkg-settings}
            - secretRef: {name: medkg-api-secrets}
          env:
            - {name: MEDKG__SERVICE__TLS_CERTIFICATE, value: /etc/medkg/tls/tls.crt}
            - {name: MEDKG__SERVICE__TLS_KEY, value: /etc/medkg/tls/tls.key}
          # Not by readiness: before the first snapshot there is nothing that a restart would mend.
          startupProbe:
            httpGet: {path: /v1/health/live, port: https, scheme: HTTPS}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /v1/health/live, port: https, scheme: HTTPS}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /v1/health, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            preStop: {sleep: {seconds: 10}} # until no node sends it new connections
          resources:
            requests: {cpu: "1", memory: 2Gi, ephemeral-storage: 4Gi}
            limits: {memory: 2Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: tls, mountPath: /etc/medkg/tls, readOnly: true}
            - {name: ca, mountPath: /etc/medkg/ca, readOnly: true}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: tls, secret: {secretName: medkg-api-tls, defaultMode: 0440}}
        - {name: ca, secret: {secretName: medkg-ca}}

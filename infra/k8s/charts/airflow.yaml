# For apache-airflow/airflow 1.22.0, as the release `airflow` in the namespace airflow.
airflowVersion: 3.4.1
defaultAirflowRepository: ghcr.io/example/medkg-airflow
defaultAirflowTag: 0.3.0
uid: 10001
gid: 10001
securityContexts:
  pod: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
  containers: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}

# A task only starts a pod and watches it, so it needs no worker of its own.
executor: LocalExecutor
allowPodLaunching: false # accounts.yaml grants it, in the namespace medkg alone
env:
  - {name: MEDKG_DAGS_JOBS_IMAGE, value: "ghcr.io/example/medkg-jobs:0.3.0"}
  - {name: MEDKG_DAGS_SPARK_IMAGE, value: "ghcr.io/example/medkg-spark:0.3.0"}
  - {name: MEDKG_DAGS_GPU_IMAGE, value: "ghcr.io/example/medkg-gpu:0.3.0"}
  - {name: MEDKG_DAGS_MINERU_IMAGE, value: "ghcr.io/example/medkg-mineru:0.3.0"}
  - {name: MEDKG_DAGS_ENCODER, value: served} # gpu with a sparse model; local with no GPU at all
  - {name: AIRFLOW_CONN_KUBERNETES_DEFAULT, value: '{"conn_type": "kubernetes", "extra": {"in_cluster": true}}'}
scheduler:
  serviceAccount: {name: airflow-scheduler}
  resources: {requests: {cpu: "2", memory: 12Gi}, limits: {memory: 12Gi}}
apiServer:
  resources: {requests: {cpu: 500m, memory: 2Gi}, limits: {memory: 2Gi}}
dagProcessor:
  resources: {requests: {cpu: 250m, memory: 1Gi}, limits: {memory: 1Gi}}
workers:
  persistence: {size: 50Gi, storageClassName: medkg} # with this executor it is the scheduler's, for the tasks' logs

data: {metadataSecretName: airflow}
fernetKeySecretName: airflow
apiSecretKeySecretName: airflow
jwtSecretName: airflow
createUserJob: {enabled: false} # it would make admin, with the password admin

postgresql: {enabled: false}
redis: {enabled: false}
statsd: {enabled: false}
triggerer: {enabled: false}

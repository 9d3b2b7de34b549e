# These have a role in the cloud, and none in Kubernetes.
apiVersion: v1
kind: ServiceAccount
metadata: {name: medkg-jobs, namespace: medkg}
automountServiceAccountToken: false
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: medkg-spark, namespace: medkg}
automountServiceAccountToken: false
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: medkg-api, namespace: medkg}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: medkg-pod-launcher, namespace: medkg}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [create, get, list, watch, patch, delete]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [medkg-turn], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: medkg-pod-launcher, namespace: medkg}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: medkg-pod-launcher}
subjects:
  - {kind: ServiceAccount, name: airflow-scheduler, namespace: airflow}

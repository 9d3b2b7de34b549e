apiVersion: v1
kind: Namespace
metadata:
  name: medkg
  labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/warn: restricted}
---
# Whoever may start a pod in a namespace can use all its secrets, so Airflow and the store's reader are kept apart.
apiVersion: v1
kind: Namespace
metadata:
  name: airflow
  labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/warn: restricted}
---
apiVersion: v1
kind: Namespace
metadata:
  name: medkg-system
  labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/warn: restricted}

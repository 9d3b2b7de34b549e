# The stable pods and any canary. The load balancer in infra/terraform sends to the node port.
apiVersion: v1
kind: Service
metadata: {name: medkg-api, namespace: medkg}
spec:
  type: NodePort
  selector: {medkg.io/role: api}
  ports: [{name: https, port: 443, targetPort: https, nodePort: 30443}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: medkg-api, namespace: medkg}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: medkg-api}
  minReplicas: 3
  maxReplicas: 20
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: medkg-api, namespace: medkg}
spec:
  selector: {matchLabels: {medkg.io/role: api}}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow

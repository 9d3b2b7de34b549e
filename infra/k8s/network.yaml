# Nothing gets in. Every pod may reach DNS, the private HTTPS endpoints (S3, OpenSearch) and its cloud credentials.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: default, namespace: medkg}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
          podSelector: {matchLabels: {k8s-app: kube-dns}}
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to: [{ipBlock: {cidr: 10.0.0.0/16}}]
      ports: [{port: 443}]
    - to: [{ipBlock: {cidr: 169.254.170.23/32}}] # EKS Pod Identity
      ports: [{port: 80}]
    - to: [{podSelector: {}}] # as far as the other pod's own policy lets it in
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: internet, namespace: medkg}
spec:
  podSelector:
    matchExpressions: [{key: medkg.io/role, operator: In, values: [fetch, model, reranker, language-model]}]
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
      ports: [{port: 443}]
---
# From anywhere, since the load balancer's requests arrive from the nodes' addresses.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: api, namespace: medkg}
spec:
  podSelector: {matchLabels: {medkg.io/role: api}}
  ingress:
    - ports: [{port: 8000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: neo4j, namespace: medkg}
spec:
  podSelector: {matchLabels: {app: neo4j}}
  ingress:
    - from: [{podSelector: {matchLabels: {medkg.io/role: stage}}}]
      ports: [{port: 7687}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: opensearch, namespace: medkg}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: opensearch}}
  ingress:
    - from:
        - podSelector:
            matchExpressions: [{key: medkg.io/role, operator: In, values: [stage, api]}]
      ports: [{port: 9200}]
    - from: [{podSelector: {matchLabels: {app.kubernetes.io/name: opensearch}}}]
      ports: [{port: 9300}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: model, namespace: medkg}
spec:
  podSelector:
    matchExpressions: [{key: medkg.io/role, operator: In, values: [model, reranker, language-model]}]
  ingress:
    - from:
        - podSelector:
            matchExpressions: [{key: medkg.io/role, operator: In, values: [stage, api]}]
      ports: [{port: 8000}]
---
# Airflow's pages are reached by `kubectl port-forward`, which policies do not affect.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: default, namespace: airflow}
spec:
  podSelector: {}
  ingress:
    - from: [{podSelector: {}}]

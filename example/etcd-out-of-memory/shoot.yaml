apiVersion: v1
items:
- apiVersion: care.extensions.gardener.cloud/v1alpha1
  failures:
  - apiVersion: coordination.k8s.io/v1
    error: connection refused
    kind: Lease
    namespace: kube-node-lease
  - apiVersion: v1
    error: connection refused
    kind: Secret
    name: gardener-node-agent-general-1a2b
    namespace: kube-system
  - apiVersion: remediation.medik8s.io/v1alpha1
    error: connection refused
    kind: NodeHealthCheck
  - apiVersion: v1
    error: connection refused
    kind: Node
  healthz:
    failure: connection refused
  kind: DumpReceipt
  takenAt: "2026-12-29T15:40:23.473447Z"
kind: List

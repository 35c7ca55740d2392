apiVersion: v1
kind: ConfigMap
metadata: {name: shoot-care, namespace: kube-system}
data:
  status.yaml: |
    risks:
    - reason: OperationFailing
      message: The access key is not valid.
      codes: [ERR_INFRA_UNAUTHENTICATED]
      since: "2026-03-02T11:30:00Z"
    - reason: DrainWillBlock
      kind: PodDisruptionBudget
      namespace: web
      name: api
      message: It allows no eviction.
      since: "2026-03-02T11:00:00Z"
      next: kubectl -n web describe pdb api
      nextIn: Shoot
    omittedRisks: 2
    uncheckedRisks:
    - reason: RemovedAPIInUse
    incidents:
    - condition: ControlPlaneHealthy
      start: "2026-03-02T11:58:00Z"
      causes:
      - reason: ConfigurationRejected
        message: It refuses a flag.
        since: "2026-03-02T11:58:00Z"
        changes:
        - {at: "2026-03-02T11:54:00Z", kind: Spec, fields: [kubernetes.kubeAPIServer], ownersOwn: true}

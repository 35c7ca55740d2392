apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: ShootHealth
metadata:
  name: shoot
  namespace: shoot--demo--web
status:
  omittedRisks: 2
  risks:
  - reason: RolloutFailing
    kind: Deployment
    name: kube-scheduler
    message: 'Its new Pods fail, while the old ones still serve. [ImagePullFailed] Container "main" cannot pull its image.'
    cause:
      reason: ImagePullFailed
      kind: Deployment
      name: kube-scheduler
      message: Container "main" cannot pull its image.
      root: registry.example
      since: "2026-03-02T11:01:00Z"
    since: "2026-03-02T11:00:00Z"
    next: kubectl -n shoot--demo--web describe pod -l role=scheduler
    nextIn: Seed
  - reason: OperationFailing
    kind: Shoot
    name: web
    message: 'The operation Reconcile fails, and is retried: AuthFailure.'
    summary: The operation Reconcile fails, and is retried. The Shoot's last errors say what its owner has to mend.
    codes: [ERR_INFRA_UNAUTHENTICATED]
    since: "2026-03-02T11:58:00Z"
  - reason: ExpiringCACertificates
    kind: Shoot
    name: web
    constraint: CACertificateValiditiesAcceptable
    message: The CA expires in 2 days.
    since: "2026-03-02T03:00:00Z"
  - reason: DrainWillBlock
    kind: PodDisruptionBudget
    namespace: web
    name: api
    since: "2026-03-02T09:00:00Z"
  uncheckedRisks:
  - reason: EtcdNearlyFull
    message: 'Could not read the API server''s metrics: no answer in time.'

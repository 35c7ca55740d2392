apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: ShootHealth
metadata: {name: shoot, namespace: shoot--demo--web}
spec:
  pauseRequests: [kernel-debugging]
status:
  conditions:
  - {type: APIServerAvailable, status: "True", reason: HealthzRequestSucceeded, message: The API server answers /healthz.,
     lastTransitionTime: "2026-03-02T09:00:00Z", lastUpdateTime: "2026-03-02T09:00:00Z"}
  - {type: EveryNodeReady, status: "False", reason: NodeUnhealthy, message: Node "general-1" is unhealthy.,
     lastTransitionTime: "2026-03-02T11:55:00Z", lastUpdateTime: "2026-03-02T11:55:00Z"}
  - {type: CustomChecksHealthy, status: "False", reason: CheckFailed, message: Certificate "web/shop" has expired.,
     codes: [ERR_CONFIGURATION_PROBLEM], lastTransitionTime: "2026-03-02T10:00:00Z", lastUpdateTime: "2026-03-02T10:00:00Z"}
  findings:
  - {condition: EveryNodeReady, status: "False", reason: NodeUnhealthy, kind: Node, name: general-1, message: Node "general-1" is unhealthy.}
  - {condition: CustomChecksHealthy, status: "False", reason: CheckFailed, kind: Certificate, namespace: web, name: shop,
     check: certificates, origin: Owner, message: Certificate "web/shop" has expired., codes: [ERR_CONFIGURATION_PROBLEM]}
  omittedFindings: 3
  remediation:
    phase: Paused
    reason: Paused
    message: Remediation is paused.
    warnings: [The steps of policy "default" outlast machine-controller-manager's patience.]
    observedNodes: 6
    healthyNodes: 3
    omittedNodes: 1
    nodes:
    - {name: general-1, uid: uid-of-general-1, policy: default, state: Remediating, step: restartServices, message: It is under repair.,
       since: "2026-03-02T11:51:00Z", mcmDeadline: "2026-03-02T12:01:00Z", remediation: general-1-5f2c1a9e04}
    - {name: gpu-9, uid: uid-of-gpu-9, policy: gpu, state: Held, reason: MaxConcurrent, step: replaceMachine, dryRun: true,
       since: "2026-03-02T11:40:00Z", heldSince: "2026-03-02T11:45:00Z"}
    outage: {reason: ShootUnreachable, endedAt: "2026-03-02T09:00:00Z"}
    storms:
    - {policy: default, zone: eu-west-1a, endedAt: "2026-03-02T09:05:00Z"}

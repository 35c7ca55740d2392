apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: ShootHealth
metadata: {name: shoot, namespace: shoot--demo--web}
status:
  remediation:
    phase: Enabled
    observedNodes: 6
    healthyNodes: 6
    outage: {reason: MeltdownProtection, startedAt: "2026-03-02T11:50:00Z", endedAt: "2026-03-02T11:50:20Z", cooldownSince: "2026-03-02T11:48:00Z"}
    requests:
    - {node: general-1, uid: uid-of-general-1, step: replaceMachine, since: "2026-03-02T11:30:00Z"}
    staleShutdownTaints: [gpu-2]

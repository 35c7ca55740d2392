# Two shoots with one cause. Wherever a person or a program chooses a text, it has markup, quotes, control characters and a
# right-to-left override. test/browser reads this too.
apiVersion: v1
kind: List
items:
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    name: shoot-care-history
    namespace: extension-shoot-care
    annotations: {care.extensions.gardener.cloud/earlier-runs: '[{"from":"2026-03-01T00:00:00Z","to":"2026-03-02T01:05:00Z"}]'}
  spec: {leaseDurationSeconds: 90, acquireTime: '2026-03-02T01:41:00.000000Z', renewTime: '2026-03-02T12:00:00.000000Z'}
- apiVersion: care.extensions.gardener.cloud/v1alpha1
  kind: ShootHealth
  metadata:
    name: shoot
    namespace: &shoot "shoot--<b>demo--a&seed=b#?/../\"><img src=x onerror=pwned=1>"
    annotations:
      care.extensions.gardener.cloud/seed: &text "\"'></title></svg></code><img src=x onerror=pwned=1><script>pwned=1</script>{{.}} \u202Eevil\e[2J\0WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW"
      care.extensions.gardener.cloud/pause-remediation: *text
  status: &status
    conditions:
    - {type: APIServerAvailable, status: 'True', reason: *text, message: *text, lastTransitionTime: &began '2026-03-02T11:00:00Z', lastUpdateTime: '2026-03-02T12:00:00Z'}
    - {type: ControlPlaneHealthy, status: 'False', reason: *text, message: *text, codes: [*text], lastTransitionTime: *began, lastUpdateTime: *began}
    - {type: *text, status: *text, reason: *text, message: *text, lastTransitionTime: *began, lastUpdateTime: *began}
    findings:
    - {condition: ControlPlaneHealthy, status: 'False', reason: DeploymentUnhealthy, kind: Deployment, name: *text, message: *text}
    causes:
    - reason: *text
      kind: *text
      name: *text
      root: *text
      message: *text
      summary: *text
      since: *began
      evidence: [*text]
      next: "kubectl logs '<script>pwned=1</script>'\n  \u202E--tail=5\e[2J \u05D0\u05D1"
      changes: &changes
      - {at: '2026-03-02T10:55:00Z', kind: Image, name: *text, container: *text, from: 'a:1', to: *text}
      - {at: '2026-03-02T10:56:00Z', kind: Pause, to: *text, by: *text}
      explains: [{condition: ControlPlaneHealthy, reason: DeploymentUnhealthy, kind: Deployment, name: *text}]
    risks:
    - {reason: *text, kind: *text, name: *text, message: *text, since: *began, next: *text, nextIn: Shoot}
    mutes:
    - {reason: *text, source: *text, by: *text, until: '2026-03-02T14:00:00Z'}
    remediation:
      phase: Remediating
      reason: *text
      message: *text
      warnings: [*text]
      observedNodes: 3
      healthyNodes: 2
      nodes: [{name: *text, state: Held, reason: *text, message: *text, since: *began}]
- apiVersion: care.extensions.gardener.cloud/v1alpha1
  kind: ShootHealth
  metadata: {name: shoot, namespace: shoot--demo--web, annotations: {care.extensions.gardener.cloud/seed: *text}}
  status: *status
- apiVersion: care.extensions.gardener.cloud/v1alpha1
  kind: NodeRemediation
  metadata: {name: a, namespace: shoot--demo--web}
  spec: {nodeName: *text, policy: *text, pool: *text, conditionMessage: *text, startedAt: *began}
  status: {phase: Running, message: *text, steps: [{kind: restartServices, state: Running, reason: *text, message: *text, startedAt: *began}]}
- apiVersion: care.extensions.gardener.cloud/v1alpha1
  kind: ShootHistory
  metadata: {name: shoot, namespace: *shoot}
  status: &history
    conditions:
    - {type: APIServerAvailable, state: Good, since: '2026-03-02T00:00:00Z', days: [{date: '2026-03-01', goodSeconds: 86000, downSeconds: 400}]}
    - {type: *text, state: Good, since: '2026-03-01T00:00:00Z'}
    incidents:
    - {condition: ControlPlaneHealthy, start: *began, causes: [{reason: *text, name: *text, message: *text, summary: *text, since: *began, changes: *changes}]}
    repairs: [{name: *text, node: *text, by: shoot-care, start: *began, steps: [*text], phase: *text}]
    changes: *changes
- apiVersion: care.extensions.gardener.cloud/v1alpha1
  kind: ShootHistory
  metadata: {name: shoot, namespace: shoot--demo--web}
  status: *history

apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: ShootHistory
metadata: {name: shoot, namespace: shoot--demo--web}
status:
  conditions:
  - type: EveryNodeReady
    state: Down
    since: "2026-03-02T11:00:00Z"
    days:
    - {date: "2026-03-01", goodSeconds: 70000, downSeconds: 400, ownerSeconds: 200, hibernatedSeconds: 10000, incidents: 3, recoveries: 2, recoverySeconds: 900}
    - {date: "2026-03-02", goodSeconds: 39600, incidents: 1}
  incidents:
  - condition: EveryNodeReady
    start: "2026-03-01T08:00:00Z"
    end: "2026-03-01T08:10:00Z"
    recovered: true
    relapses: 1
    causes: [{reason: MachineCreationFailed, name: general-z1, message: "The cloud answers: vCPU limit exceeded.", summary: Machines cannot be created.}]
  - {condition: EveryNodeReady, start: "2026-03-02T11:00:00Z"}
  repairs:
  - {name: machine-of-gpu-1, node: gpu-1, by: machine-controller-manager, start: "2026-03-01T08:00:00Z", end: "2026-03-01T08:09:00Z"}
  - {name: general-1-5f2c1a9e04, node: general-1, by: shoot-care, start: "2026-03-02T11:56:00Z", steps: [restartServices], phase: Running}
  unhealthyMachines: [{name: machine-of-general-1, node: general-1, since: "2026-03-02T11:00:00Z"}]
  droppedBefore: "2026-03-01T07:00:01Z"
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: shoot-care-history
  namespace: extension-shoot-care
  annotations:
    care.extensions.gardener.cloud/earlier-runs: '[{"from":"2026-03-01T00:00:00Z","to":"2026-03-02T11:10:00Z"}]'
spec: {acquireTime: "2026-03-02T11:30:00.000000Z", renewTime: "2026-03-02T12:00:00.000000Z", leaseDurationSeconds: 90}

apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: ShootHistory
metadata: {name: shoot, namespace: shoot--demo--web}
status:
  shoot:
    uid: 6f1c0d52-7a0e-4c53-9d1b-2f4f8a6b9c10
    labels: {tier: gold}
  conditions:
  - type: APIServerAvailable
    state: Good
    since: "2026-03-02T10:20:00Z"
    days:
    - {date: "2026-03-02", goodSeconds: 36120, downSeconds: 1080, incidents: 1, recoveries: 1, recoverySeconds: 1200}
  - type: ControlPlaneHealthy
    state: Down
    since: "2026-03-02T10:00:30Z"
    days:
    - {date: "2026-03-02", goodSeconds: 36030, incidents: 1}
  incidents:
  - condition: APIServerAvailable
    start: "2026-03-02T10:00:00Z"
    end: "2026-03-02T10:20:00Z"
    recovered: true
    relapses: 1
    causes:
    - {reason: HealthzRequestFailed, since: "2026-03-02T10:00:00Z", end: "2026-03-02T10:01:00Z", outage: 1, follows: true}
    - {reason: DataCorrupt, name: etcd-main, since: "2026-03-02T10:01:00Z", end: "2026-03-02T10:20:00Z", outage: 1, relapses: 1}
  - condition: ControlPlaneHealthy
    start: "2026-03-02T10:00:30Z"
    causes:
    - {reason: DataCorrupt, name: etcd-main, since: "2026-03-02T10:01:00Z", end: "2026-03-02T10:20:00Z", outage: 1}
    - {reason: ImagePullFailed, name: kube-scheduler, since: "2026-03-02T10:10:00Z", outage: 2, findings: [9c1f52ab]}
    - {reason: BackingOff, name: kube-controller-manager, since: "2026-03-02T10:20:00Z", end: "2026-03-02T10:23:00Z", outage: 1, follows: true}

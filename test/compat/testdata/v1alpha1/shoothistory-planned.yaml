apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: ShootHistory
metadata: {name: shoot, namespace: shoot--demo--web}
status:
  conditions:
  - type: APIServerAvailable
    state: Down
    since: "2026-03-02T10:50:00Z"
    days:
    - {date: "2026-03-01", goodSeconds: 86000, plannedSeconds: 400}
    - {date: "2026-03-02", goodSeconds: 39000, incidents: 1}
  planned:
  - {from: "2026-03-01T08:00:00Z", until: "2026-03-01T08:06:40Z"}
  - {from: "2026-03-02T11:00:00Z", until: "2026-03-02T13:00:00Z"}
  incidents:
  - {condition: APIServerAvailable, start: "2026-03-02T10:50:00Z"}
  changes:
  - {at: "2026-03-02T09:00:00Z", kind: Mute, name: Garden, to: Muted, by: bob}
  - {at: "2026-03-02T09:30:00Z", kind: Mute, name: Garden, to: Unmuted, by: bob}
  - {at: "2026-03-02T11:00:00Z", kind: Mute, name: ShootHealth, to: Planned, by: alice}
  baseline:
    since: "2026-03-01T00:00:00Z"
    requests:
    - {at: "2026-03-02T11:00:00Z", kind: Mute, name: ShootHealth, to: Planned, by: alice}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: shoot-care-history, namespace: extension-shoot-care}
spec: {acquireTime: "2026-03-01T00:00:00.000000Z", renewTime: "2026-03-02T12:00:00.000000Z", leaseDurationSeconds: 90}

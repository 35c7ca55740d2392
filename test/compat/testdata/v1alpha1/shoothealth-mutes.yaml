apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: ShootHealth
metadata:
  name: shoot
  namespace: shoot--demo--web
  annotations:
    care.extensions.gardener.cloud/mute-notifications: "etcd restore [by alice, since 2026-03-02T11:00:00Z, until 2026-03-02T13:00:00Z, planned];\ntypo"
status:
  mutes:
  - {reason: etcd restore, source: ShootHealth, by: alice, since: "2026-03-02T11:00:00Z", until: "2026-03-02T13:00:00Z", planned: true}
  - {reason: outage, source: Garden, by: bob, since: "2026-03-02T11:30:00Z", until: "2026-03-02T12:30:00Z", wholeSeed: true}
  - {reason: known, source: Garden, by: bob, since: "2026-03-02T11:10:00Z", until: "2026-03-02T12:10:00Z"}
  ignoredMutes:
  - {reason: typo, source: ShootHealth, problem: NoEnd}
---
apiVersion: v1
kind: Secret
metadata:
  name: shoot-care-mutes
  namespace: seed-aws-eu1
  annotations:
    care.extensions.gardener.cloud/mute-notifications: outage [by bob, since 2026-03-02T11:30:00Z, until 2026-03-02T12:30:00Z]
    care.extensions.gardener.cloud/mute-shoot-uid-of-web: known [by bob, since 2026-03-02T11:10:00Z, until 2026-03-02T12:10:00Z]

apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: shoot-care-history
  namespace: extension-shoot-care
  annotations:
    care.extensions.gardener.cloud/earlier-runs: '[{"from":"2026-03-01T00:00:00Z","to":"2026-03-02T11:10:00Z"}]'
    care.extensions.gardener.cloud/unrecorded-since: '{"shoot--demo--web":"2026-03-02T11:40:00Z"}'
spec: {acquireTime: "2026-03-02T11:30:00.000000Z", renewTime: "2026-03-02T12:00:00.000000Z", leaseDurationSeconds: 30}

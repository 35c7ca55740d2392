apiVersion: v1
kind: ConfigMap
metadata: {name: shoot-care, namespace: kube-system}
data:
  status.yaml: |
    availability:
      measuredFrom: inside the seed
      until: "2026-03-02T00:00:00Z"
      months:
      - month: 2026-03
        apiServer: {condition: APIServerAvailable, availability: 0.999, observed: 0.5, incidents: 1,
          goodSeconds: 35964, downSeconds: 36, notCountedSeconds: 7200, unobservedSeconds: 43200}
        otherConditions:
        - {condition: ControlPlaneHealthy, availability: 1, observed: 0.5, incidents: 0,
          goodSeconds: 36000, downSeconds: 0, notCountedSeconds: 7200, unobservedSeconds: 43200}
      - month: 2026-02
        apiServer: {condition: APIServerAvailable, observed: 0, incidents: 0,
          goodSeconds: 0, downSeconds: 0, notCountedSeconds: 0, unobservedSeconds: 2419200}
    incidents:
    - condition: APIServerAvailable
      start: "2026-03-01T20:00:00Z"
      end: "2026-03-01T20:00:36Z"
      recovered: true
      causes:
      - {reason: HealthzRequestFailed, since: "2026-03-01T20:00:00Z", end: "2026-03-01T20:00:05Z", outage: 1, follows: true}
      - {reason: OutOfMemory, message: etcd ran out of memory., since: "2026-03-01T20:00:05Z", end: "2026-03-01T20:00:36Z", outage: 1}

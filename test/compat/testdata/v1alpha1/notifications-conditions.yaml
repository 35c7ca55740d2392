apiVersion: v1
kind: ConfigMap
metadata: {name: shoot-care-notifications, namespace: shoot--demo--web}
data:
  ledger.json: |
    {"owner": "uid-of-shoothealth", "since": "2026-03-02T09:00:00Z", "sequence": 3, "ignoresAlerts": false,
     "failing": {
      "APIServerAvailable": {"status": "False", "reason": "HealthzRequestFailed", "objects": "0b7a41d3", "told": ["incidents"], "causes": ["51d0c2e4"]},
      "ControlPlaneHealthy": {"status": "False", "reason": "EtcdUnhealthy", "objects": "9c1f0e7a", "told": ["incidents"], "causes": ["51d0c2e4"]},
      "EveryNodeReady": {"status": "Unknown", "reason": "ConditionCheckError", "objects": "e2c95f10", "told": ["incidents"]}}}

apiVersion: v1
kind: ConfigMap
metadata: {name: shoot-care-notifications, namespace: shoot--demo--web}
data:
  ledger.json: |
    {"owner": "uid-of-shoothealth", "since": "2026-03-02T09:00:00Z", "sequence": 1,
     "failing": {"ControlPlaneHealthy": {"status": "False", "reason": "DeploymentUnhealthy", "objects": "9c1f0e7a", "told": ["incidents"],
       "causes": ["51d0c2e4"], "sharedCause": {"reason": "NodeDown", "root": "seed-node-7"}}},
     "outbox": [
      {"pending": ["incidents"], "change": {"id": "4be1", "type": "ConditionFailed", "time": "2026-03-02T11:55:00Z",
        "shoot": {"namespace": "garden-demo", "name": "web", "controlPlaneNamespace": "shoot--demo--web"},
        "condition": {"type": "ControlPlaneHealthy", "status": "False", "reason": "DeploymentUnhealthy"},
        "cause": {"reason": "NodeDown", "kind": "Node", "name": "seed-node-7", "root": "seed-node-7", "message": "Seed node \"seed-node-7\" is not ready.",
          "summary": "A node of the seed is down.", "next": "kubectl describe node seed-node-7"},
        "sharedCause": {"reason": "NodeDown", "root": "seed-node-7"}}}]}

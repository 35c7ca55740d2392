apiVersion: v1
kind: ConfigMap
metadata: {name: shoot-care-notifications, namespace: shoot--demo--web}
data:
  ledger.json: |
    {"owner": "uid-of-shoothealth", "since": "2026-03-02T09:00:00Z", "sequence": 7,
     "failing": {"EveryNodeReady": {"status": "False", "reason": "NodeUnhealthy", "objects": "9c1f0e7a", "told": ["incidents"]}},
     "repairs": {"general-1-5f2c1a9e04": "Running"},
     "errors": {"incidents": "connection refused"},
     "outbox": [
      {"pending": ["incidents"], "change": {"id": "4be1", "type": "ConditionFailed", "time": "2026-03-02T11:55:00Z",
        "shoot": {"namespace": "garden-demo", "name": "web", "uid": "uid-of-shoot", "seed": "aws-eu1", "controlPlaneNamespace": "shoot--demo--web"},
        "condition": {"type": "EveryNodeReady", "status": "False", "reason": "NodeUnhealthy", "message": "Node \"general-1\" is unhealthy.",
          "codes": ["ERR_CONFIGURATION_PROBLEM"], "omittedFindings": 2,
          "findings": [{"condition": "EveryNodeReady", "status": "False", "reason": "NodeUnhealthy", "kind": "Node", "name": "general-1"}]}}},
      {"pending": ["incidents"], "change": {"id": "a07c", "type": "RepairStarted", "time": "2026-03-02T11:56:00Z",
        "shoot": {"namespace": "garden-demo", "name": "web", "controlPlaneNamespace": "shoot--demo--web"},
        "repair": {"name": "general-1-5f2c1a9e04", "node": "general-1", "policy": "default", "trigger": "Ready=Unknown", "phase": "Running",
          "message": "restartServices has started."}}}]}

apiVersion: v1
kind: ConfigMap
metadata: {name: shoot-care-notifications, namespace: shoot--demo--web}
data:
  ledger.json: |
    {"owner": "uid-of-shoothealth", "since": "2026-03-02T09:00:00Z", "sequence": 3, "ignoresAlerts": false,
     "failing": {"ControlPlaneHealthy": {"status": "False", "reason": "DeploymentUnhealthy", "objects": "9c1f0e7a", "told": ["incidents"],
       "sharedCause": {"reason": "NodeDown", "root": "seed-node-7"}, "sharedCauseGoneAt": "2026-03-02T11:58:00Z"}},
     "repairs": {"general-1-5f2c1a9e04": "Running"},
     "openRepairs": {"general-1-5f2c1a9e04": {"told": ["incidents"],
       "repair": {"name": "general-1-5f2c1a9e04", "node": "general-1", "policy": "default", "trigger": "Ready=Unknown", "phase": "Running"}}},
     "outbox": [
      {"pending": ["incidents"], "change": {"id": "4be1", "type": "ConditionChanged", "time": "2026-03-02T11:58:00Z",
        "shoot": {"namespace": "garden-demo", "name": "web", "controlPlaneNamespace": "shoot--demo--web"},
        "condition": {"type": "ControlPlaneHealthy", "status": "False", "reason": "DeploymentUnhealthy"},
        "cause": {"reason": "CrashLoop", "kind": "Deployment", "name": "kube-scheduler"},
        "sharedCause": {"reason": "NodeDown", "root": "seed-node-7"}, "sharedCauseGone": true}}]}

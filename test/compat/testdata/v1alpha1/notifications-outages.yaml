apiVersion: v1
kind: ConfigMap
metadata: {name: shoot-care-notifications, namespace: shoot--demo--web}
data:
  ledger.json: |
    {"owner": "uid-of-shoothealth", "since": "2026-03-02T09:00:00Z", "sequence": 3, "ignoresAlerts": false, "apiBackAt": "2026-03-02T11:58:00Z",
     "shoot": {"namespace": "garden-demo", "name": "web", "uid": "uid-of-shoot", "seed": "aws-eu1", "controlPlaneNamespace": "shoot--demo--web"},
     "outages": {"pager": {"opened": ["APIServerAvailable"], "down": ["ControlPlaneHealthy"], "causes": ["51d0c2e4"], "untoldSince": "2026-03-02T11:58:00Z",
       "sharedCause": {"reason": "NodeDown", "root": "seed-node-7"}, "sharedCauseGoneAt": "2026-03-02T11:57:00Z",
       "told": {"id": "", "type": "ConditionFailed", "time": "2026-03-02T11:50:00Z", "since": "2026-03-02T11:50:00Z", "key": "7d1e", "severity": "critical",
        "shoot": {"namespace": "", "name": "", "controlPlaneNamespace": ""}, "failingConditions": ["APIServerAvailable", "ControlPlaneHealthy"],
        "condition": {"type": "APIServerAvailable", "status": "False", "reason": "HealthzRequestFailed"},
        "cause": {"reason": "NodeDown", "kind": "Node", "name": "seed-node-7", "root": "seed-node-7"}}}},
     "repairs": {"general-1-5f2c1a9e04": "Running"},
     "openRepairs": {"general-1-5f2c1a9e04": {"told": ["pager"], "since": "2026-03-02T11:40:00Z",
       "repair": {"name": "general-1-5f2c1a9e04", "node": "general-1", "policy": "default", "trigger": "GPUFault=True", "phase": "Running",
        "conditionReason": "Xid79", "providerID": "aws:///eu-west-1a/i-0a1b"}}},
     "outbox": [
      {"pending": ["owners"], "change": {"id": "4be1", "type": "ConditionFailed", "time": "2026-03-02T11:50:00Z", "since": "2026-03-02T11:50:00Z",
        "key": "c03f", "severity": "warning", "ownersOwn": true, "to": ["team@example.com"],
        "shoot": {"namespace": "garden-demo", "name": "web", "controlPlaneNamespace": "shoot--demo--web"},
        "condition": {"type": "EveryNodeReady", "status": "False", "reason": "NodeUnhealthy"}}}]}

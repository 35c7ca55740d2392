apiVersion: v1
kind: ConfigMap
metadata: {name: shoot-care-notifications, namespace: shoot--demo--web}
data:
  ledger.json: |
    {"owner": "uid-of-shoothealth", "since": "2026-03-02T09:00:00Z", "sequence": 3, "ignoresAlerts": false,
     "risks": {
      "DrainWillBlock/PodDisruptionBudget/web/api": {"told": ["tickets"], "risk": {"reason": "DrainWillBlock",
        "kind": "PodDisruptionBudget", "namespace": "web", "name": "api", "since": "2026-03-02T11:00:00Z", "nextIn": "Shoot"}},
      "CACertificateValiditiesAcceptable///": {"told": ["tickets"], "risk": {"reason": "ExpiringCACertificates",
        "constraint": "CACertificateValiditiesAcceptable", "since": "2026-03-02T10:00:00Z"}}},
     "outbox": [
      {"pending": ["tickets"], "change": {"id": "71c0", "type": "RiskFound", "time": "2026-03-02T11:58:00Z",
        "shoot": {"namespace": "garden-demo", "name": "web", "controlPlaneNamespace": "shoot--demo--web"},
        "risk": {"reason": "DrainWillBlock", "kind": "PodDisruptionBudget", "namespace": "web", "name": "api",
          "message": "It allows no eviction.", "summary": "It allows no eviction.", "since": "2026-03-02T11:00:00Z",
          "next": "kubectl -n web describe pdb api", "nextIn": "Shoot"}}},
      {"pending": ["tickets"], "change": {"id": "9a42", "type": "ConditionFailed", "time": "2026-03-02T11:59:00Z",
        "shoot": {"namespace": "garden-demo", "name": "web", "controlPlaneNamespace": "shoot--demo--web"},
        "condition": {"type": "ControlPlaneHealthy", "status": "False", "reason": "DeploymentUnhealthy"},
        "cause": {"reason": "CrashLoop", "kind": "Deployment", "name": "kube-scheduler", "since": "2026-03-02T11:58:00Z",
          "changes": [{"at": "2026-03-02T11:54:00Z", "kind": "Gardener", "from": "v1.155.2", "to": "v1.156.0"}]}}}]}

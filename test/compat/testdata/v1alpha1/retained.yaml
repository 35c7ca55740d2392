apiVersion: v1
kind: Secret
metadata:
  name: shoot-care-retained
  namespace: shoot--demo--web
  labels: {persist: "true"}
stringData:
  state.json: |
    {"healthUID": "uid-of-an-earlier-health",
     "pauses": {"requests": ["kernel debugging [by alice, since 2026-03-02T11:00:00Z, until 2026-03-02T13:00:00Z]"],
                "annotations": {"care.extensions.gardener.cloud/pause-remediation-incident-123": "zone outage"}},
     "repairs": [{"metadata": {"name": "general-1-5f2c1a9e04"},
                  "spec": {"nodeName": "general-1", "nodeUID": "uid-of-general-1", "policy": "default",
                           "trigger": {"type": "Ready", "status": "False", "duration": "5m0s"},
                           "unhealthySince": "2026-03-02T11:50:00Z", "startedAt": "2026-03-02T11:55:00Z", "healthyDelay": "1m0s",
                           "steps": [{"restartServices": {"services": ["kubelet"]}, "timeout": "3m0s"}]},
                  "status": {"phase": "Aborted", "completedAt": "2026-03-02T11:56:00Z",
                             "steps": [{"kind": "restartServices", "state": "Cancelled", "startedAt": "2026-03-02T11:55:00Z"}]}}]}

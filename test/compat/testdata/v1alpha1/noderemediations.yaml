apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: NodeRemediation
metadata: {name: general-1-5f2c1a9e04, namespace: shoot--demo--web}
spec:
  nodeName: general-1
  nodeUID: uid-of-general-1
  machine: {name: machine-of-general-1, uid: uid-of-machine-1, machineDeployment: shoot--demo--web-general-z1}
  policy: default
  trigger: {type: Ready, status: Unknown, duration: 5m0s}
  unhealthySince: "2026-03-02T11:51:00Z"
  startedAt: "2026-03-02T11:56:00Z"
  healthyDelay: 1m0s
  steps:
  - {restartServices: {services: [kubelet, containerd]}, timeout: 3m0s}
  - {replaceMachine: {}, timeout: 20m0s}
status:
  phase: Running
  steps:
  - {kind: restartServices, state: Running, startedAt: "2026-03-02T11:56:00Z"}
---
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: NodeRemediation
metadata: {name: general-5-0b7d33c1e8, namespace: shoot--demo--web}
spec:
  nodeName: general-5
  nodeUID: uid-of-general-5
  machine: {name: machine-of-general-5, uid: uid-of-machine-5, machineDeployment: shoot--demo--web-general-z1}
  policy: default
  trigger: {type: Ready, status: Unknown, duration: 5m0s}
  unhealthySince: "2026-03-02T08:00:00Z"
  startedAt: "2026-03-02T08:05:00Z"
  healthyDelay: 1m0s
  steps:
  - {restartServices: {services: [kubelet, containerd]}, timeout: 3m0s}
status:
  phase: Exhausted
  message: "The last step, restartServices, did not help."
  steps:
  - {kind: restartServices, state: TimedOut, startedAt: "2026-03-02T08:05:00Z", endedAt: "2026-03-02T08:08:00Z"}
---
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: NodeRemediation
metadata: {name: general-6-77aa01f3b2, namespace: shoot--demo--web}
spec:
  nodeName: general-6
  nodeUID: uid-of-general-6
  machine: {name: machine-of-general-6, uid: uid-of-machine-6, machineDeployment: shoot--demo--web-general-z1}
  policy: default
  trigger: {type: Ready, status: Unknown, duration: 5m0s}
  unhealthySince: "2026-03-02T07:00:00Z"
  startedAt: "2026-03-02T07:05:00Z"
  healthyDelay: 1m0s
  steps:
  - {restartServices: {services: [kubelet, containerd]}, timeout: 3m0s}
  - {replaceMachine: {}, timeout: 20m0s}
status:
  phase: Succeeded
  message: "The node is healthy again."
  steps:
  - {kind: restartServices, state: Succeeded, startedAt: "2026-03-02T07:05:00Z", endedAt: "2026-03-02T07:07:00Z"}
  healthySince: "2026-03-02T07:06:00Z"
  completedAt: "2026-03-02T07:07:00Z"
---
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: NodeRemediation
metadata: {name: gpu-7-c41e9d2a60, namespace: shoot--demo--web}
spec:
  nodeName: gpu-7
  nodeUID: uid-of-gpu-7
  machine: {name: machine-of-gpu-7, uid: uid-of-machine-7, machineDeployment: shoot--demo--web-gpu-z1}
  policy: default
  trigger: {type: GpuFault, status: "True", reasons: [Xid79], duration: 1m0s, startAt: template}
  unhealthySince: "2026-03-02T06:00:00Z"
  startedAt: "2026-03-02T06:01:00Z"
  healthyDelay: 1m0s
  steps:
  - {restartServices: {services: [kubelet, containerd]}, timeout: 3m0s}
  - {template: {apiVersion: self-node-remediation.medik8s.io/v1alpha1, kind: SelfNodeRemediationTemplate, namespace: medik8s, name: reboot}, timeout: 4m0s}
  - {replaceMachine: {}, timeout: 20m0s}
status:
  phase: Superseded
  message: "Someone else removed the node or its Machine."
  steps:
  - {kind: restartServices, state: Skipped, reason: StartedLater, message: "The rule calls for a later step.", endedAt: "2026-03-02T06:01:00Z"}
  - {kind: template, state: Failed, message: "The reboot failed.", startedAt: "2026-03-02T06:01:00Z", endedAt: "2026-03-02T06:02:00Z"}
  - {kind: replaceMachine, state: Cancelled, endedAt: "2026-03-02T06:03:00Z"}
  completedAt: "2026-03-02T06:03:00Z"
---
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: NodeRemediation
metadata: {name: general-8-e90f5b6d17, namespace: shoot--demo--web}
spec:
  nodeName: general-8
  nodeUID: uid-of-general-8
  machine: {name: machine-of-general-8, uid: uid-of-machine-8, machineDeployment: shoot--demo--web-general-z1}
  policy: default
  trigger: {type: Ready, status: Unknown, duration: 5m0s}
  unhealthySince: "2026-03-02T05:00:00Z"
  startedAt: "2026-03-02T05:05:00Z"
  healthyDelay: 1m0s
  steps:
  - {replaceMachine: {}, timeout: 20m0s}
status:
  phase: Aborted
  message: "The record of the repair was changed and no longer makes sense."
  steps:
  - {kind: replaceMachine, state: Pending}
  completedAt: "2026-03-02T05:06:00Z"

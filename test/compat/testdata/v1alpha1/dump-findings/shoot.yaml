apiVersion: v1
items:
- apiVersion: care.extensions.gardener.cloud/v1alpha1
  healthz:
    statusCode: 200
  kind: DumpReceipt
  takenAt: "2026-03-02T12:00:00.000000Z"
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    name: general-1
    namespace: kube-node-lease
  spec:
    holderIdentity: general-1
    leaseDurationSeconds: 40
    renewTime: "2026-03-02T12:00:00.000000Z"
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    name: general-2
    namespace: kube-node-lease
  spec:
    holderIdentity: general-2
    leaseDurationSeconds: 40
    renewTime: "2026-03-02T12:00:00.000000Z"
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    name: general-3
    namespace: kube-node-lease
  spec:
    holderIdentity: general-3
    leaseDurationSeconds: 40
    renewTime: "2026-03-02T11:53:15.000000Z"
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    name: general-4
    namespace: kube-node-lease
  spec:
    holderIdentity: general-4
    leaseDurationSeconds: 40
    renewTime: "2026-03-02T12:00:00.000000Z"
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    name: gpu-1
    namespace: kube-node-lease
  spec:
    holderIdentity: gpu-1
    leaseDurationSeconds: 40
    renewTime: "2026-03-02T12:00:00.000000Z"
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    name: gpu-2
    namespace: kube-node-lease
  spec:
    holderIdentity: gpu-2
    leaseDurationSeconds: 40
    renewTime: "2026-03-02T12:00:00.000000Z"
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    name: gardener-node-agent-general-1
    namespace: kube-system
  spec:
    holderIdentity: gardener-node-agent-general-1
    leaseDurationSeconds: 40
    renewTime: "2026-03-02T12:00:00.000000Z"
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    name: gardener-node-agent-general-2
    namespace: kube-system
  spec:
    holderIdentity: gardener-node-agent-general-2
    leaseDurationSeconds: 40
    renewTime: "2026-03-02T12:00:00.000000Z"
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    name: gardener-node-agent-general-3
    namespace: kube-system
  spec:
    holderIdentity: gardener-node-agent-general-3
    leaseDurationSeconds: 40
    renewTime: "2026-03-02T11:53:15.000000Z"
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    name: gardener-node-agent-general-4
    namespace: kube-system
  spec:
    holderIdentity: gardener-node-agent-general-4
    leaseDurationSeconds: 40
    renewTime: "2026-03-02T12:00:00.000000Z"
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    name: gardener-node-agent-gpu-1
    namespace: kube-system
  spec:
    holderIdentity: gardener-node-agent-gpu-1
    leaseDurationSeconds: 40
    renewTime: "2026-03-02T12:00:00.000000Z"
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    name: gardener-node-agent-gpu-2
    namespace: kube-system
  spec:
    holderIdentity: gardener-node-agent-gpu-2
    leaseDurationSeconds: 40
    renewTime: "2026-03-02T12:00:00.000000Z"
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      checksum/cloud-config-data: sum-general
    labels:
      kubernetes.io/hostname: general-1
      topology.kubernetes.io/zone: eu-west-1a
      worker.gardener.cloud/gardener-node-agent-secret-name: gardener-node-agent-general-1a2b
      worker.gardener.cloud/kubernetes-version: 1.33.4
      worker.gardener.cloud/pool: general
    name: general-1
    uid: c7eb1e6b-5a37-4f93-af7a-e0e90c9d3b09
  spec: {}
  status:
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletHasSufficientMemory
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletHasNoDiskPressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletHasSufficientPID
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletReady
      reason: KubeletReady
      status: "True"
      type: Ready
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: AllUnitsHealthy
      reason: AllUnitsHealthy
      status: "True"
      type: SystemdUnitsReady
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KernelHasNoDeadlock
      reason: KernelHasNoDeadlock
      status: "False"
      type: KernelDeadlock
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: v1.33.4
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      checksum/cloud-config-data: sum-general
    labels:
      kubernetes.io/hostname: general-2
      topology.kubernetes.io/zone: eu-west-1a
      worker.gardener.cloud/gardener-node-agent-secret-name: gardener-node-agent-general-1a2b
      worker.gardener.cloud/kubernetes-version: 1.33.4
      worker.gardener.cloud/pool: general
    name: general-2
    uid: 83e98925-5d1a-4ac0-b9ea-e6c13d7afabe
  spec: {}
  status:
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletHasSufficientMemory
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletHasNoDiskPressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletHasSufficientPID
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletReady
      reason: KubeletReady
      status: "True"
      type: Ready
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: AllUnitsHealthy
      reason: AllUnitsHealthy
      status: "True"
      type: SystemdUnitsReady
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KernelHasNoDeadlock
      reason: KernelHasNoDeadlock
      status: "False"
      type: KernelDeadlock
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: v1.33.4
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      checksum/cloud-config-data: sum-general
    labels:
      kubernetes.io/hostname: general-3
      topology.kubernetes.io/zone: eu-west-1b
      worker.gardener.cloud/gardener-node-agent-secret-name: gardener-node-agent-general-1a2b
      worker.gardener.cloud/kubernetes-version: 1.33.4
      worker.gardener.cloud/pool: general
    name: general-3
    uid: bc2dbe59-5340-4b19-821a-59c80f03846e
  spec:
    taints:
    - effect: NoSchedule
      key: node.kubernetes.io/unreachable
      timeAdded: "2026-03-02T11:54:00Z"
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      timeAdded: "2026-03-02T11:54:00Z"
  status:
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-03-02T11:54:00Z"
      message: Kubelet stopped posting node status.
      reason: NodeStatusUnknown
      status: Unknown
      type: Ready
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-03-02T11:54:00Z"
      message: Kubelet stopped posting node status.
      reason: NodeStatusUnknown
      status: Unknown
      type: PIDPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-03-02T11:54:00Z"
      message: Kubelet stopped posting node status.
      reason: NodeStatusUnknown
      status: Unknown
      type: DiskPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-03-02T11:54:00Z"
      message: Kubelet stopped posting node status.
      reason: NodeStatusUnknown
      status: Unknown
      type: MemoryPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: AllUnitsHealthy
      reason: AllUnitsHealthy
      status: "True"
      type: SystemdUnitsReady
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KernelHasNoDeadlock
      reason: KernelHasNoDeadlock
      status: "False"
      type: KernelDeadlock
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: v1.33.4
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      checksum/cloud-config-data: sum-general
    labels:
      kubernetes.io/hostname: general-4
      topology.kubernetes.io/zone: eu-west-1b
      worker.gardener.cloud/gardener-node-agent-secret-name: gardener-node-agent-general-1a2b
      worker.gardener.cloud/kubernetes-version: 1.33.4
      worker.gardener.cloud/pool: general
    name: general-4
    uid: 0cab855c-addb-4b92-9e6f-9e10e8430c6f
  spec: {}
  status:
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletHasSufficientMemory
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletHasNoDiskPressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletHasSufficientPID
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletReady
      reason: KubeletReady
      status: "True"
      type: Ready
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: AllUnitsHealthy
      reason: AllUnitsHealthy
      status: "True"
      type: SystemdUnitsReady
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KernelHasNoDeadlock
      reason: KernelHasNoDeadlock
      status: "False"
      type: KernelDeadlock
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: v1.33.4
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      checksum/cloud-config-data: sum-gpu
    labels:
      kubernetes.io/hostname: gpu-1
      topology.kubernetes.io/zone: eu-west-1a
      worker.gardener.cloud/gardener-node-agent-secret-name: gardener-node-agent-gpu-1a2b
      worker.gardener.cloud/kubernetes-version: 1.32.9
      worker.gardener.cloud/pool: gpu
    name: gpu-1
    uid: 60332085-629b-445b-966e-7ce1498b237a
  spec: {}
  status:
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletHasSufficientMemory
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletHasNoDiskPressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletHasSufficientPID
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletReady
      reason: KubeletReady
      status: "True"
      type: Ready
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: AllUnitsHealthy
      reason: AllUnitsHealthy
      status: "True"
      type: SystemdUnitsReady
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KernelHasNoDeadlock
      reason: KernelHasNoDeadlock
      status: "False"
      type: KernelDeadlock
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: v1.32.9
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      checksum/cloud-config-data: sum-gpu
    labels:
      kubernetes.io/hostname: gpu-2
      topology.kubernetes.io/zone: eu-west-1a
      worker.gardener.cloud/gardener-node-agent-secret-name: gardener-node-agent-gpu-1a2b
      worker.gardener.cloud/kubernetes-version: 1.32.9
      worker.gardener.cloud/pool: gpu
    name: gpu-2
    uid: 26645535-cbc9-473d-ad19-69f567e5c521
  spec: {}
  status:
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletHasSufficientMemory
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletHasNoDiskPressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletHasSufficientPID
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KubeletReady
      reason: KubeletReady
      status: "True"
      type: Ready
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: AllUnitsHealthy
      reason: AllUnitsHealthy
      status: "True"
      type: SystemdUnitsReady
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-02-20T08:00:00Z"
      message: KernelHasNoDeadlock
      reason: KernelHasNoDeadlock
      status: "False"
      type: KernelDeadlock
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: v1.32.9
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: v1
  kind: Secret
  metadata:
    annotations:
      checksum/data-script: sum-general
    name: gardener-node-agent-general-1a2b
    namespace: kube-system
- apiVersion: v1
  kind: Secret
  metadata:
    annotations:
      checksum/data-script: sum-gpu
    name: gardener-node-agent-gpu-1a2b
    namespace: kube-system
kind: List

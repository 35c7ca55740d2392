apiVersion: v1
items:
- apiVersion: care.extensions.gardener.cloud/v1alpha1
  failures:
  - apiVersion: remediation.medik8s.io/v1alpha1
    kind: NodeHealthCheck
    notInstalled: true
  - apiVersion: machine.openshift.io/v1beta1
    kind: MachineHealthCheck
    notInstalled: true
  healthz:
    statusCode: 200
  kind: DumpReceipt
  metrics:
    series: |
      apiserver_requested_deprecated_apis{group="networking.k8s.io",removed_release="1.37",resource="ipaddresses",subresource="",version="v1beta1"} 1
      apiserver_storage_size_bytes{storage_cluster_id="etcd-0"} 5.6098816e+07
  takenAt: "2027-01-04T14:25:39.448282Z"
- addressType: ""
  apiVersion: discovery.k8s.io/v1
  endpoints:
  - addresses: null
    conditions:
      ready: false
      serving: false
      terminating: false
  kind: EndpointSlice
  metadata:
    annotations:
      endpoints.kubernetes.io/last-change-trigger-time: "2027-01-04T14:25:08Z"
    creationTimestamp: "2027-01-04T14:25:08Z"
    generation: 1
    labels:
      kubernetes.io/service-name: policy
    name: policy-8s476
    namespace: default
  ports: null
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    creationTimestamp: "2027-01-04T14:25:05Z"
    name: general-1
    namespace: kube-node-lease
    resourceVersion: "472"
    uid: c317fe8f-7176-451a-8665-a97c4d783190
  spec:
    holderIdentity: general-1
    leaseDurationSeconds: 40
    renewTime: "2027-01-04T14:25:36.454274Z"
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    creationTimestamp: "2027-01-04T14:25:04Z"
    labels:
      apiserver.kubernetes.io/identity: kube-apiserver
      kubernetes.io/hostname: vm
    name: apiserver-wlv32tlttr4jl3gtroqexyxapa
    namespace: kube-system
    resourceVersion: "470"
    uid: 10215061-2a9d-4495-8ab6-0f4cf570818d
  spec:
    holderIdentity: apiserver-wlv32tlttr4jl3gtroqexyxapa_742f0de1-edfb-4ad2-a3c4-f814ecc6d7c5
    leaseDurationSeconds: 3600
    renewTime: "2027-01-04T14:25:34.576743Z"
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    creationTimestamp: "2027-01-04T14:25:05Z"
    name: gardener-node-agent-general-1
    namespace: kube-system
    ownerReferences:
    - apiVersion: v1
      blockOwnerDeletion: true
      controller: true
      kind: Node
      name: general-1
      uid: 5fd2a1bb-3a49-4e4b-a314-ab557a659d08
    resourceVersion: "471"
    uid: 9a7903ae-4e99-4e0e-864a-46fb24af7307
  spec:
    holderIdentity: gardener-node-agent-general-1
    leaseDurationSeconds: 40
    renewTime: "2027-01-04T14:25:36.448221Z"
- apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
  metadata:
    creationTimestamp: "2027-01-04T14:25:08Z"
    generation: 1
    name: policy
  webhooks:
  - admissionReviewVersions: null
    clientConfig:
      service:
        name: policy
        namespace: default
    failurePolicy: Fail
    name: check.example.com
    rules:
    - {}
    sideEffects: null
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      checksum/cloud-config-data: sum-general
    labels:
      kubernetes.io/hostname: general-1
      topology.kubernetes.io/zone: eu-west-1a
      worker.gardener.cloud/gardener-node-agent-secret-name: gardener-node-agent-general-1a2b
      worker.gardener.cloud/kubernetes-version: 1.36.0
      worker.gardener.cloud/pool: general
    name: general-1
    uid: 5fd2a1bb-3a49-4e4b-a314-ab557a659d08
  spec: {}
  status:
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: "2027-01-04T14:25:05Z"
      message: KubeletHasSufficientMemory
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2027-01-04T14:25:05Z"
      message: KubeletHasNoDiskPressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2027-01-04T14:25:05Z"
      message: KubeletHasSufficientPID
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastHeartbeatTime: null
      lastTransitionTime: "2027-01-04T14:25:05Z"
      message: KubeletReady
      reason: KubeletReady
      status: "True"
      type: Ready
    - lastHeartbeatTime: null
      lastTransitionTime: "2027-01-04T14:25:05Z"
      message: AllUnitsHealthy
      reason: AllUnitsHealthy
      status: "True"
      type: SystemdUnitsReady
    - lastHeartbeatTime: null
      lastTransitionTime: "2027-01-04T14:25:05Z"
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
      kubeletVersion: v1.36.0
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    creationTimestamp: "2027-01-04T14:25:08Z"
    generation: 1
    name: api
    namespace: default
  spec: {}
  status:
    currentHealthy: 1
    desiredHealthy: 1
    disruptionsAllowed: 0
    expectedPods: 1
    observedGeneration: 1
- apiVersion: v1
  kind: Secret
  metadata:
    annotations:
      checksum/data-script: sum-general
    name: gardener-node-agent-general-1a2b
    namespace: kube-system
kind: List

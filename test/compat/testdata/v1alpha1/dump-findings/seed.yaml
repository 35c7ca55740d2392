apiVersion: v1
items:
- apiVersion: care.extensions.gardener.cloud/v1alpha1
  checks:
  - Owner/pools/ecfeca1c566d3abf2655af74b46c5870
  findingsOnly: true
  kind: DumpReceipt
  takenAt: "2026-03-02T12:00:00.000000Z"
  verdicts:
    Owner/pools/ecfeca1c566d3abf2655af74b46c5870:
    - check: pools
      codes:
      - ERR_CONFIGURATION_PROBLEM
      condition: CustomChecksHealthy
      kind: Node
      message: 'Check "pools" failed for Node "gpu-2": expression "failed" is true'
      name: gpu-2
      origin: Owner
      reason: CheckFailed
      status: "False"
- apiVersion: extensions.gardener.cloud/v1alpha1
  kind: Cluster
  metadata:
    generation: 1
    name: shoot--demo--web
  spec:
    cloudProfile: null
    seed:
      apiVersion: core.gardener.cloud/v1beta1
      kind: Seed
      metadata:
        generation: 1
        name: aws-eu1
      spec:
        dns: {}
        networks:
          pods: ""
          services: ""
        provider:
          region: ""
          type: ""
        settings:
          dependencyWatchdog:
            prober:
              enabled: true
            weeder:
              enabled: true
      status: {}
    shoot:
      apiVersion: core.gardener.cloud/v1beta1
      kind: Shoot
      metadata:
        generation: 1
        labels:
          name.seed.gardener.cloud/aws-eu1: "true"
        name: web
        namespace: garden-demo
      spec:
        credentialsBindingName: aws
        extensions:
        - type: shoot-care
        kubernetes:
          version: 1.33.4
          verticalPodAutoscaler:
            enabled: true
        provider:
          type: aws
          workers:
          - machine:
              type: ""
            maximum: 8
            minimum: 4
            name: general
            updateStrategy: AutoRollingUpdate
            zones:
            - eu-west-1a
            - eu-west-1b
          - kubernetes:
              version: 1.32.9
            machine:
              type: ""
            maximum: 2
            minimum: 2
            name: gpu
            updateStrategy: AutoRollingUpdate
            zones:
            - eu-west-1a
        purpose: production
        region: ""
        seedName: aws-eu1
      status:
        gardener:
          id: ""
          name: ""
          version: ""
        hibernated: false
        lastOperation:
          description: Reconciled.
          lastUpdateTime: "2026-03-02T03:00:00Z"
          progress: 100
          state: Succeeded
          type: Reconcile
        observedGeneration: 1
        seedName: aws-eu1
        technicalID: shoot--demo--web
        uid: 0c1e5d6a-7d0b-4c55-9a55-0d3f1c2b4e01
- apiVersion: extensions.gardener.cloud/v1alpha1
  kind: ControlPlane
  metadata:
    generation: 1
    name: web
    namespace: shoot--demo--web
  spec:
    region: ""
    secretRef: {}
    type: aws
  status:
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: HealthCheckSuccessful
      reason: HealthCheckSuccessful
      status: "True"
      type: ControlPlaneHealthy
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: cluster-autoscaler
    namespace: shoot--demo--web
  spec:
    replicas: 1
    selector: null
    strategy: {}
    template:
      metadata: {}
      spec:
        containers: null
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: MinimumReplicasAvailable
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: NewReplicaSetAvailable
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    generation: 1
    labels:
      gardener.cloud/role: logging
    name: event-logger
    namespace: shoot--demo--web
  spec:
    replicas: 1
    selector: null
    strategy: {}
    template:
      metadata: {}
      spec:
        containers: null
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: MinimumReplicasAvailable
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: NewReplicaSetAvailable
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: gardener-resource-manager
    namespace: shoot--demo--web
  spec:
    replicas: 1
    selector: null
    strategy: {}
    template:
      metadata: {}
      spec:
        containers: null
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: MinimumReplicasAvailable
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: NewReplicaSetAvailable
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: kube-apiserver
    namespace: shoot--demo--web
  spec:
    replicas: 2
    selector: null
    strategy: {}
    template:
      metadata: {}
      spec:
        containers: null
  status:
    availableReplicas: 2
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: MinimumReplicasAvailable
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: NewReplicaSetAvailable
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 2
    replicas: 2
    updatedReplicas: 2
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: kube-controller-manager
    namespace: shoot--demo--web
  spec:
    replicas: 1
    selector: null
    strategy: {}
    template:
      metadata: {}
      spec:
        containers: null
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: MinimumReplicasAvailable
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: NewReplicaSetAvailable
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: kube-scheduler
    namespace: shoot--demo--web
  spec:
    replicas: 1
    selector: null
    strategy: {}
    template:
      metadata: {}
      spec:
        containers: null
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: MinimumReplicasAvailable
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: NewReplicaSetAvailable
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    generation: 1
    labels:
      gardener.cloud/role: monitoring
    name: kube-state-metrics
    namespace: shoot--demo--web
  spec:
    replicas: 1
    selector: null
    strategy: {}
    template:
      metadata: {}
      spec:
        containers: null
  status:
    conditions:
    - lastTransitionTime: "2026-03-02T11:43:00Z"
      lastUpdateTime: "2026-03-02T11:43:00Z"
      message: Deployment does not have minimum availability.
      reason: MinimumReplicasUnavailable
      status: "False"
      type: Available
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: NewReplicaSetAvailable
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: machine-controller-manager
    namespace: shoot--demo--web
  spec:
    replicas: 1
    selector: null
    strategy: {}
    template:
      metadata: {}
      spec:
        containers: null
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: MinimumReplicasAvailable
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: NewReplicaSetAvailable
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: vpa-admission-controller
    namespace: shoot--demo--web
  spec:
    replicas: 1
    selector: null
    strategy: {}
    template:
      metadata: {}
      spec:
        containers: null
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: MinimumReplicasAvailable
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: NewReplicaSetAvailable
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: vpa-recommender
    namespace: shoot--demo--web
  spec:
    replicas: 1
    selector: null
    strategy: {}
    template:
      metadata: {}
      spec:
        containers: null
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: MinimumReplicasAvailable
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: NewReplicaSetAvailable
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: vpa-updater
    namespace: shoot--demo--web
  spec:
    replicas: 1
    selector: null
    strategy: {}
    template:
      metadata: {}
      spec:
        containers: null
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: MinimumReplicasAvailable
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: NewReplicaSetAvailable
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: druid.gardener.cloud/v1alpha1
  kind: Etcd
  metadata:
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: etcd-events
    namespace: shoot--demo--web
  spec:
    backup: {}
    etcd: {}
    labels: null
    replicas: 0
    schedulingConstraints: {}
    selector: null
    sharedConfig: {}
  status:
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: null
      message: Quorate
      reason: Quorate
      status: "True"
      type: Ready
    ready: true
- apiVersion: druid.gardener.cloud/v1alpha1
  kind: Etcd
  metadata:
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: etcd-main
    namespace: shoot--demo--web
  spec:
    backup: {}
    etcd: {}
    labels: null
    replicas: 0
    schedulingConstraints: {}
    selector: null
    sharedConfig: {}
  status:
    conditions:
    - lastTransitionTime: "2026-03-02T11:18:00Z"
      lastUpdateTime: null
      message: Stale snapshot leases. Not renewed in a long time
      reason: BackupFailed
      status: "False"
      type: BackupReady
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: null
      message: Quorate
      reason: Quorate
      status: "True"
      type: Ready
    ready: true
- apiVersion: extensions.gardener.cloud/v1alpha1
  kind: Extension
  metadata:
    generation: 1
    name: shoot-care
    namespace: shoot--demo--web
  spec:
    type: shoot-care
  status:
    lastOperation:
      description: Reconciled.
      lastUpdateTime: "2026-03-02T03:00:00Z"
      progress: 100
      state: Succeeded
      type: Reconcile
    observedGeneration: 1
- apiVersion: extensions.gardener.cloud/v1alpha1
  kind: Infrastructure
  metadata:
    generation: 1
    name: web
    namespace: shoot--demo--web
  spec:
    region: ""
    secretRef: {}
    type: aws
  status: {}
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    name: gardener-extension-heartbeat
    namespace: extension-provider-aws-x7k2p
  spec:
    holderIdentity: gardener-extension-heartbeat
    leaseDurationSeconds: 30
    renewTime: "2026-03-02T12:00:00.000000Z"
- apiVersion: machine.sapcloud.io/v1alpha1
  kind: Machine
  metadata:
    creationTimestamp: "2026-02-20T08:00:00Z"
    generation: 1
    labels:
      node: general-1
    name: machine-general-1
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: machine.sapcloud.io/v1alpha1
      controller: true
      kind: MachineSet
      name: shoot--demo--web-general-z1-5d9f8
      uid: 32c71f2e-9400-4589-b92e-1808d4fcbad7
    uid: a528f134-f5ad-4bda-93f0-892a58fa350d
  spec:
    class: {}
    nodeTemplate:
      metadata:
        labels:
          worker.gardener.cloud/pool: general
      spec: {}
    providerID: aws:///eu-west-1a/i-general-1
  status:
    currentStatus:
      lastUpdateTime: "2026-02-20T08:00:00Z"
      phase: Running
    lastOperation:
      lastUpdateTime: null
- apiVersion: machine.sapcloud.io/v1alpha1
  kind: Machine
  metadata:
    creationTimestamp: "2026-02-20T08:00:00Z"
    generation: 1
    labels:
      node: general-2
    name: machine-general-2
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: machine.sapcloud.io/v1alpha1
      controller: true
      kind: MachineSet
      name: shoot--demo--web-general-z1-5d9f8
      uid: 32c71f2e-9400-4589-b92e-1808d4fcbad7
    uid: d01e5f6d-0aeb-433e-a3c6-90a98d4823a9
  spec:
    class: {}
    nodeTemplate:
      metadata:
        labels:
          worker.gardener.cloud/pool: general
      spec: {}
    providerID: aws:///eu-west-1a/i-general-2
  status:
    currentStatus:
      lastUpdateTime: "2026-02-20T08:00:00Z"
      phase: Running
    lastOperation:
      lastUpdateTime: null
- apiVersion: machine.sapcloud.io/v1alpha1
  kind: Machine
  metadata:
    creationTimestamp: "2026-02-20T08:00:00Z"
    generation: 1
    labels:
      node: general-3
    name: machine-general-3
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: machine.sapcloud.io/v1alpha1
      controller: true
      kind: MachineSet
      name: shoot--demo--web-general-z2-5d9f8
      uid: d8809d5a-b83f-4012-b8f2-20dc60e7ce48
    uid: f3ff35de-fa75-4d12-84a1-e0b8480fe219
  spec:
    class: {}
    nodeTemplate:
      metadata:
        labels:
          worker.gardener.cloud/pool: general
      spec: {}
    providerID: aws:///eu-west-1b/i-general-3
  status:
    currentStatus:
      lastUpdateTime: "2026-03-02T11:54:00Z"
      phase: Unknown
    lastOperation:
      description: Joined the cluster
      lastUpdateTime: null
      state: Successful
      type: Create
- apiVersion: machine.sapcloud.io/v1alpha1
  kind: Machine
  metadata:
    creationTimestamp: "2026-02-20T08:00:00Z"
    generation: 1
    labels:
      node: general-4
    name: machine-general-4
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: machine.sapcloud.io/v1alpha1
      controller: true
      kind: MachineSet
      name: shoot--demo--web-general-z2-5d9f8
      uid: d8809d5a-b83f-4012-b8f2-20dc60e7ce48
    uid: 390b3db4-d72e-4c2c-84ba-120d71a64671
  spec:
    class: {}
    nodeTemplate:
      metadata:
        labels:
          worker.gardener.cloud/pool: general
      spec: {}
    providerID: aws:///eu-west-1b/i-general-4
  status:
    currentStatus:
      lastUpdateTime: "2026-02-20T08:00:00Z"
      phase: Running
    lastOperation:
      lastUpdateTime: null
- apiVersion: machine.sapcloud.io/v1alpha1
  kind: Machine
  metadata:
    creationTimestamp: "2026-02-20T08:00:00Z"
    generation: 1
    labels:
      node: gpu-1
    name: machine-gpu-1
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: machine.sapcloud.io/v1alpha1
      controller: true
      kind: MachineSet
      name: shoot--demo--web-gpu-z1-5d9f8
      uid: dc8e6d83-43f2-4bf8-a289-6caae5d3a1bf
    uid: bf9e9f7e-35c9-40d8-a246-9f0d7ea5ad3f
  spec:
    class: {}
    nodeTemplate:
      metadata:
        labels:
          worker.gardener.cloud/pool: gpu
      spec: {}
    providerID: aws:///eu-west-1a/i-gpu-1
  status:
    currentStatus:
      lastUpdateTime: "2026-02-20T08:00:00Z"
      phase: Running
    lastOperation:
      lastUpdateTime: null
- apiVersion: machine.sapcloud.io/v1alpha1
  kind: Machine
  metadata:
    creationTimestamp: "2026-02-20T08:00:00Z"
    generation: 1
    labels:
      node: gpu-2
    name: machine-gpu-2
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: machine.sapcloud.io/v1alpha1
      controller: true
      kind: MachineSet
      name: shoot--demo--web-gpu-z1-5d9f8
      uid: dc8e6d83-43f2-4bf8-a289-6caae5d3a1bf
    uid: c37c6ee8-0cdb-499b-acaf-29620bb5de44
  spec:
    class: {}
    nodeTemplate:
      metadata:
        labels:
          worker.gardener.cloud/pool: gpu
      spec: {}
    providerID: aws:///eu-west-1a/i-gpu-2
  status:
    currentStatus:
      lastUpdateTime: "2026-02-20T08:00:00Z"
      phase: Running
    lastOperation:
      lastUpdateTime: null
- apiVersion: machine.sapcloud.io/v1alpha1
  kind: MachineDeployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-02-20T08:00:00Z"
    generation: 1
    name: shoot--demo--web-general-z1
    namespace: shoot--demo--web
    uid: ea026470-9e55-454c-919c-62d7a8be18d4
  spec:
    replicas: 2
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata: {}
      spec:
        class:
          kind: MachineClass
          name: shoot--demo--web-general-z1-9f3e1
        nodeTemplate:
          metadata: {}
          spec: {}
  status:
    availableReplicas: 2
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: MinimumReplicasAvailable
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    observedGeneration: 1
    readyReplicas: 2
    replicas: 2
    updatedReplicas: 2
- apiVersion: machine.sapcloud.io/v1alpha1
  kind: MachineDeployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-02-20T08:00:00Z"
    generation: 1
    name: shoot--demo--web-general-z2
    namespace: shoot--demo--web
    uid: 00f90b4c-477e-4164-9cee-6cef4d6c99f3
  spec:
    replicas: 2
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata: {}
      spec:
        class:
          kind: MachineClass
          name: shoot--demo--web-general-z2-9f3e1
        nodeTemplate:
          metadata: {}
          spec: {}
  status:
    availableReplicas: 2
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: MinimumReplicasAvailable
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    observedGeneration: 1
    readyReplicas: 2
    replicas: 2
    updatedReplicas: 2
- apiVersion: machine.sapcloud.io/v1alpha1
  kind: MachineDeployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-02-20T08:00:00Z"
    generation: 1
    name: shoot--demo--web-gpu-z1
    namespace: shoot--demo--web
    uid: 4111a31d-529f-4ba8-a3ab-2ce0f2809d61
  spec:
    replicas: 2
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata: {}
      spec:
        class:
          kind: MachineClass
          name: shoot--demo--web-gpu-z1-9f3e1
        nodeTemplate:
          metadata: {}
          spec: {}
  status:
    availableReplicas: 2
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: MinimumReplicasAvailable
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    observedGeneration: 1
    readyReplicas: 2
    replicas: 2
    updatedReplicas: 2
- apiVersion: machine.sapcloud.io/v1alpha1
  kind: MachineSet
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-02-20T08:00:00Z"
    generation: 1
    name: shoot--demo--web-general-z1-5d9f8
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: machine.sapcloud.io/v1alpha1
      controller: true
      kind: MachineDeployment
      name: shoot--demo--web-general-z1
      uid: ea026470-9e55-454c-919c-62d7a8be18d4
    uid: 32c71f2e-9400-4589-b92e-1808d4fcbad7
  spec:
    machineClass: {}
    replicas: 2
    template:
      metadata: {}
      spec:
        class:
          kind: MachineClass
          name: shoot--demo--web-general-z1-9f3e1
        nodeTemplate:
          metadata: {}
          spec: {}
  status:
    lastOperation:
      lastUpdateTime: null
    replicas: 2
- apiVersion: machine.sapcloud.io/v1alpha1
  kind: MachineSet
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-02-20T08:00:00Z"
    generation: 1
    name: shoot--demo--web-general-z2-5d9f8
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: machine.sapcloud.io/v1alpha1
      controller: true
      kind: MachineDeployment
      name: shoot--demo--web-general-z2
      uid: 00f90b4c-477e-4164-9cee-6cef4d6c99f3
    uid: d8809d5a-b83f-4012-b8f2-20dc60e7ce48
  spec:
    machineClass: {}
    replicas: 2
    template:
      metadata: {}
      spec:
        class:
          kind: MachineClass
          name: shoot--demo--web-general-z2-9f3e1
        nodeTemplate:
          metadata: {}
          spec: {}
  status:
    lastOperation:
      lastUpdateTime: null
    replicas: 2
- apiVersion: machine.sapcloud.io/v1alpha1
  kind: MachineSet
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-02-20T08:00:00Z"
    generation: 1
    name: shoot--demo--web-gpu-z1-5d9f8
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: machine.sapcloud.io/v1alpha1
      controller: true
      kind: MachineDeployment
      name: shoot--demo--web-gpu-z1
      uid: 4111a31d-529f-4ba8-a3ab-2ce0f2809d61
    uid: dc8e6d83-43f2-4bf8-a289-6caae5d3a1bf
  spec:
    machineClass: {}
    replicas: 2
    template:
      metadata: {}
      spec:
        class:
          kind: MachineClass
          name: shoot--demo--web-gpu-z1-9f3e1
        nodeTemplate:
          metadata: {}
          spec: {}
  status:
    lastOperation:
      lastUpdateTime: null
    replicas: 2
- apiVersion: resources.gardener.cloud/v1alpha1
  kind: ManagedResource
  metadata:
    generation: 1
    name: kube-scheduler
    namespace: shoot--demo--web
  spec:
    class: seed
    secretRefs: null
  status:
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: ApplySucceeded
      reason: ApplySucceeded
      status: "True"
      type: ResourcesApplied
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: ResourcesHealthy
      reason: ResourcesHealthy
      status: "True"
      type: ResourcesHealthy
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: ResourcesRolledOut
      reason: ResourcesRolledOut
      status: "False"
      type: ResourcesProgressing
    observedGeneration: 1
- apiVersion: resources.gardener.cloud/v1alpha1
  kind: ManagedResource
  metadata:
    generation: 1
    labels:
      care.gardener.cloud/condition-type: ObservabilityComponentsHealthy
    name: plutono
    namespace: shoot--demo--web
  spec:
    class: seed
    secretRefs: null
  status:
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: ApplySucceeded
      reason: ApplySucceeded
      status: "True"
      type: ResourcesApplied
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: ResourcesHealthy
      reason: ResourcesHealthy
      status: "True"
      type: ResourcesHealthy
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: ResourcesRolledOut
      reason: ResourcesRolledOut
      status: "False"
      type: ResourcesProgressing
    observedGeneration: 1
- apiVersion: resources.gardener.cloud/v1alpha1
  kind: ManagedResource
  metadata:
    generation: 1
    name: shoot-core-coredns
    namespace: shoot--demo--web
  spec:
    secretRefs: null
  status:
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: ApplySucceeded
      reason: ApplySucceeded
      status: "True"
      type: ResourcesApplied
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: ResourcesHealthy
      reason: ResourcesHealthy
      status: "True"
      type: ResourcesHealthy
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: ResourcesRolledOut
      reason: ResourcesRolledOut
      status: "False"
      type: ResourcesProgressing
    observedGeneration: 1
- apiVersion: resources.gardener.cloud/v1alpha1
  kind: ManagedResource
  metadata:
    generation: 1
    name: shoot-core-kube-proxy
    namespace: shoot--demo--web
  spec:
    secretRefs: null
  status:
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: ApplySucceeded
      reason: ApplySucceeded
      status: "True"
      type: ResourcesApplied
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: ResourcesHealthy
      reason: ResourcesHealthy
      status: "True"
      type: ResourcesHealthy
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: ResourcesRolledOut
      reason: ResourcesRolledOut
      status: "False"
      type: ResourcesProgressing
    observedGeneration: 1
- apiVersion: care.extensions.gardener.cloud/v1alpha1
  kind: NodeRemediation
  metadata:
    name: gpu-2-7c1f04d2
    namespace: shoot--demo--web
  spec:
    healthyDelay: 1m0s
    nodeName: gpu-2
    nodeUID: 26645535-cbc9-473d-ad19-69f567e5c521
    policy: default
    startedAt: "2026-03-02T08:12:10Z"
    steps:
    - restartServices:
        services:
        - kubelet
        - containerd
      timeout: 3m0s
    - replaceMachine: {}
      timeout: 20m0s
    trigger:
      duration: 5m0s
      status: "False"
      type: Ready
    unhealthySince: "2026-03-02T08:07:10Z"
  status:
    completedAt: "2026-03-02T08:13:31Z"
    message: The node is healthy again.
    phase: Succeeded
    steps:
    - endedAt: "2026-03-02T08:13:31Z"
      kind: restartServices
      startedAt: "2026-03-02T08:12:10Z"
      state: Succeeded
- apiVersion: care.extensions.gardener.cloud/v1alpha1
  kind: ShootHealth
  metadata:
    name: shoot
    namespace: shoot--demo--web
  status:
    conditions:
    - lastTransitionTime: "2026-03-02T03:00:00Z"
      lastUpdateTime: "2026-03-02T03:00:00Z"
      message: The API server answers /healthz.
      reason: HealthzRequestSucceeded
      status: "True"
      type: APIServerAvailable
    - lastTransitionTime: "2026-03-02T11:19:00Z"
      lastUpdateTime: "2026-03-02T11:19:00Z"
      message: 'Etcd "etcd-main" is unhealthy: backup for etcd "etcd-main" is reported
        as unready: Stale snapshot leases. Not renewed in a long time'
      reason: EtcdUnhealthy
      status: "False"
      type: ControlPlaneHealthy
    - lastTransitionTime: "2026-03-02T11:44:00Z"
      lastUpdateTime: "2026-03-02T11:44:00Z"
      message: 'Deployment "kube-state-metrics" is unhealthy: condition "Available"
        has invalid status False (expected True) due to MinimumReplicasUnavailable:
        Deployment does not have minimum availability.'
      reason: DeploymentUnhealthy
      status: "False"
      type: ObservabilityComponentsHealthy
    - lastTransitionTime: "2026-03-02T03:00:00Z"
      lastUpdateTime: "2026-03-02T03:00:00Z"
      message: The system components are healthy.
      reason: SystemComponentsRunning
      status: "True"
      type: SystemComponentsHealthy
    - lastTransitionTime: "2026-03-02T11:59:00Z"
      lastUpdateTime: "2026-03-02T11:59:00Z"
      message: 'Node "general-3" of pool "general" is unhealthy: condition "Ready"
        has invalid status Unknown (expected True) due to NodeStatusUnknown: Kubelet
        stopped posting node status.'
      reason: NodeUnhealthy
      status: "False"
      type: EveryNodeReady
    - lastTransitionTime: "2026-03-02T08:13:31Z"
      lastUpdateTime: "2026-03-02T08:13:31Z"
      message: Node "general-3" has Ready=Unknown, and is due for replaceMachine.
        MCM replaces it at Mar 2 12:04:00 UTC regardless.
      reason: RepairDue
      status: "True"
      type: NodeRemediationHealthy
    findings:
    - condition: ControlPlaneHealthy
      kind: Etcd
      message: 'Etcd "etcd-main" is unhealthy: backup for etcd "etcd-main" is reported
        as unready: Stale snapshot leases. Not renewed in a long time'
      name: etcd-main
      reason: EtcdUnhealthy
      status: "False"
    - condition: ObservabilityComponentsHealthy
      kind: Deployment
      message: 'Deployment "kube-state-metrics" is unhealthy: condition "Available"
        has invalid status False (expected True) due to MinimumReplicasUnavailable:
        Deployment does not have minimum availability.'
      name: kube-state-metrics
      reason: DeploymentUnhealthy
      status: "False"
    - condition: EveryNodeReady
      kind: Node
      message: 'Node "general-3" of pool "general" is unhealthy: condition "Ready"
        has invalid status Unknown (expected True) due to NodeStatusUnknown: Kubelet
        stopped posting node status.'
      name: general-3
      reason: NodeUnhealthy
      status: "False"
    remediation:
      healthyNodes: 5
      nodes:
      - mcmDeadline: "2026-03-02T12:04:00Z"
        message: Node "general-3" has Ready=Unknown, and is due for replaceMachine.
          MCM replaces it at Mar 2 12:04:00 UTC regardless.
        name: general-3
        policy: default
        since: "2026-03-02T11:54:00Z"
        state: Due
        step: replaceMachine
        uid: bc2dbe59-5340-4b19-821a-59c80f03846e
      observedNodes: 6
      phase: Enabled
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    generation: 1
    labels:
      gardener.cloud/role: monitoring
    name: prometheus-shoot
    namespace: shoot--demo--web
  spec:
    replicas: 1
    selector: null
    serviceName: ""
    template:
      metadata: {}
      spec:
        containers: null
    updateStrategy: {}
  status:
    availableReplicas: 1
    currentReplicas: 1
    currentRevision: prometheus-shoot-1
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updateRevision: prometheus-shoot-1
    updatedReplicas: 1
- apiVersion: extensions.gardener.cloud/v1alpha1
  kind: Worker
  metadata:
    generation: 1
    name: web
    namespace: shoot--demo--web
  spec:
    pools:
    - machineImage:
        name: ""
        version: ""
      machineType: ""
      maxSurge: 0
      maxUnavailable: 0
      maximum: 0
      minimum: 0
      name: general
      nodeAgentSecretName: gardener-node-agent-general-1a2b
      userDataSecretRef:
        key: ""
    - machineImage:
        name: ""
        version: ""
      machineType: ""
      maxSurge: 0
      maxUnavailable: 0
      maximum: 0
      minimum: 0
      name: gpu
      nodeAgentSecretName: gardener-node-agent-gpu-1a2b
      userDataSecretRef:
        key: ""
    region: ""
    secretRef: {}
    type: aws
  status:
    conditions:
    - lastTransitionTime: "2026-02-20T08:00:00Z"
      lastUpdateTime: "2026-02-20T08:00:00Z"
      message: HealthCheckSuccessful
      reason: HealthCheckSuccessful
      status: "True"
      type: EveryNodeReady
kind: List

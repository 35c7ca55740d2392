apiVersion: v1
items:
- apiVersion: care.extensions.gardener.cloud/v1alpha1
  findingsOnly: true
  kind: DumpReceipt
  takenAt: "2026-12-29T15:40:23.473447Z"
- apiVersion: extensions.gardener.cloud/v1alpha1
  kind: Cluster
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: shoot--demo--web
    resourceVersion: "472"
    uid: 0aeead6b-e6c8-4c41-bccf-36b44acee8c4
  spec:
    cloudProfile: null
    seed:
      apiVersion: core.gardener.cloud/v1beta1
      kind: Seed
      metadata:
        creationTimestamp: "2026-12-29T15:40:09Z"
        generation: 1
        name: aws-eu1
        resourceVersion: "446"
        uid: d73cea97-a7b9-4377-9a77-aa09fc771d2f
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
          excessCapacityReservation:
            configs:
            - resources:
                cpu: "2"
                memory: 6Gi
          loadBalancerServices:
            zonalIngress:
              enabled: true
          persistentVolumeClaimAutoscaler:
            enabled: false
          scheduling:
            visible: true
          topologyAwareRouting:
            enabled: false
          verticalPodAutoscaler:
            enabled: true
      status: {}
    shoot:
      apiVersion: core.gardener.cloud/v1beta1
      kind: Shoot
      metadata:
        creationTimestamp: "2026-12-29T15:40:10Z"
        generation: 1
        labels:
          extensions.extensions.gardener.cloud/shoot-care: "true"
          name.seed.gardener.cloud/aws-eu1: "true"
          networking.extensions.gardener.cloud/calico: "true"
          operatingsystemconfig.extensions.gardener.cloud/gardenlinux: "true"
          provider.extensions.gardener.cloud/aws: "true"
        name: web
        namespace: garden-demo
        resourceVersion: "469"
        uid: 91bb9dff-3581-4d27-82d0-de7054b30e05
      spec:
        credentialsBindingName: aws
        extensions:
        - type: shoot-care
        kubernetes:
          version: 1.33.4
          verticalPodAutoscaler:
            cpuHistogramDecayHalfLife: 24h0m0s
            enabled: true
            evictAfterOOMThreshold: 10m0s
            evictionRateBurst: 1
            evictionRateLimit: -1
            evictionTolerance: 0.5
            memoryAggregationInterval: 24h0m0s
            memoryAggregationIntervalCount: 8
            memoryHistogramDecayHalfLife: 24h0m0s
            recommendationLowerBoundCPUPercentile: 0.5
            recommendationLowerBoundMemoryPercentile: 0.5
            recommendationMarginFraction: 0.15
            recommendationUpperBoundCPUPercentile: 0.95
            recommendationUpperBoundMemoryPercentile: 0.95
            recommenderInterval: 1m0s
            recommenderUpdateWorkerCount: 10
            targetCPUPercentile: 0.9
            targetMemoryPercentile: 0.9
            updaterInterval: 1m0s
        maintenance:
          autoUpdate:
            kubernetesVersion: true
            machineImageVersion: true
          timeWindow:
            begin: 030000+0000
            end: 040000+0000
        provider:
          type: aws
          workers:
          - machine:
              architecture: amd64
              type: m5.large
            maximum: 4
            minimum: 2
            name: general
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
          lastUpdateTime: "2026-12-29T06:40:10Z"
          progress: 100
          state: Succeeded
          type: Reconcile
        observedGeneration: 1
        seedName: aws-eu1
        technicalID: shoot--demo--web
        uid: 85255811-e5a7-4987-870a-2329dde3da41
- apiVersion: extensions.gardener.cloud/v1alpha1
  kind: ControlPlane
  metadata:
    creationTimestamp: "2026-12-29T15:40:13Z"
    generation: 1
    name: web
    namespace: shoot--demo--web
    resourceVersion: "666"
    uid: ac4c2ce6-1824-4891-bf2a-6e8e30a3af3d
  spec:
    region: ""
    secretRef: {}
    type: aws
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      message: HealthCheckSuccessful
      reason: HealthCheckSuccessful
      status: "True"
      type: ControlPlaneHealthy
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: cluster-autoscaler
    namespace: shoot--demo--web
    resourceVersion: "1079"
    uid: 07daa7c3-7eb4-4912-b05b-ca2ae9728ca5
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
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-29T15:40:23Z"
      lastUpdateTime: "2026-12-29T15:40:23Z"
      message: Deployment does not have minimum availability.
      reason: MinimumReplicasUnavailable
      status: "False"
      type: Available
    observedGeneration: 1
    replicas: 1
    unavailableReplicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    labels:
      gardener.cloud/role: logging
    name: event-logger
    namespace: shoot--demo--web
    resourceVersion: "1063"
    uid: c07a0a65-fad2-4755-b5a3-65ab4ba5140e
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
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-29T15:40:23Z"
      lastUpdateTime: "2026-12-29T15:40:23Z"
      message: Deployment does not have minimum availability.
      reason: MinimumReplicasUnavailable
      status: "False"
      type: Available
    observedGeneration: 1
    replicas: 1
    unavailableReplicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: gardener-resource-manager
    namespace: shoot--demo--web
    resourceVersion: "1066"
    uid: be639213-81da-43c8-a459-bb7aaba6a0bf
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
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-29T15:40:23Z"
      lastUpdateTime: "2026-12-29T15:40:23Z"
      message: Deployment does not have minimum availability.
      reason: MinimumReplicasUnavailable
      status: "False"
      type: Available
    observedGeneration: 1
    replicas: 1
    unavailableReplicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: kube-apiserver
    namespace: shoot--demo--web
    resourceVersion: "1018"
    uid: 61471ccf-ce85-42d1-9c48-fcb132ddce52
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
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-29T15:40:22Z"
      lastUpdateTime: "2026-12-29T15:40:22Z"
      message: Deployment does not have minimum availability.
      reason: MinimumReplicasUnavailable
      status: "False"
      type: Available
    observedGeneration: 1
    replicas: 1
    unavailableReplicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: kube-controller-manager
    namespace: shoot--demo--web
    resourceVersion: "1046"
    uid: 5a617d03-af79-4cd5-a282-a2cd089b76c9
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
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-29T15:40:22Z"
      lastUpdateTime: "2026-12-29T15:40:22Z"
      message: Deployment does not have minimum availability.
      reason: MinimumReplicasUnavailable
      status: "False"
      type: Available
    observedGeneration: 1
    replicas: 1
    unavailableReplicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: kube-scheduler
    namespace: shoot--demo--web
    resourceVersion: "1044"
    uid: 8cfceb48-60df-48fa-ac7a-8fc559b24e35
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
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-29T15:40:22Z"
      lastUpdateTime: "2026-12-29T15:40:22Z"
      message: Deployment does not have minimum availability.
      reason: MinimumReplicasUnavailable
      status: "False"
      type: Available
    observedGeneration: 1
    replicas: 1
    unavailableReplicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    labels:
      gardener.cloud/role: monitoring
    name: kube-state-metrics
    namespace: shoot--demo--web
    resourceVersion: "1056"
    uid: 6c7afe25-5eda-4731-a399-1d0626cd8b45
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
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:14Z"
      message: ReplicaSet "kube-state-metrics-75cfbb66b6" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-29T15:40:23Z"
      lastUpdateTime: "2026-12-29T15:40:23Z"
      message: Deployment does not have minimum availability.
      reason: MinimumReplicasUnavailable
      status: "False"
      type: Available
    observedGeneration: 1
    replicas: 1
    unavailableReplicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: machine-controller-manager
    namespace: shoot--demo--web
    resourceVersion: "1075"
    uid: 7d8d2da9-bd4a-491d-84c7-8ec600b79067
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
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-29T15:40:23Z"
      lastUpdateTime: "2026-12-29T15:40:23Z"
      message: Deployment does not have minimum availability.
      reason: MinimumReplicasUnavailable
      status: "False"
      type: Available
    observedGeneration: 1
    replicas: 1
    unavailableReplicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: vpa-admission-controller
    namespace: shoot--demo--web
    resourceVersion: "1034"
    uid: f0b02c4a-2696-4114-be31-ef76121206cf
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
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:14Z"
      message: ReplicaSet "vpa-admission-controller-697d7b76f6" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-29T15:40:22Z"
      lastUpdateTime: "2026-12-29T15:40:22Z"
      message: Deployment does not have minimum availability.
      reason: MinimumReplicasUnavailable
      status: "False"
      type: Available
    observedGeneration: 1
    replicas: 1
    unavailableReplicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: vpa-recommender
    namespace: shoot--demo--web
    resourceVersion: "1045"
    uid: e6b07158-6772-4b2b-a5c9-502a5019e0be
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
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-29T15:40:23Z"
      lastUpdateTime: "2026-12-29T15:40:23Z"
      message: Deployment does not have minimum availability.
      reason: MinimumReplicasUnavailable
      status: "False"
      type: Available
    observedGeneration: 1
    replicas: 1
    unavailableReplicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: vpa-updater
    namespace: shoot--demo--web
    resourceVersion: "1053"
    uid: a10f3b05-ad6f-49eb-b14e-99f53db1fd6a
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
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:14Z"
      message: ReplicaSet "vpa-updater-7c98b596c5" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-29T15:40:23Z"
      lastUpdateTime: "2026-12-29T15:40:23Z"
      message: Deployment does not have minimum availability.
      reason: MinimumReplicasUnavailable
      status: "False"
      type: Available
    observedGeneration: 1
    replicas: 1
    unavailableReplicas: 1
    updatedReplicas: 1
- apiVersion: druid.gardener.cloud/v1alpha1
  kind: Etcd
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: etcd-events
    namespace: shoot--demo--web
    resourceVersion: "673"
    uid: d75ff436-c758-4bee-8e19-9fee50e2301b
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
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: null
      message: All members are ready.
      reason: Quorate
      status: "True"
      type: Ready
    ready: true
- apiVersion: druid.gardener.cloud/v1alpha1
  kind: Etcd
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: etcd-main
    namespace: shoot--demo--web
    resourceVersion: "1012"
    uid: d102bd93-dc5a-427e-b7ff-68778c4965d3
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
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: null
      message: The last snapshot is recent.
      reason: BackupSucceeded
      status: "True"
      type: BackupReady
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: null
      message: All members are ready.
      reason: Quorate
      status: "True"
      type: Ready
    ready: false
- apiVersion: extensions.gardener.cloud/v1alpha1
  kind: Extension
  metadata:
    creationTimestamp: "2026-12-29T15:40:19Z"
    finalizers:
    - extensions.gardener.cloud/shoot-care
    generation: 1
    name: shoot-care
    namespace: shoot--demo--web
    resourceVersion: "1088"
    uid: 80676256-24e5-4b49-b6b6-fd9a825e165b
  spec:
    type: shoot-care
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T15:40:22Z"
      lastUpdateTime: "2026-12-29T15:40:23Z"
      message: '[OutOfMemory] Etcd "etcd-main": Container "etcd" was killed for passing
        its memory limit of 2Gi. | Etcd "etcd-main" is unhealthy: it is not ready.
        | Deployment "cluster-autoscaler" is unhealthy: Available=False: no replica
        is ready. (and 8 more)'
      reason: EtcdUnhealthy
      status: "False"
      type: ControlPlaneHealthy
    - lastTransitionTime: "2026-12-29T15:40:23Z"
      lastUpdateTime: "2026-12-29T15:40:23Z"
      message: '[OutOfMemory] Etcd "etcd-main": Container "etcd" was killed for passing
        its memory limit of 2Gi. | Deployment "kube-state-metrics" is unhealthy: Available=False:
        no replica is ready. | Deployment "event-logger" is unhealthy: Available=False:
        no replica is ready.'
      reason: DeploymentUnhealthy
      status: "False"
      type: ObservabilityComponentsHealthy
    - lastTransitionTime: "2026-12-29T15:40:23Z"
      lastUpdateTime: "2026-12-29T15:40:23Z"
      message: '[OutOfMemory] Etcd "etcd-main": Container "etcd" was killed for passing
        its memory limit of 2Gi. | Worker "web" reports a failure: failed to execute
        1 health check: unable to check nodes. Failed to list shoot nodes: failed
        to get server groups: Get "https://127.0.0.1:28889/api": dial tcp 127.0.0.1:28889:
        connect: connection refused.'
      reason: WorkerUnhealthyReport
      status: "False"
      type: EveryNodeReady
    lastOperation:
      description: Successfully reconciled Extension
      lastUpdateTime: "2026-12-29T15:40:20Z"
      progress: 100
      state: Succeeded
      type: Create
    observedGeneration: 1
- apiVersion: extensions.gardener.cloud/v1alpha1
  kind: Infrastructure
  metadata:
    creationTimestamp: "2026-12-29T15:40:13Z"
    generation: 1
    name: web
    namespace: shoot--demo--web
    resourceVersion: "668"
    uid: 3350d397-256d-4756-b735-cfed99fe8e1c
  spec:
    region: ""
    secretRef: {}
    type: aws
  status: {}
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    creationTimestamp: "2026-12-29T15:40:10Z"
    name: gardener-extension-heartbeat
    namespace: extension-provider-aws-x7k2p
    resourceVersion: "971"
    uid: c729efd1-22f6-41d9-9975-a027710bf690
  spec:
    holderIdentity: gardener-extension-heartbeat
    leaseDurationSeconds: 30
    renewTime: "2026-12-29T15:40:20.232652Z"
- apiVersion: machine.sapcloud.io/v1alpha1
  kind: Machine
  metadata:
    creationTimestamp: "2026-12-29T15:40:18Z"
    generation: 2
    labels:
      node: general-1
    name: shoot--demo--web-general-z1-5785d-5jqtt
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: machine.sapcloud.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: MachineSet
      name: shoot--demo--web-general-z1-5785d
      uid: 4283d90e-a0ba-4ff5-8224-d4ad16b850f4
    resourceVersion: "951"
    uid: d1f85e2c-68b2-47fc-995a-958ccd842cbe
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
      lastUpdateTime: "2026-12-29T15:40:19Z"
      phase: Running
    lastOperation:
      lastUpdateTime: null
- apiVersion: machine.sapcloud.io/v1alpha1
  kind: Machine
  metadata:
    creationTimestamp: "2026-12-29T15:40:18Z"
    generation: 2
    labels:
      node: general-2
    name: shoot--demo--web-general-z1-5785d-rnp7p
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: machine.sapcloud.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: MachineSet
      name: shoot--demo--web-general-z1-5785d
      uid: 4283d90e-a0ba-4ff5-8224-d4ad16b850f4
    resourceVersion: "959"
    uid: d2afb89b-2c5d-4e2e-ab77-d724c96256b6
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
      lastUpdateTime: "2026-12-29T15:40:19Z"
      phase: Running
    lastOperation:
      lastUpdateTime: null
- apiVersion: machine.sapcloud.io/v1alpha1
  kind: MachineDeployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-29T15:40:18Z"
    generation: 1
    name: shoot--demo--web-general-z1
    namespace: shoot--demo--web
    resourceVersion: "962"
    uid: 24127bc0-29a6-4081-803e-bfe1abe00d7c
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
          name: shoot--demo--web-general-z1
        nodeTemplate:
          metadata: {}
          spec: {}
  status:
    availableReplicas: 2
    conditions:
    - lastTransitionTime: "2026-12-29T15:40:19Z"
      lastUpdateTime: "2026-12-29T15:40:19Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-29T15:40:18Z"
      lastUpdateTime: "2026-12-29T15:40:19Z"
      message: MachineSet "shoot--demo--web-general-z1-5785d" has successfully progressed.
      reason: NewMachineSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 2
    replicas: 2
    updatedReplicas: 2
- apiVersion: machine.sapcloud.io/v1alpha1
  kind: MachineSet
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-29T15:40:18Z"
    generation: 1
    name: shoot--demo--web-general-z1-5785d
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: machine.sapcloud.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: MachineDeployment
      name: shoot--demo--web-general-z1
      uid: 24127bc0-29a6-4081-803e-bfe1abe00d7c
    resourceVersion: "961"
    uid: 4283d90e-a0ba-4ff5-8224-d4ad16b850f4
  spec:
    machineClass: {}
    replicas: 2
    template:
      metadata: {}
      spec:
        class:
          kind: MachineClass
          name: shoot--demo--web-general-z1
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
    annotations:
      care.extensions.gardener.cloud/access: c7088c2c10d131b6.c1baff1aa6a37dad
    creationTimestamp: "2026-12-29T15:40:20Z"
    generation: 1
    name: extension-shoot-care
    namespace: shoot--demo--web
    resourceVersion: "997"
    uid: 90165713-1e55-4bcc-81dd-555c6308ee12
  spec:
    secretRefs: null
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T15:40:21Z"
      lastUpdateTime: "2026-12-29T15:40:21Z"
      message: All resources are healthy.
      reason: ResourcesHealthy
      status: "True"
      type: ResourcesHealthy
    - lastTransitionTime: "2026-12-29T15:40:21Z"
      lastUpdateTime: "2026-12-29T15:40:21Z"
      message: All resources have been fully rolled out.
      reason: ResourcesRolledOut
      status: "False"
      type: ResourcesProgressing
    - lastTransitionTime: "2026-12-29T15:40:21Z"
      lastUpdateTime: "2026-12-29T15:40:21Z"
      message: All resources are applied.
      reason: ApplySucceeded
      status: "True"
      type: ResourcesApplied
    observedGeneration: 1
- apiVersion: resources.gardener.cloud/v1alpha1
  kind: ManagedResource
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: kube-scheduler
    namespace: shoot--demo--web
    resourceVersion: "545"
    uid: f3731053-f36c-45b1-aff2-564cea35a53d
  spec:
    class: seed
    secretRefs: null
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      message: ApplySucceeded
      reason: ApplySucceeded
      status: "True"
      type: ResourcesApplied
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      message: ResourcesHealthy
      reason: ResourcesHealthy
      status: "True"
      type: ResourcesHealthy
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      message: ResourcesRolledOut
      reason: ResourcesRolledOut
      status: "False"
      type: ResourcesProgressing
    observedGeneration: 1
- apiVersion: resources.gardener.cloud/v1alpha1
  kind: ManagedResource
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    labels:
      care.gardener.cloud/condition-type: ObservabilityComponentsHealthy
    name: plutono
    namespace: shoot--demo--web
    resourceVersion: "485"
    uid: 48c16ea3-77e1-41ab-986f-ca33f3628220
  spec:
    class: seed
    secretRefs: null
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      message: ApplySucceeded
      reason: ApplySucceeded
      status: "True"
      type: ResourcesApplied
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      message: ResourcesHealthy
      reason: ResourcesHealthy
      status: "True"
      type: ResourcesHealthy
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      message: ResourcesRolledOut
      reason: ResourcesRolledOut
      status: "False"
      type: ResourcesProgressing
    observedGeneration: 1
- apiVersion: resources.gardener.cloud/v1alpha1
  kind: ManagedResource
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: shoot-core-coredns
    namespace: shoot--demo--web
    resourceVersion: "550"
    uid: 69754545-45b4-47f1-9a79-69a336c6b71e
  spec:
    secretRefs: null
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      message: ApplySucceeded
      reason: ApplySucceeded
      status: "True"
      type: ResourcesApplied
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      message: ResourcesHealthy
      reason: ResourcesHealthy
      status: "True"
      type: ResourcesHealthy
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      message: ResourcesRolledOut
      reason: ResourcesRolledOut
      status: "False"
      type: ResourcesProgressing
    observedGeneration: 1
- apiVersion: resources.gardener.cloud/v1alpha1
  kind: ManagedResource
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: shoot-core-kube-proxy
    namespace: shoot--demo--web
    resourceVersion: "557"
    uid: 4eba3e12-e54a-4cc3-b7de-87bfb697a57a
  spec:
    secretRefs: null
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      message: ApplySucceeded
      reason: ApplySucceeded
      status: "True"
      type: ResourcesApplied
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      message: ResourcesHealthy
      reason: ResourcesHealthy
      status: "True"
      type: ResourcesHealthy
    - lastTransitionTime: "2026-12-29T15:40:11Z"
      lastUpdateTime: "2026-12-29T15:40:11Z"
      message: ResourcesRolledOut
      reason: ResourcesRolledOut
      status: "False"
      type: ResourcesProgressing
    observedGeneration: 1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-29T15:40:12Z"
    generation: 1
    name: cluster-autoscaler-6d9c97bdfd-f4b79
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: cluster-autoscaler-6d9c97bdfd
      uid: 72db4510-836b-43a5-8260-8732085ecc49
    uid: 9a6b8422-1b40-4c90-be24-b5fde26bfd68
  spec:
    containers:
    - name: cluster-autoscaler
      resources:
        limits:
          memory: 2Gi
    nodeName: seed-node-1
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:12Z"
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:23Z"
      status: "False"
      type: Ready
    containerStatuses:
    - image: registry.example/cluster-autoscaler:v1
      imageID: ""
      lastState:
        terminated:
          exitCode: 1
          finishedAt: "2026-12-29T15:40:23Z"
          reason: Error
          startedAt: null
      name: cluster-autoscaler
      ready: false
      restartCount: 2
      state:
        waiting:
          reason: CrashLoopBackOff
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-29T15:40:12Z"
    generation: 1
    name: etcd-main-0
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: etcd-main
      uid: 9ae48d06-b599-439b-86f9-b9d450e61862
    uid: 96af18ae-e379-4ccc-949e-3ed8eda9b81b
  spec:
    containers:
    - name: etcd
      resources:
        limits:
          memory: 2Gi
    nodeName: seed-node-3
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:12Z"
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:22Z"
      status: "False"
      type: Ready
    containerStatuses:
    - image: registry.example/etcd:v1
      imageID: ""
      lastState:
        terminated:
          exitCode: 137
          finishedAt: "2026-12-29T15:40:22Z"
          reason: OOMKilled
          startedAt: null
      name: etcd
      ready: false
      restartCount: 1
      state:
        waiting:
          reason: CrashLoopBackOff
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: event-logger-65dbf475f6-mtt2s
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: event-logger-65dbf475f6
      uid: 59ff8cc8-e467-43e8-ae14-ea0ee43534dd
    uid: 3630e4f2-4ade-4666-b0cb-4ff80d488a62
  spec:
    containers:
    - name: event-logger
      resources:
        limits:
          memory: 2Gi
    nodeName: seed-node-2
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:11Z"
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:23Z"
      status: "False"
      type: Ready
    containerStatuses:
    - image: registry.example/event-logger:v1
      imageID: ""
      lastState:
        terminated:
          exitCode: 1
          finishedAt: "2026-12-29T15:40:23Z"
          reason: Error
          startedAt: null
      name: event-logger
      ready: false
      restartCount: 2
      state:
        waiting:
          reason: CrashLoopBackOff
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: gardener-resource-manager-646679956b-mhnfz
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: gardener-resource-manager-646679956b
      uid: f5dd2346-da6c-4c62-a089-180b634377ca
    uid: c6437a55-7bf3-4113-b539-edacf57db9f5
  spec:
    containers:
    - name: gardener-resource-manager
      resources:
        limits:
          memory: 2Gi
    nodeName: seed-node-3
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:11Z"
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:23Z"
      status: "False"
      type: Ready
    containerStatuses:
    - image: registry.example/gardener-resource-manager:v1
      imageID: ""
      lastState:
        terminated:
          exitCode: 1
          finishedAt: "2026-12-29T15:40:23Z"
          reason: Error
          startedAt: null
      name: gardener-resource-manager
      ready: false
      restartCount: 2
      state:
        waiting:
          reason: CrashLoopBackOff
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: kube-apiserver-7b44cfd558-k5v47
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: kube-apiserver-7b44cfd558
      uid: 64d50775-26ca-4aaa-aa7b-bb17a71a5462
    uid: 2920ee4e-2b7c-42e2-9a31-9a9c0588ecba
  spec:
    containers:
    - name: kube-apiserver
      resources:
        limits:
          memory: 2Gi
    nodeName: seed-node-3
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:11Z"
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:22Z"
      status: "False"
      type: Ready
    containerStatuses:
    - image: registry.example/kube-apiserver:v1
      imageID: ""
      lastState:
        terminated:
          exitCode: 1
          finishedAt: "2026-12-29T15:40:22Z"
          reason: Error
          startedAt: null
      name: kube-apiserver
      ready: false
      restartCount: 2
      state:
        waiting:
          reason: CrashLoopBackOff
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: kube-controller-manager-594c6d8cc4-7wxv4
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: kube-controller-manager-594c6d8cc4
      uid: 5285c8d4-12b6-4c31-88cb-f04fffadcc5d
    uid: efe4f404-5bd6-456b-98bc-337cee40d66f
  spec:
    containers:
    - name: kube-controller-manager
      resources:
        limits:
          memory: 2Gi
    nodeName: seed-node-1
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:11Z"
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:22Z"
      status: "False"
      type: Ready
    containerStatuses:
    - image: registry.example/kube-controller-manager:v1
      imageID: ""
      lastState:
        terminated:
          exitCode: 1
          finishedAt: "2026-12-29T15:40:22Z"
          reason: Error
          startedAt: null
      name: kube-controller-manager
      ready: false
      restartCount: 2
      state:
        waiting:
          reason: CrashLoopBackOff
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: kube-scheduler-585b955fdc-tbm24
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: kube-scheduler-585b955fdc
      uid: a87793a4-1d39-4dea-8d67-d0c028313da7
    uid: adce93c4-92c5-4eb7-971d-f66cf27194f3
  spec:
    containers:
    - name: kube-scheduler
      resources:
        limits:
          memory: 2Gi
    nodeName: seed-node-2
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:11Z"
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:22Z"
      status: "False"
      type: Ready
    containerStatuses:
    - image: registry.example/kube-scheduler:v1
      imageID: ""
      lastState:
        terminated:
          exitCode: 1
          finishedAt: "2026-12-29T15:40:22Z"
          reason: Error
          startedAt: null
      name: kube-scheduler
      ready: false
      restartCount: 2
      state:
        waiting:
          reason: CrashLoopBackOff
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-29T15:40:12Z"
    generation: 1
    name: kube-state-metrics-75cfbb66b6-h2sfp
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: kube-state-metrics-75cfbb66b6
      uid: a2db68ac-8b96-4831-8ddf-8ffef1b73e15
    uid: c2a96de0-f8b7-4e5a-9565-62a8085cb0f3
  spec:
    containers:
    - name: kube-state-metrics
      resources:
        limits:
          memory: 2Gi
    nodeName: seed-node-1
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:13Z"
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:23Z"
      status: "False"
      type: Ready
    containerStatuses:
    - image: registry.example/kube-state-metrics:v1
      imageID: ""
      lastState:
        terminated:
          exitCode: 1
          finishedAt: "2026-12-29T15:40:23Z"
          reason: Error
          startedAt: null
      name: kube-state-metrics
      ready: false
      restartCount: 2
      state:
        waiting:
          reason: CrashLoopBackOff
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-29T15:40:12Z"
    generation: 1
    name: machine-controller-manager-6745468566-bhtbt
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: machine-controller-manager-6745468566
      uid: e325222d-2fb9-4251-b35b-2b8180a8e43d
    uid: 92119bde-547b-4da6-9bdc-3abfc6190921
  spec:
    containers:
    - name: machine-controller-manager
      resources:
        limits:
          memory: 2Gi
    nodeName: seed-node-2
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:12Z"
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:23Z"
      status: "False"
      type: Ready
    containerStatuses:
    - image: registry.example/machine-controller-manager:v1
      imageID: ""
      lastState:
        terminated:
          exitCode: 1
          finishedAt: "2026-12-29T15:40:23Z"
          reason: Error
          startedAt: null
      name: machine-controller-manager
      ready: false
      restartCount: 2
      state:
        waiting:
          reason: CrashLoopBackOff
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-29T15:40:12Z"
    generation: 1
    name: vpa-admission-controller-697d7b76f6-cr8j2
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: vpa-admission-controller-697d7b76f6
      uid: 0cc34918-4a54-40f2-8bb0-c3f221f0f56b
    uid: e3b49a6e-13a9-468c-a06d-1534848dd0e4
  spec:
    containers:
    - name: vpa-admission-controller
      resources:
        limits:
          memory: 2Gi
    nodeName: seed-node-2
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:13Z"
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:22Z"
      status: "False"
      type: Ready
    containerStatuses:
    - image: registry.example/vpa-admission-controller:v1
      imageID: ""
      lastState:
        terminated:
          exitCode: 1
          finishedAt: "2026-12-29T15:40:22Z"
          reason: Error
          startedAt: null
      name: vpa-admission-controller
      ready: false
      restartCount: 2
      state:
        waiting:
          reason: CrashLoopBackOff
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-29T15:40:12Z"
    generation: 1
    name: vpa-recommender-7c7b64fdc9-vsnjz
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: vpa-recommender-7c7b64fdc9
      uid: ce4eb60d-dab7-4c74-b344-719f2f18da34
    uid: 0e6ae164-0758-4d92-8bcb-31632311b09c
  spec:
    containers:
    - name: vpa-recommender
      resources:
        limits:
          memory: 2Gi
    nodeName: seed-node-1
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:12Z"
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:22Z"
      status: "False"
      type: Ready
    containerStatuses:
    - image: registry.example/vpa-recommender:v1
      imageID: ""
      lastState:
        terminated:
          exitCode: 1
          finishedAt: "2026-12-29T15:40:22Z"
          reason: Error
          startedAt: null
      name: vpa-recommender
      ready: false
      restartCount: 2
      state:
        waiting:
          reason: CrashLoopBackOff
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-29T15:40:12Z"
    generation: 1
    name: vpa-updater-7c98b596c5-ft9jl
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: vpa-updater-7c98b596c5
      uid: 4d693e58-1f44-451b-b17c-d2365c012704
    uid: c6dee3b2-756b-4f8c-84de-a2ec019df6a8
  spec:
    containers:
    - name: vpa-updater
      resources:
        limits:
          memory: 2Gi
    nodeName: seed-node-2
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:13Z"
      status: "True"
      type: PodScheduled
    - lastProbeTime: null
      lastTransitionTime: "2026-12-29T15:40:22Z"
      status: "False"
      type: Ready
    containerStatuses:
    - image: registry.example/vpa-updater:v1
      imageID: ""
      lastState:
        terminated:
          exitCode: 1
          finishedAt: "2026-12-29T15:40:22Z"
          reason: Error
          startedAt: null
      name: vpa-updater
      ready: false
      restartCount: 2
      state:
        waiting:
          reason: CrashLoopBackOff
    phase: Running
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: cluster-autoscaler-6d9c97bdfd
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: cluster-autoscaler
      uid: 07daa7c3-7eb4-4912-b05b-ca2ae9728ca5
    uid: 72db4510-836b-43a5-8260-8732085ecc49
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: kubernetes
        pod-template-hash: 6d9c97bdfd
        role: cluster-autoscaler
    template:
      metadata: {}
      spec:
        containers: null
  status:
    fullyLabeledReplicas: 1
    observedGeneration: 1
    replicas: 1
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: event-logger-65dbf475f6
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: event-logger
      uid: c07a0a65-fad2-4755-b5a3-65ab4ba5140e
    uid: 59ff8cc8-e467-43e8-ae14-ea0ee43534dd
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: event-logger
        gardener.cloud/role: logging
        pod-template-hash: 65dbf475f6
        role: logging
    template:
      metadata: {}
      spec:
        containers: null
  status:
    fullyLabeledReplicas: 1
    observedGeneration: 1
    replicas: 1
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: gardener-resource-manager-646679956b
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: gardener-resource-manager
      uid: be639213-81da-43c8-a459-bb7aaba6a0bf
    uid: f5dd2346-da6c-4c62-a089-180b634377ca
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: gardener-resource-manager
        pod-template-hash: 646679956b
    template:
      metadata: {}
      spec:
        containers: null
  status:
    fullyLabeledReplicas: 1
    observedGeneration: 1
    replicas: 1
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: kube-apiserver-7b44cfd558
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: kube-apiserver
      uid: 61471ccf-ce85-42d1-9c48-fcb132ddce52
    uid: 64d50775-26ca-4aaa-aa7b-bb17a71a5462
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: kubernetes
        gardener.cloud/role: controlplane
        pod-template-hash: 7b44cfd558
        role: apiserver
    template:
      metadata: {}
      spec:
        containers: null
  status:
    fullyLabeledReplicas: 1
    observedGeneration: 1
    replicas: 1
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: kube-controller-manager-594c6d8cc4
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: kube-controller-manager
      uid: 5a617d03-af79-4cd5-a282-a2cd089b76c9
    uid: 5285c8d4-12b6-4c31-88cb-f04fffadcc5d
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: kubernetes
        pod-template-hash: 594c6d8cc4
        role: controller-manager
    template:
      metadata: {}
      spec:
        containers: null
  status:
    fullyLabeledReplicas: 1
    observedGeneration: 1
    replicas: 1
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: kube-scheduler-585b955fdc
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: kube-scheduler
      uid: 8cfceb48-60df-48fa-ac7a-8fc559b24e35
    uid: a87793a4-1d39-4dea-8d67-d0c028313da7
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: kubernetes
        pod-template-hash: 585b955fdc
        role: scheduler
    template:
      metadata: {}
      spec:
        containers: null
  status:
    fullyLabeledReplicas: 1
    observedGeneration: 1
    replicas: 1
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    creationTimestamp: "2026-12-29T15:40:12Z"
    generation: 1
    name: kube-state-metrics-75cfbb66b6
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: kube-state-metrics
      uid: 6c7afe25-5eda-4731-a399-1d0626cd8b45
    uid: a2db68ac-8b96-4831-8ddf-8ffef1b73e15
  spec:
    replicas: 1
    selector:
      matchLabels:
        component: kube-state-metrics
        gardener.cloud/role: monitoring
        pod-template-hash: 75cfbb66b6
        type: shoot
    template:
      metadata: {}
      spec:
        containers: null
  status:
    fullyLabeledReplicas: 1
    observedGeneration: 1
    replicas: 1
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: machine-controller-manager-6745468566
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: machine-controller-manager
      uid: 7d8d2da9-bd4a-491d-84c7-8ec600b79067
    uid: e325222d-2fb9-4251-b35b-2b8180a8e43d
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: kubernetes
        pod-template-hash: "6745468566"
        role: machine-controller-manager
    template:
      metadata: {}
      spec:
        containers: null
  status:
    fullyLabeledReplicas: 1
    observedGeneration: 1
    replicas: 1
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    creationTimestamp: "2026-12-29T15:40:12Z"
    generation: 1
    name: vpa-admission-controller-697d7b76f6
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: vpa-admission-controller
      uid: f0b02c4a-2696-4114-be31-ef76121206cf
    uid: 0cc34918-4a54-40f2-8bb0-c3f221f0f56b
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: vpa-admission-controller
        pod-template-hash: 697d7b76f6
    template:
      metadata: {}
      spec:
        containers: null
  status:
    fullyLabeledReplicas: 1
    observedGeneration: 1
    replicas: 1
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: vpa-recommender-7c7b64fdc9
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: vpa-recommender
      uid: e6b07158-6772-4b2b-a5c9-502a5019e0be
    uid: ce4eb60d-dab7-4c74-b344-719f2f18da34
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: vpa-recommender
        pod-template-hash: 7c7b64fdc9
    template:
      metadata: {}
      spec:
        containers: null
  status:
    fullyLabeledReplicas: 1
    observedGeneration: 1
    replicas: 1
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    creationTimestamp: "2026-12-29T15:40:12Z"
    generation: 1
    name: vpa-updater-7c98b596c5
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: vpa-updater
      uid: a10f3b05-ad6f-49eb-b14e-99f53db1fd6a
    uid: 4d693e58-1f44-451b-b17c-d2365c012704
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: vpa-updater
        pod-template-hash: 7c98b596c5
    template:
      metadata: {}
      spec:
        containers: null
  status:
    fullyLabeledReplicas: 1
    observedGeneration: 1
    replicas: 1
- apiVersion: care.extensions.gardener.cloud/v1alpha1
  kind: ShootHealth
  metadata:
    creationTimestamp: "2026-12-29T15:40:21Z"
    generation: 1
    name: shoot
    namespace: shoot--demo--web
    resourceVersion: "1085"
    uid: cc9f6620-3b59-4c58-a7bd-ded70016dcd5
  status:
    causes:
    - explains:
      - condition: APIServerAvailable
        reason: HealthzRequestFailed
      - condition: ControlPlaneHealthy
        kind: Etcd
        name: etcd-main
        reason: EtcdUnhealthy
      - condition: ControlPlaneHealthy
        kind: Deployment
        name: cluster-autoscaler
        reason: DeploymentUnhealthy
      - condition: ControlPlaneHealthy
        kind: Deployment
        name: gardener-resource-manager
        reason: DeploymentUnhealthy
      - condition: ControlPlaneHealthy
        kind: Deployment
        name: kube-apiserver
        reason: DeploymentUnhealthy
      - condition: ControlPlaneHealthy
        kind: Deployment
        name: kube-controller-manager
        reason: DeploymentUnhealthy
      - condition: ControlPlaneHealthy
        kind: Deployment
        name: kube-scheduler
        reason: DeploymentUnhealthy
      - condition: ControlPlaneHealthy
        kind: Deployment
        name: machine-controller-manager
        reason: DeploymentUnhealthy
      - condition: ControlPlaneHealthy
        kind: Deployment
        name: vpa-admission-controller
        reason: DeploymentUnhealthy
      - condition: ControlPlaneHealthy
        kind: Deployment
        name: vpa-recommender
        reason: DeploymentUnhealthy
      - condition: ControlPlaneHealthy
        kind: Deployment
        name: vpa-updater
        reason: DeploymentUnhealthy
      - condition: ObservabilityComponentsHealthy
        kind: Deployment
        name: kube-state-metrics
        reason: DeploymentUnhealthy
      - condition: ObservabilityComponentsHealthy
        kind: Deployment
        name: event-logger
        reason: DeploymentUnhealthy
      - condition: EveryNodeReady
        kind: Worker
        name: web
        reason: WorkerUnhealthyReport
      kind: Etcd
      message: Container "etcd" was killed for passing its memory limit of 2Gi.
      name: etcd-main
      next: kubectl -n shoot--demo--web logs etcd-main-0 -c etcd --previous --tail=50
      reason: OutOfMemory
      since: "2026-12-29T15:40:22Z"
      summary: 'Etcd "etcd-main": Container "etcd" was killed for passing its memory
        limit of 2Gi.'
    conditions:
    - lastTransitionTime: "2026-12-29T15:40:22Z"
      lastUpdateTime: "2026-12-29T15:40:22Z"
      message: '[OutOfMemory] Etcd "etcd-main": Container "etcd" was killed for passing
        its memory limit of 2Gi. | The API server''s /healthz failed: connection refused.'
      reason: HealthzRequestFailed
      status: "False"
      type: APIServerAvailable
    - lastTransitionTime: "2026-12-29T15:40:22Z"
      lastUpdateTime: "2026-12-29T15:40:23Z"
      message: '[OutOfMemory] Etcd "etcd-main": Container "etcd" was killed for passing
        its memory limit of 2Gi. | Etcd "etcd-main" is unhealthy: it is not ready.
        | Deployment "cluster-autoscaler" is unhealthy: Available=False: no replica
        is ready. (and 8 more)'
      reason: EtcdUnhealthy
      status: "False"
      type: ControlPlaneHealthy
    - lastTransitionTime: "2026-12-29T15:40:23Z"
      lastUpdateTime: "2026-12-29T15:40:23Z"
      message: '[OutOfMemory] Etcd "etcd-main": Container "etcd" was killed for passing
        its memory limit of 2Gi. | Deployment "kube-state-metrics" is unhealthy: Available=False:
        no replica is ready. | Deployment "event-logger" is unhealthy: Available=False:
        no replica is ready.'
      reason: DeploymentUnhealthy
      status: "False"
      type: ObservabilityComponentsHealthy
    - lastTransitionTime: "2026-12-29T15:40:21Z"
      lastUpdateTime: "2026-12-29T15:40:21Z"
      message: The system components are healthy.
      reason: SystemComponentsRunning
      status: "True"
      type: SystemComponentsHealthy
    - lastTransitionTime: "2026-12-29T15:40:23Z"
      lastUpdateTime: "2026-12-29T15:40:23Z"
      message: '[OutOfMemory] Etcd "etcd-main": Container "etcd" was killed for passing
        its memory limit of 2Gi. | Worker "web" reports a failure: failed to execute
        1 health check: unable to check nodes. Failed to list shoot nodes: failed
        to get server groups: Get "https://127.0.0.1:28889/api": dial tcp 127.0.0.1:28889:
        connect: connection refused.'
      reason: WorkerUnhealthyReport
      status: "False"
      type: EveryNodeReady
    - lastTransitionTime: "2026-12-29T15:40:21Z"
      lastUpdateTime: "2026-12-29T15:40:21Z"
      message: No node needs a repair.
      reason: NoRepairNeeded
      status: "True"
      type: NodeRemediationHealthy
    findings:
    - condition: APIServerAvailable
      message: 'The API server''s /healthz failed: connection refused.'
      reason: HealthzRequestFailed
      status: "False"
    - condition: ControlPlaneHealthy
      kind: Etcd
      message: 'Etcd "etcd-main" is unhealthy: it is not ready.'
      name: etcd-main
      reason: EtcdUnhealthy
      status: "False"
    - condition: ControlPlaneHealthy
      kind: Deployment
      message: 'Deployment "cluster-autoscaler" is unhealthy: Available=False: no
        replica is ready.'
      name: cluster-autoscaler
      reason: DeploymentUnhealthy
      status: "False"
    - condition: ControlPlaneHealthy
      kind: Deployment
      message: 'Deployment "gardener-resource-manager" is unhealthy: Available=False:
        no replica is ready.'
      name: gardener-resource-manager
      reason: DeploymentUnhealthy
      status: "False"
    - condition: ControlPlaneHealthy
      kind: Deployment
      message: 'Deployment "kube-apiserver" is unhealthy: Available=False: no replica
        is ready.'
      name: kube-apiserver
      reason: DeploymentUnhealthy
      status: "False"
    - condition: ControlPlaneHealthy
      kind: Deployment
      message: 'Deployment "kube-controller-manager" is unhealthy: Available=False:
        no replica is ready.'
      name: kube-controller-manager
      reason: DeploymentUnhealthy
      status: "False"
    - condition: ControlPlaneHealthy
      kind: Deployment
      message: 'Deployment "kube-scheduler" is unhealthy: Available=False: no replica
        is ready.'
      name: kube-scheduler
      reason: DeploymentUnhealthy
      status: "False"
    - condition: ControlPlaneHealthy
      kind: Deployment
      message: 'Deployment "machine-controller-manager" is unhealthy: Available=False:
        no replica is ready.'
      name: machine-controller-manager
      reason: DeploymentUnhealthy
      status: "False"
    - condition: ControlPlaneHealthy
      kind: Deployment
      message: 'Deployment "vpa-admission-controller" is unhealthy: Available=False:
        no replica is ready.'
      name: vpa-admission-controller
      reason: DeploymentUnhealthy
      status: "False"
    - condition: ControlPlaneHealthy
      kind: Deployment
      message: 'Deployment "vpa-recommender" is unhealthy: Available=False: no replica
        is ready.'
      name: vpa-recommender
      reason: DeploymentUnhealthy
      status: "False"
    - condition: ControlPlaneHealthy
      kind: Deployment
      message: 'Deployment "vpa-updater" is unhealthy: Available=False: no replica
        is ready.'
      name: vpa-updater
      reason: DeploymentUnhealthy
      status: "False"
    - condition: ObservabilityComponentsHealthy
      kind: Deployment
      message: 'Deployment "kube-state-metrics" is unhealthy: Available=False: no
        replica is ready.'
      name: kube-state-metrics
      reason: DeploymentUnhealthy
      status: "False"
    - condition: ObservabilityComponentsHealthy
      kind: Deployment
      message: 'Deployment "event-logger" is unhealthy: Available=False: no replica
        is ready.'
      name: event-logger
      reason: DeploymentUnhealthy
      status: "False"
    - condition: EveryNodeReady
      kind: Worker
      message: 'Worker "web" reports a failure: failed to execute 1 health check:
        unable to check nodes. Failed to list shoot nodes: failed to get server groups:
        Get "https://127.0.0.1:28889/api": dial tcp 127.0.0.1:28889: connect: connection
        refused.'
      name: web
      reason: WorkerUnhealthyReport
      status: "False"
    remediation:
      healthyNodes: 2
      message: 'Nothing is repaired until the shoot can be read again: connection
        refused.'
      observedNodes: 2
      outage:
        reason: ShootUnreachable
      phase: Enabled
      reason: ShootUnreachable
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: etcd-events
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: druid.gardener.cloud/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Etcd
      name: etcd-events
      uid: d75ff436-c758-4bee-8e19-9fee50e2301b
    resourceVersion: "644"
    uid: 3c537ff5-4704-4b1a-85c2-5a737441c85d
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
    collisionCount: 0
    currentReplicas: 1
    currentRevision: etcd-events-7dbbd44589
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updateRevision: etcd-events-7dbbd44589
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: etcd-main
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: druid.gardener.cloud/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Etcd
      name: etcd-main
      uid: d102bd93-dc5a-427e-b7ff-68778c4965d3
    uid: 9ae48d06-b599-439b-86f9-b9d450e61862
  spec:
    replicas: 1
    selector:
      matchLabels:
        app.kubernetes.io/managed-by: etcd-druid
        app.kubernetes.io/part-of: etcd-main
    serviceName: ""
    template:
      metadata: {}
      spec:
        containers: null
    updateStrategy: {}
  status:
    availableReplicas: 0
    collisionCount: 0
    currentReplicas: 1
    currentRevision: etcd-main-6c6b57cfd5
    observedGeneration: 1
    replicas: 1
    updateRevision: etcd-main-6c6b57cfd5
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    labels:
      role: monitoring
    name: prometheus-shoot
    namespace: shoot--demo--web
    resourceVersion: "607"
    uid: 5e19e9d8-0584-4247-a71f-d6fa29a9ce12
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
    collisionCount: 0
    currentReplicas: 1
    currentRevision: prometheus-shoot-f4dc88587
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updateRevision: prometheus-shoot-f4dc88587
    updatedReplicas: 1
- apiVersion: extensions.gardener.cloud/v1alpha1
  kind: Worker
  metadata:
    creationTimestamp: "2026-12-29T15:40:11Z"
    generation: 1
    name: web
    namespace: shoot--demo--web
    resourceVersion: "1047"
    uid: fbb69009-e71d-4b0b-ab4b-063015e07f23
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
    region: ""
    secretRef: {}
    type: aws
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T15:40:22Z"
      lastUpdateTime: "2026-12-29T15:40:22Z"
      message: 'failed to execute 1 health check: unable to check nodes. Failed to
        list shoot nodes: failed to get server groups: Get "https://127.0.0.1:28889/api":
        dial tcp 127.0.0.1:28889: connect: connection refused.'
      reason: ConditionCheckError
      status: Unknown
      type: EveryNodeReady
kind: List

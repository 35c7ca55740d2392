apiVersion: v1
items:
- apiVersion: care.extensions.gardener.cloud/v1alpha1
  findingsOnly: true
  kind: DumpReceipt
  takenAt: "2027-01-04T14:25:39.448282Z"
- apiVersion: extensions.gardener.cloud/v1alpha1
  kind: Cluster
  metadata:
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    name: shoot--demo--web
    resourceVersion: "468"
  spec:
    cloudProfile: null
    seed:
      apiVersion: core.gardener.cloud/v1beta1
      kind: Seed
      metadata:
        creationTimestamp: "2027-01-04T14:25:02Z"
        generation: 1
        name: aws-eu1
        resourceVersion: "460"
        uid: b4f1c5b3-ea35-4d43-a0f6-8c05e36dc9bc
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
        creationTimestamp: "2027-01-04T14:25:02Z"
        generation: 1
        labels:
          extensions.extensions.gardener.cloud/shoot-care: "true"
          name.seed.gardener.cloud/aws-eu1: "true"
          networking.extensions.gardener.cloud/calico: "true"
          operatingsystemconfig.extensions.gardener.cloud/gardenlinux: "true"
          provider.extensions.gardener.cloud/aws: "true"
        name: web
        namespace: garden-demo
        resourceVersion: "467"
        uid: 6e25b8db-f8fa-4833-b6cd-f50e07d8644e
      spec:
        credentialsBindingName: aws
        extensions:
        - type: shoot-care
        kubernetes:
          version: 1.36.0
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
            begin: 020000+0000
            end: 030000+0000
        provider:
          type: aws
          workers:
          - machine:
              architecture: amd64
              image:
                name: gardenlinux
                version: 1877.4.0
              type: m5.large
            maximum: 2
            minimum: 1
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
          lastUpdateTime: "2027-01-04T05:25:02Z"
          progress: 100
          state: Succeeded
          type: Reconcile
        observedGeneration: 1
        seedName: aws-eu1
        technicalID: shoot--demo--web
        uid: 6935bb22-80de-4b48-aa05-6b3d41f4452b
- apiVersion: extensions.gardener.cloud/v1alpha1
  kind: ControlPlane
  metadata:
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    name: web
    namespace: shoot--demo--web
    resourceVersion: "510"
    uid: baf3e8a4-6aef-4ff5-ab9f-33cc81948d52
  spec:
    region: ""
    secretRef: {}
    type: aws
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:04Z"
      message: HealthCheckSuccessful
      reason: HealthCheckSuccessful
      status: "True"
      type: ControlPlaneHealthy
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: cluster-autoscaler
    namespace: shoot--demo--web
    resourceVersion: "732"
    uid: 7cf16961-d05e-4271-b83b-b31926dbb5b2
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: kubernetes
        role: cluster-autoscaler
    strategy: {}
    template:
      metadata: {}
      spec:
        containers:
        - image: registry.example/cluster-autoscaler:v1
          name: cluster-autoscaler
          resources: {}
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:07Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: ReplicaSet "cluster-autoscaler-6d9c97bdfd" has successfully progressed.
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
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    labels:
      gardener.cloud/role: logging
    name: event-logger
    namespace: shoot--demo--web
    resourceVersion: "734"
    uid: 46e390fa-4763-4709-9663-8e8871d924eb
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: event-logger
        gardener.cloud/role: logging
        role: logging
    strategy: {}
    template:
      metadata: {}
      spec:
        containers:
        - image: registry.example/event-logger:v1
          name: event-logger
          resources: {}
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:07Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: ReplicaSet "event-logger-65dbf475f6" has successfully progressed.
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
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: gardener-resource-manager
    namespace: shoot--demo--web
    resourceVersion: "730"
    uid: 16e559b5-1cf8-4e99-b4bc-4e8264d0f037
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: gardener-resource-manager
    strategy: {}
    template:
      metadata: {}
      spec:
        containers:
        - image: registry.example/gardener-resource-manager:v1
          name: gardener-resource-manager
          resources: {}
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:07Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: ReplicaSet "gardener-resource-manager-646679956b" has successfully
        progressed.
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
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: kube-apiserver
    namespace: shoot--demo--web
    resourceVersion: "728"
    uid: a467b07f-0694-4ed8-97f1-c4ad52fd3ca4
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: kubernetes
        gardener.cloud/role: controlplane
        role: apiserver
    strategy: {}
    template:
      metadata: {}
      spec:
        containers:
        - image: registry.example/kube-apiserver:v1.36.0
          name: kube-apiserver
          resources: {}
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:07Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: ReplicaSet "kube-apiserver-5586998b9c" has successfully progressed.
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
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: kube-controller-manager
    namespace: shoot--demo--web
    resourceVersion: "729"
    uid: 31f32c0c-5a68-4d34-966c-44ff1a89c50c
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: kubernetes
        role: controller-manager
    strategy: {}
    template:
      metadata: {}
      spec:
        containers:
        - image: registry.example/kube-controller-manager:v1
          name: kube-controller-manager
          resources: {}
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:07Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: ReplicaSet "kube-controller-manager-594c6d8cc4" has successfully progressed.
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
    annotations:
      deployment.kubernetes.io/revision: "3"
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 3
    labels:
      gardener.cloud/role: controlplane
    name: kube-scheduler
    namespace: shoot--demo--web
    resourceVersion: "831"
    uid: 513df58f-ae13-4e0c-8c14-e936064fc091
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: kubernetes
        role: scheduler
    strategy: {}
    template:
      metadata: {}
      spec:
        containers:
        - image: registry.example/kube-scheduler:v1
          name: kube-scheduler
          resources: {}
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:07Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:12Z"
      message: ReplicaSet "kube-scheduler-c4cd4954d" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 3
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    labels:
      gardener.cloud/role: monitoring
    name: kube-state-metrics
    namespace: shoot--demo--web
    resourceVersion: "742"
    uid: c2182fec-22da-4061-99d8-54048aca24ab
  spec:
    replicas: 1
    selector:
      matchLabels:
        component: kube-state-metrics
        gardener.cloud/role: monitoring
        type: shoot
    strategy: {}
    template:
      metadata: {}
      spec:
        containers:
        - image: registry.example/kube-state-metrics:v1
          name: kube-state-metrics
          resources: {}
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:07Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: ReplicaSet "kube-state-metrics-75cfbb66b6" has successfully progressed.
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
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: machine-controller-manager
    namespace: shoot--demo--web
    resourceVersion: "738"
    uid: 9828d5d5-78db-4845-b25e-9c4e1659e3e9
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: kubernetes
        role: machine-controller-manager
    strategy: {}
    template:
      metadata: {}
      spec:
        containers:
        - image: registry.example/machine-controller-manager:v1
          name: machine-controller-manager
          resources: {}
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:07Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: ReplicaSet "machine-controller-manager-6745468566" has successfully
        progressed.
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
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: vpa-admission-controller
    namespace: shoot--demo--web
    resourceVersion: "740"
    uid: f6ca70f9-84ba-4ffd-be61-b073cfa4815b
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: vpa-admission-controller
    strategy: {}
    template:
      metadata: {}
      spec:
        containers:
        - image: registry.example/vpa-admission-controller:v1
          name: vpa-admission-controller
          resources: {}
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:07Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: ReplicaSet "vpa-admission-controller-697d7b76f6" has successfully progressed.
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
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: vpa-recommender
    namespace: shoot--demo--web
    resourceVersion: "745"
    uid: 3fa7f8f5-56e8-4f7e-b71c-27444bc14266
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: vpa-recommender
    strategy: {}
    template:
      metadata: {}
      spec:
        containers:
        - image: registry.example/vpa-recommender:v1
          name: vpa-recommender
          resources: {}
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:07Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: ReplicaSet "vpa-recommender-7c7b64fdc9" has successfully progressed.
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
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: vpa-updater
    namespace: shoot--demo--web
    resourceVersion: "744"
    uid: caceb605-3921-4b88-87d0-276e666b837c
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: vpa-updater
    strategy: {}
    template:
      metadata: {}
      spec:
        containers:
        - image: registry.example/vpa-updater:v1
          name: vpa-updater
          resources: {}
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:07Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: ReplicaSet "vpa-updater-7c98b596c5" has successfully progressed.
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
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    labels:
      gardener.cloud/role: controlplane
    name: etcd-events
    namespace: shoot--demo--web
    resourceVersion: "681"
    uid: 3604f85d-b5e0-436a-82c1-8c8febd1608e
  spec:
    backup: {}
    etcd: {}
    labels: null
    replicas: 1
    schedulingConstraints: {}
    selector: null
    sharedConfig: {}
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:06Z"
      lastUpdateTime: null
      message: Quorate
      reason: Quorate
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-04T14:25:06Z"
      lastUpdateTime: null
      message: AllMembersReady
      reason: AllMembersReady
      status: "True"
      type: AllMembersReady
    - lastTransitionTime: "2027-01-04T14:25:06Z"
      lastUpdateTime: null
      message: AllMembersUpdated
      reason: AllMembersUpdated
      status: "True"
      type: AllMembersUpdated
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: null
      message: NoWarningsFoundForDataVolumes
      reason: NoWarningsFoundForDataVolumes
      status: "True"
      type: DataVolumesReady
    - lastTransitionTime: "2027-01-04T14:25:06Z"
      lastUpdateTime: null
      message: NoClusterIDMismatchDetected
      reason: NoClusterIDMismatchDetected
      status: "False"
      type: ClusterIDMismatch
    members:
    - lastTransitionTime: null
      name: etcd-events-0
      reason: LeaseSucceeded
      status: Ready
    ready: true
    readyReplicas: 1
- apiVersion: druid.gardener.cloud/v1alpha1
  kind: Etcd
  metadata:
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 2
    labels:
      gardener.cloud/role: controlplane
    name: etcd-main
    namespace: shoot--demo--web
    resourceVersion: "684"
    uid: 62b2e92e-bab4-4751-9aa4-346acc18e94a
  spec:
    backup: {}
    etcd:
      quota: 64Mi
    labels: null
    replicas: 1
    schedulingConstraints: {}
    selector: null
    sharedConfig: {}
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: null
      message: The last snapshot is recent.
      reason: BackupSucceeded
      status: "True"
      type: BackupReady
    - lastTransitionTime: "2027-01-04T14:25:06Z"
      lastUpdateTime: null
      message: Quorate
      reason: Quorate
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-04T14:25:06Z"
      lastUpdateTime: null
      message: AllMembersReady
      reason: AllMembersReady
      status: "True"
      type: AllMembersReady
    - lastTransitionTime: "2027-01-04T14:25:06Z"
      lastUpdateTime: null
      message: AllMembersUpdated
      reason: AllMembersUpdated
      status: "True"
      type: AllMembersUpdated
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: null
      message: NoWarningsFoundForDataVolumes
      reason: NoWarningsFoundForDataVolumes
      status: "True"
      type: DataVolumesReady
    - lastTransitionTime: "2027-01-04T14:25:06Z"
      lastUpdateTime: null
      message: NoClusterIDMismatchDetected
      reason: NoClusterIDMismatchDetected
      status: "False"
      type: ClusterIDMismatch
    members:
    - lastTransitionTime: null
      name: etcd-main-0
      reason: LeaseSucceeded
      status: Ready
    ready: true
    readyReplicas: 1
- apiVersion: extensions.gardener.cloud/v1alpha1
  kind: Extension
  metadata:
    creationTimestamp: "2027-01-04T14:25:05Z"
    finalizers:
    - extensions.gardener.cloud/shoot-care
    generation: 1
    name: shoot-care
    namespace: shoot--demo--web
    resourceVersion: "752"
    uid: ee4c6474-3c72-41f8-b355-db8d3bc3eb32
  spec:
    type: shoot-care
  status:
    lastOperation:
      description: Successfully reconciled Extension
      lastUpdateTime: "2027-01-04T14:25:07Z"
      progress: 100
      state: Succeeded
      type: Create
    observedGeneration: 1
- apiVersion: extensions.gardener.cloud/v1alpha1
  kind: Infrastructure
  metadata:
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    name: web
    namespace: shoot--demo--web
    resourceVersion: "508"
    uid: 9fa70d4a-c7b1-4061-b353-57488cd575b0
  spec:
    region: ""
    secretRef: {}
    type: aws
  status: {}
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    creationTimestamp: "2027-01-04T14:25:01Z"
    name: gardener-extension-heartbeat
    namespace: extension-provider-aws-x7k2p
    resourceVersion: "915"
    uid: 2cb8e541-188e-4b81-9bf9-3032f95d829f
  spec:
    holderIdentity: gardener-extension-heartbeat
    leaseDurationSeconds: 30
    renewTime: "2027-01-04T14:25:31.932403Z"
- apiVersion: machine.sapcloud.io/v1alpha1
  kind: Machine
  metadata:
    creationTimestamp: "2027-01-04T14:25:05Z"
    generation: 1
    labels:
      node: general-1
    name: machine-general-1
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: machine.sapcloud.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: MachineSet
      name: shoot--demo--web-general-z1-5d9f8
      uid: 4dcdbf90-d2e4-4a56-a294-83b7a58c9810
    resourceVersion: "518"
    uid: 837287f9-1635-4774-aa6d-78e13cea02fb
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
      lastUpdateTime: "2027-01-04T14:25:05Z"
      phase: Running
    lastOperation:
      lastUpdateTime: null
- apiVersion: machine.sapcloud.io/v1alpha1
  kind: MachineDeployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-04T14:25:05Z"
    generation: 1
    name: shoot--demo--web-general-z1
    namespace: shoot--demo--web
    resourceVersion: "514"
    uid: 5870daf1-3999-4785-8242-5fdc672a23e5
  spec:
    replicas: 1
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
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:05Z"
      lastUpdateTime: "2027-01-04T14:25:05Z"
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: machine.sapcloud.io/v1alpha1
  kind: MachineSet
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2027-01-04T14:25:05Z"
    generation: 1
    name: shoot--demo--web-general-z1-5d9f8
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: machine.sapcloud.io/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: MachineDeployment
      name: shoot--demo--web-general-z1
      uid: 5870daf1-3999-4785-8242-5fdc672a23e5
    resourceVersion: "516"
    uid: 4dcdbf90-d2e4-4a56-a294-83b7a58c9810
  spec:
    machineClass: {}
    replicas: 1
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
    replicas: 1
- apiVersion: resources.gardener.cloud/v1alpha1
  kind: ManagedResource
  metadata:
    annotations:
      care.extensions.gardener.cloud/access: c97aaefe37355096.741dd4658f5cf607
    creationTimestamp: "2027-01-04T14:25:06Z"
    generation: 1
    name: extension-shoot-care
    namespace: shoot--demo--web
    resourceVersion: "743"
    uid: 8da70836-4dda-481c-afbe-70665be44d70
  spec:
    secretRefs: null
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:07Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: All resources are healthy.
      reason: ResourcesHealthy
      status: "True"
      type: ResourcesHealthy
    - lastTransitionTime: "2027-01-04T14:25:07Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: All resources have been fully rolled out.
      reason: ResourcesRolledOut
      status: "False"
      type: ResourcesProgressing
    - lastTransitionTime: "2027-01-04T14:25:07Z"
      lastUpdateTime: "2027-01-04T14:25:07Z"
      message: All resources are applied.
      reason: ApplySucceeded
      status: "True"
      type: ResourcesApplied
    observedGeneration: 1
- apiVersion: resources.gardener.cloud/v1alpha1
  kind: ManagedResource
  metadata:
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    name: kube-scheduler
    namespace: shoot--demo--web
    resourceVersion: "505"
    uid: 0de5725b-5961-467b-aa5c-0b8bacb4d499
  spec:
    class: seed
    secretRefs: null
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:04Z"
      message: ApplySucceeded
      reason: ApplySucceeded
      status: "True"
      type: ResourcesApplied
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:04Z"
      message: ResourcesHealthy
      reason: ResourcesHealthy
      status: "True"
      type: ResourcesHealthy
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:04Z"
      message: ResourcesRolledOut
      reason: ResourcesRolledOut
      status: "False"
      type: ResourcesProgressing
    observedGeneration: 1
- apiVersion: resources.gardener.cloud/v1alpha1
  kind: ManagedResource
  metadata:
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    labels:
      care.gardener.cloud/condition-type: ObservabilityComponentsHealthy
    name: plutono
    namespace: shoot--demo--web
    resourceVersion: "481"
    uid: dd7ee432-ac39-4239-a22e-f157c89c9749
  spec:
    class: seed
    secretRefs: null
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:04Z"
      message: ApplySucceeded
      reason: ApplySucceeded
      status: "True"
      type: ResourcesApplied
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:04Z"
      message: ResourcesHealthy
      reason: ResourcesHealthy
      status: "True"
      type: ResourcesHealthy
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:04Z"
      message: ResourcesRolledOut
      reason: ResourcesRolledOut
      status: "False"
      type: ResourcesProgressing
    observedGeneration: 1
- apiVersion: resources.gardener.cloud/v1alpha1
  kind: ManagedResource
  metadata:
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    name: shoot-core-coredns
    namespace: shoot--demo--web
    resourceVersion: "503"
    uid: e2ce946d-f25e-4ba1-8507-2024c7cd4274
  spec:
    secretRefs: null
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:04Z"
      message: ApplySucceeded
      reason: ApplySucceeded
      status: "True"
      type: ResourcesApplied
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:04Z"
      message: ResourcesHealthy
      reason: ResourcesHealthy
      status: "True"
      type: ResourcesHealthy
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:04Z"
      message: ResourcesRolledOut
      reason: ResourcesRolledOut
      status: "False"
      type: ResourcesProgressing
    observedGeneration: 1
- apiVersion: resources.gardener.cloud/v1alpha1
  kind: ManagedResource
  metadata:
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    name: shoot-core-kube-proxy
    namespace: shoot--demo--web
    resourceVersion: "504"
    uid: acdfded5-4528-4d5d-bc59-94055729da95
  spec:
    secretRefs: null
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:04Z"
      message: ApplySucceeded
      reason: ApplySucceeded
      status: "True"
      type: ResourcesApplied
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:04Z"
      message: ResourcesHealthy
      reason: ResourcesHealthy
      status: "True"
      type: ResourcesHealthy
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:04Z"
      message: ResourcesRolledOut
      reason: ResourcesRolledOut
      status: "False"
      type: ResourcesProgressing
    observedGeneration: 1
- apiVersion: care.extensions.gardener.cloud/v1alpha1
  kind: ShootHealth
  metadata:
    creationTimestamp: "2027-01-04T14:25:08Z"
    generation: 1
    name: shoot
    namespace: shoot--demo--web
    resourceVersion: "945"
    uid: beef7ef1-3b9b-41fb-a290-fd0399229f11
  spec: {}
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:08Z"
      lastUpdateTime: "2027-01-04T14:25:08Z"
      message: The API server answers /healthz.
      reason: HealthzRequestSucceeded
      status: "True"
      type: APIServerAvailable
    - lastTransitionTime: "2027-01-04T14:25:12Z"
      lastUpdateTime: "2027-01-04T14:25:12Z"
      message: The control plane is healthy.
      reason: ControlPlaneRunning
      status: "True"
      type: ControlPlaneHealthy
    - lastTransitionTime: "2027-01-04T14:25:08Z"
      lastUpdateTime: "2027-01-04T14:25:08Z"
      message: Monitoring and logging are healthy.
      reason: ObservabilityComponentsRunning
      status: "True"
      type: ObservabilityComponentsHealthy
    - lastTransitionTime: "2027-01-04T14:25:08Z"
      lastUpdateTime: "2027-01-04T14:25:08Z"
      message: The system components are healthy.
      reason: SystemComponentsRunning
      status: "True"
      type: SystemComponentsHealthy
    - lastTransitionTime: "2027-01-04T14:25:08Z"
      lastUpdateTime: "2027-01-04T14:25:08Z"
      message: Every node is ready.
      reason: EveryNodeReady
      status: "True"
      type: EveryNodeReady
    - lastTransitionTime: "2027-01-04T14:25:08Z"
      lastUpdateTime: "2027-01-04T14:25:08Z"
      message: No node needs a repair.
      reason: NoRepairNeeded
      status: "True"
      type: NodeRemediationHealthy
    remediation:
      healthyNodes: 1
      observedNodes: 1
      phase: Enabled
    risks:
    - kind: Etcd
      message: Its database takes 83% of its quota of 64Mi. When it is full, the cluster
        refuses every write.
      name: etcd-main
      next: kubectl get --raw /metrics | grep -E '^apiserver_(storage|resource)_(objects|size)'
      nextIn: Shoot
      reason: EtcdNearlyFull
      since: "2027-01-04T14:25:39Z"
    - kind: Resource
      message: Clients ask for it as networking.k8s.io/v1beta1, which Kubernetes 1.37
        removes. They fail after that update.
      name: ipaddresses
      next: kubectl get --raw /metrics | grep ^apiserver_requested_deprecated_apis
      nextIn: Shoot
      reason: RemovedAPIInUse
      since: "2027-01-04T14:25:39Z"
      summary: 'Resource "ipaddresses": Clients ask for it as networking.k8s.io/v1beta1,
        which Kubernetes 1.37 removes. They fail after that update.'
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-04T14:25:05Z"
    generation: 1
    name: etcd-events
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: druid.gardener.cloud/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Etcd
      name: etcd-events
      uid: 3604f85d-b5e0-436a-82c1-8c8febd1608e
    resourceVersion: "640"
    uid: 7e56bc3e-d7fa-4155-9ad7-c047e4176c42
  spec:
    replicas: 1
    selector: null
    serviceName: ""
    template:
      metadata: {}
      spec:
        containers:
        - image: registry.example/etcd:v1
          name: etcd
          resources: {}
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
    creationTimestamp: "2027-01-04T14:25:05Z"
    generation: 1
    name: etcd-main
    namespace: shoot--demo--web
    ownerReferences:
    - apiVersion: druid.gardener.cloud/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: Etcd
      name: etcd-main
      uid: 62b2e92e-bab4-4751-9aa4-346acc18e94a
    resourceVersion: "661"
    uid: 5cbd00c0-dd2f-4622-8087-2d1d7410c7a2
  spec:
    replicas: 1
    selector: null
    serviceName: ""
    template:
      metadata: {}
      spec:
        containers:
        - image: registry.example/etcd:v1
          name: etcd
          resources: {}
    updateStrategy: {}
  status:
    availableReplicas: 1
    collisionCount: 0
    currentReplicas: 1
    currentRevision: etcd-main-6c6b57cfd5
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updateRevision: etcd-main-6c6b57cfd5
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    labels:
      role: monitoring
    name: prometheus-shoot
    namespace: shoot--demo--web
    resourceVersion: "654"
    uid: 765be3c3-079d-48ed-bfd4-2f469017e09f
  spec:
    replicas: 1
    selector: null
    serviceName: ""
    template:
      metadata: {}
      spec:
        containers:
        - image: registry.example/prometheus-shoot:v1
          name: prometheus-shoot
          resources: {}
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
    creationTimestamp: "2027-01-04T14:25:04Z"
    generation: 1
    name: web
    namespace: shoot--demo--web
    resourceVersion: "501"
    uid: 47140d21-6a5e-452e-b164-a1c637389980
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
    - lastTransitionTime: "2027-01-04T14:25:04Z"
      lastUpdateTime: "2027-01-04T14:25:04Z"
      message: HealthCheckSuccessful
      reason: HealthCheckSuccessful
      status: "True"
      type: EveryNodeReady
kind: List

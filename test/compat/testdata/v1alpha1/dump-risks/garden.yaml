apiVersion: v1
items:
- apiVersion: care.extensions.gardener.cloud/v1alpha1
  kind: DumpReceipt
  takenAt: "2027-01-04T14:25:39.448282Z"
- apiVersion: core.gardener.cloud/v1beta1
  kind: ControllerInstallation
  metadata:
    creationTimestamp: "2027-01-04T14:25:02Z"
    generation: 1
    name: provider-aws-x7k2p
    resourceVersion: "462"
    uid: a958087c-31d3-419c-85c5-d58f1342275f
  spec:
    registrationRef:
      name: provider-aws
    seedRef:
      name: aws-eu1
  status: {}
- apiVersion: core.gardener.cloud/v1beta1
  kind: ControllerInstallation
  metadata:
    creationTimestamp: "2027-01-04T14:25:02Z"
    generation: 1
    name: shoot-care-q4m9z
    resourceVersion: "464"
    uid: 2c37f72c-9acf-4b80-84ea-87167c9f1242
  spec:
    registrationRef:
      name: shoot-care
    seedRef:
      name: aws-eu1
  status: {}
- apiVersion: core.gardener.cloud/v1beta1
  kind: ControllerRegistration
  metadata:
    creationTimestamp: "2027-01-04T14:25:02Z"
    generation: 1
    name: provider-aws
    resourceVersion: "461"
    uid: 095f74ed-215d-411a-9642-f09f3b2126ce
  spec:
    resources:
    - kind: ControlPlane
      primary: true
      type: aws
    - kind: Infrastructure
      primary: true
      type: aws
    - kind: Worker
      primary: true
      type: aws
- apiVersion: core.gardener.cloud/v1beta1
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
- apiVersion: core.gardener.cloud/v1beta1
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
    resourceVersion: "946"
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
    conditions:
    - lastTransitionTime: "2027-01-04T14:25:08Z"
      lastUpdateTime: "2027-01-04T14:25:08Z"
      message: 'Extension extension (shoot--demo--web/shoot-care) reports failing
        health check: DeploymentUnhealthy: Deployment "vpa-recommender" is unhealthy:
        Available=False: no replica is ready. | Deployment "vpa-updater" is unhealthy:
        Available=False: no replica is ready.'
      reason: ExtensionUnhealthyReport
      status: "False"
      type: ControlPlaneHealthy
    - lastTransitionTime: "2027-01-04T14:25:08Z"
      lastUpdateTime: "2027-01-04T14:25:08Z"
      message: 'Extension extension (shoot--demo--web/shoot-care) reports failing
        health check: DeploymentUnhealthy: Deployment "kube-state-metrics" is unhealthy:
        Available=False: no replica is ready.'
      reason: ExtensionUnhealthyReport
      status: "False"
      type: ObservabilityComponentsHealthy
    - lastTransitionTime: "2027-01-04T14:25:08Z"
      lastUpdateTime: "2027-01-04T14:25:08Z"
      message: No node needs a repair.
      reason: NoRepairNeeded
      status: "True"
      type: NodeRemediationHealthy
    constraints:
    - lastTransitionTime: "2027-01-04T14:25:39Z"
      lastUpdateTime: "2027-01-04T14:25:39Z"
      message: '[RemovedAPIInUse] Resource "ipaddresses": Clients ask for it as networking.k8s.io/v1beta1,
        which Kubernetes 1.37 removes. They fail after that update.'
      reason: RemovedAPIInUse
      status: "False"
      type: RisksAcceptable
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
kind: List

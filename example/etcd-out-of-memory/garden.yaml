apiVersion: v1
items:
- apiVersion: care.extensions.gardener.cloud/v1alpha1
  kind: DumpReceipt
  takenAt: "2026-12-29T15:40:23.473447Z"
- apiVersion: core.gardener.cloud/v1beta1
  kind: ControllerInstallation
  metadata:
    creationTimestamp: "2026-12-29T15:40:09Z"
    generation: 1
    name: provider-aws-x7k2p
    resourceVersion: "449"
    uid: 0dc6f274-373d-4db6-af32-8aacd010f89b
  spec:
    registrationRef:
      name: provider-aws
    seedRef:
      name: aws-eu1
  status: {}
- apiVersion: core.gardener.cloud/v1beta1
  kind: ControllerInstallation
  metadata:
    creationTimestamp: "2026-12-29T15:40:09Z"
    generation: 1
    name: shoot-care-q4m9z
    resourceVersion: "452"
    uid: e8c054eb-e4e6-4bf4-a990-6478ecdc0c6a
  spec:
    registrationRef:
      name: shoot-care
    seedRef:
      name: aws-eu1
  status: {}
- apiVersion: core.gardener.cloud/v1beta1
  kind: ControllerRegistration
  metadata:
    creationTimestamp: "2026-12-29T15:40:09Z"
    generation: 1
    name: provider-aws
    resourceVersion: "448"
    uid: 949096ed-063b-4fc5-b2d7-86ce665fcfdb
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
- apiVersion: core.gardener.cloud/v1beta1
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
    resourceVersion: "1087"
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
    conditions:
    - lastTransitionTime: "2026-12-29T15:40:21Z"
      lastUpdateTime: "2026-12-29T15:40:21Z"
      message: No node needs a repair.
      reason: NoRepairNeeded
      status: "True"
      type: NodeRemediationHealthy
    - lastTransitionTime: "2026-12-29T15:40:23Z"
      lastUpdateTime: "2026-12-29T15:40:23Z"
      message: 'Request to API server /healthz endpoint failed. [response_time:0ms]
        (Get "https://127.0.0.1:28889/healthz": dial tcp 127.0.0.1:28889: connect:
        connection refused)'
      reason: HealthzRequestFailed
      status: Progressing
      type: APIServerAvailable
    - lastTransitionTime: "2026-12-29T15:40:22Z"
      lastUpdateTime: "2026-12-29T15:40:23Z"
      message: 'Extension extension (shoot--demo--web/shoot-care) reports failing
        health check: [OutOfMemory] Etcd "etcd-main": Container "etcd" was killed
        for passing its memory limit of 2Gi. | Etcd "etcd-main" is unhealthy: it is
        not ready. | Deployment "gardener-resource-manager" is unhealthy: Available=False:
        no replica is ready. (and 7 more)'
      reason: ExtensionUnhealthyReport
      status: "False"
      type: ControlPlaneHealthy
    - lastTransitionTime: "2026-12-29T15:40:23Z"
      lastUpdateTime: "2026-12-29T15:40:23Z"
      message: 'Extension extension (shoot--demo--web/shoot-care) reports failing
        health check: [OutOfMemory] Etcd "etcd-main": Container "etcd" was killed
        for passing its memory limit of 2Gi. | Deployment "kube-state-metrics" is
        unhealthy: Available=False: no replica is ready. | Deployment "event-logger"
        is unhealthy: Available=False: no replica is ready.'
      reason: ExtensionUnhealthyReport
      status: "False"
      type: ObservabilityComponentsHealthy
    - lastTransitionTime: "2026-12-29T15:40:23Z"
      lastUpdateTime: "2026-12-29T15:40:23Z"
      message: 'Extension extension (shoot--demo--web/shoot-care) reports failing
        health check: [OutOfMemory] Etcd "etcd-main": Container "etcd" was killed
        for passing its memory limit of 2Gi. | Worker "web" reports a failure: failed
        to execute 1 health check: unable to check nodes. Failed to list shoot nodes:
        failed to get server groups: Get "https://127.0.0.1:28889/api": dial tcp 127.0.0.1:28889:
        connect: connection refused.'
      reason: ExtensionUnhealthyReport
      status: "False"
      type: EveryNodeReady
    - lastTransitionTime: "2026-12-29T15:40:23Z"
      lastUpdateTime: "2026-12-29T15:40:23Z"
      message: 'Get "https://127.0.0.1:28889/api/v1/namespaces/kube-system/pods?labelSelector=type%3Dtunnel":
        dial tcp 127.0.0.1:28889: connect: connection refused'
      reason: ConditionCheckError
      status: Unknown
      type: SystemComponentsHealthy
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
kind: List

apiVersion: v1
items:
- apiVersion: care.extensions.gardener.cloud/v1alpha1
  kind: DumpReceipt
  takenAt: "2026-03-02T12:00:00.000000Z"
- apiVersion: core.gardener.cloud/v1beta1
  kind: ControllerInstallation
  metadata:
    generation: 1
    name: provider-aws-x7k2p
  spec:
    registrationRef:
      name: provider-aws
    seedRef:
      name: aws-eu1
  status: {}
- apiVersion: core.gardener.cloud/v1beta1
  kind: ControllerInstallation
  metadata:
    generation: 1
    name: shoot-care-q4m9z
  spec:
    registrationRef:
      name: shoot-care
    seedRef:
      name: aws-eu1
  status: {}
- apiVersion: core.gardener.cloud/v1beta1
  kind: ControllerRegistration
  metadata:
    generation: 1
    name: provider-aws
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
- apiVersion: core.gardener.cloud/v1beta1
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
kind: List

# Only spec.extensions is ours. `extensions: [{type: shoot-care}]` alone gives the defaults.
apiVersion: core.gardener.cloud/v1beta1
kind: Shoot
metadata:
  name: web
  namespace: garden-demo
spec:
  extensions:
  - type: shoot-care
    providerConfig:
      apiVersion: care.extensions.gardener.cloud/v1alpha1
      kind: CareConfig
      remediation:
        policies:
        # Its nodes hold local data, so we restart their services but never replace them. machine-controller-manager
        # still does, after the pool's machineHealthTimeout.
        - name: database
          nodeSelector:
            matchLabels: {worker.gardener.cloud/pool: database}
          steps:
          - {restartServices: {}, timeout: 3m}
      checks:
      - name: ingress
        resources: {apiVersion: apps/v1, kind: Deployment, namespace: ingress}
  cloudProfile: {kind: CloudProfile, name: aws}
  credentialsBindingName: aws
  region: eu-west-1
  kubernetes: {version: 1.33.4}
  networking: {type: calico, nodes: 10.250.0.0/16}
  provider:
    type: aws
    workers:
    - name: general
      minimum: 3
      maximum: 6
      machine: {type: m5.large}
      zones: [eu-west-1a]
    - name: database
      minimum: 3
      maximum: 3
      machine: {type: m5.large}
      machineControllerManager: {machineHealthTimeout: 1h}
      zones: [eu-west-1a]

apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: ShootHistory
metadata:
  name: shoot
  namespace: shoot--demo--web
status:
  conditions:
  - type: ControlPlaneHealthy
    state: Good
    since: '2026-03-02T10:20:00Z'
    days:
    - {date: '2026-03-02', goodSeconds: 14700, ownerSeconds: 900, incidents: 1, recoveries: 1, recoverySeconds: 900}
  incidents:
  - condition: ControlPlaneHealthy
    start: '2026-03-02T10:05:00Z'
    end: '2026-03-02T10:20:00Z'
    recovered: true
    ownersOwn: true
    causes:
    - reason: ConfigurationRejected
      name: kube-apiserver
      message: 'Container "kube-apiserver" does not know one of its flags: unknown flag: --foo.'
      summary: 'Deployment "kube-apiserver": Container "kube-apiserver" does not know one of its flags.'
      since: '2026-03-02T10:05:00Z'
      root: 'unknown flag: --foo'
      changes:
      - at: '2026-03-02T10:01:00Z'
        kind: Image
        name: kube-apiserver
        container: kube-apiserver
        from: 'registry.example/kube-apiserver:v1.33.4'
        to: 'registry.example/kube-apiserver:v1.34.1'
      - {at: '2026-03-02T10:00:00Z', kind: Kubernetes, from: '1.33.4', to: '1.34.1', ownersOwn: true}
  changes:
  - {at: '2026-03-01T18:00:00Z', kind: Hibernation, from: Awake, to: Hibernated, ownersOwn: true}
  - {at: '2026-03-01T20:00:00Z', kind: Migration, from: aws-1, to: aws-2, foundLate: true}
  - {at: '2026-03-02T02:00:00Z', kind: Maintenance}
  - {at: '2026-03-02T02:00:05Z', kind: Gardener, from: v1.154.0, to: v1.155.2}
  - at: '2026-03-02T02:00:05Z'
    kind: MachineImage
    name: gpu
    from: 'gardenlinux 1877.3.0'
    to: 'gardenlinux 1877.4.0'
    by: maintenance
  - {at: '2026-03-02T06:00:00Z', kind: Hibernation, from: Hibernated, to: Awake, ownersOwn: true}
  - {at: '2026-03-02T06:00:00Z', kind: Spec, fields: ['provider.workers[gpu].maximum'], ownersOwn: true}
  - {at: '2026-03-02T10:00:00Z', kind: Kubernetes, from: '1.33.4', to: '1.34.1', ownersOwn: true}
  - at: '2026-03-02T10:01:00Z'
    kind: Image
    name: kube-apiserver
    container: kube-apiserver
    from: 'registry.example/kube-apiserver:v1.33.4'
    to: 'registry.example/kube-apiserver:v1.34.1'
  - {at: '2026-03-02T11:30:00Z', kind: Pause, name: ShootHealth, to: Paused, by: 'operator@example.com'}
  - {at: '2026-03-02T11:40:00Z', kind: RepairRequest, name: gpu-1, to: replaceMachine, by: 'an operator'}
  changesDroppedBefore: '2026-02-01T00:00:00Z'
  baseline:
    since: '2026-01-10T08:00:00Z'
    values:
    - {kind: Gardener, value: v1.155.2}
    - {kind: Migration, value: aws-2}
    - {kind: Hibernation, value: Awake}
    - {kind: Kubernetes, value: '1.34.1'}
    - {kind: Kubernetes, name: gpu, value: '1.34.1'}
    - {kind: MachineImage, name: gpu, value: 'gardenlinux 1877.4.0'}
    - {kind: Image, name: kube-apiserver, container: kube-apiserver, value: 'registry.example/kube-apiserver:v1.34.1'}
    spec:
      provider.infrastructureConfig: '9f2c41d7'
      'provider.workers[gpu]': set
      'provider.workers[gpu].maximum': b03a77ce
    specKeyID: '5d1f08ab'
    maintained: '2026-03-02T02:00:00Z'
    requests:
    - {at: '2026-03-02T11:30:00Z', kind: Pause, name: ShootHealth, to: Paused, by: 'operator@example.com'}
    - {at: '2026-03-02T11:40:00Z', kind: RepairRequest, name: gpu-1, to: replaceMachine, by: 'an operator'}

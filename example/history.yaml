# Two made-up shoots, to try shootcare history and shootcare availability on.
kind: Lease
apiVersion: coordination.k8s.io/v1
metadata:
  name: shoot-care-history
  namespace: extension-shoot-care
  annotations: {care.extensions.gardener.cloud/earlier-runs: '[{"from":"2026-02-01T00:00:00Z","to":"2026-03-02T01:05:00Z"}]'}
spec: {leaseDurationSeconds: 90, acquireTime: '2026-03-02T01:11:00.000000Z', renewTime: '2026-03-02T12:00:00.000000Z'}
---
kind: ShootHistory
apiVersion: care.extensions.gardener.cloud/v1alpha1
metadata: {name: shoot, namespace: shoot--demo--db}
status:
  conditions:
  - type: APIServerAvailable
    state: Good
    since: '2026-02-16T06:00:00Z'
    days:
    - {date: '2026-02-01', goodSeconds: 86400}
    - {date: '2026-02-02', goodSeconds: 86400}
    - {date: '2026-02-03', goodSeconds: 86400}
    - {date: '2026-02-04', goodSeconds: 86400}
    - {date: '2026-02-05', goodSeconds: 86400}
    - {date: '2026-02-06', goodSeconds: 86400}
    - {date: '2026-02-07', goodSeconds: 86400}
    - {date: '2026-02-08', goodSeconds: 86400}
    - {date: '2026-02-09', goodSeconds: 86400}
    - {date: '2026-02-10', goodSeconds: 86400}
    - {date: '2026-02-11', goodSeconds: 86400}
    - {date: '2026-02-12', goodSeconds: 86400}
    - {date: '2026-02-13', goodSeconds: 72000, hibernatedSeconds: 14400}
    - {date: '2026-02-14', hibernatedSeconds: 86400}
    - {date: '2026-02-15', hibernatedSeconds: 86400}
    - {date: '2026-02-16', hibernatedSeconds: 21600}
  - type: ControlPlaneHealthy
    state: Good
    since: '2026-03-02T03:19:40Z'
    days:
    - {date: '2026-02-01', goodSeconds: 86400}
    - {date: '2026-02-02', goodSeconds: 86400}
    - {date: '2026-02-03', goodSeconds: 86400}
    - {date: '2026-02-04', goodSeconds: 86400}
    - {date: '2026-02-05', goodSeconds: 86400}
    - {date: '2026-02-06', goodSeconds: 86400}
    - {date: '2026-02-07', goodSeconds: 86400}
    - {date: '2026-02-08', goodSeconds: 86400}
    - {date: '2026-02-09', goodSeconds: 86400}
    - {date: '2026-02-10', goodSeconds: 86400}
    - {date: '2026-02-11', goodSeconds: 86400}
    - {date: '2026-02-12', goodSeconds: 86400}
    - {date: '2026-02-13', goodSeconds: 72000, hibernatedSeconds: 14400}
    - {date: '2026-02-14', hibernatedSeconds: 86400}
    - {date: '2026-02-15', hibernatedSeconds: 86400}
    - {date: '2026-02-16', goodSeconds: 64800, hibernatedSeconds: 21600}
    - {date: '2026-02-17', goodSeconds: 86400}
    - {date: '2026-02-18', goodSeconds: 86400}
    - {date: '2026-02-19', goodSeconds: 86400}
    - {date: '2026-02-20', goodSeconds: 86400}
    - {date: '2026-02-21', goodSeconds: 86400}
    - {date: '2026-02-22', goodSeconds: 86400}
    - {date: '2026-02-23', goodSeconds: 86400}
    - {date: '2026-02-24', goodSeconds: 86400}
    - {date: '2026-02-25', goodSeconds: 86400}
    - {date: '2026-02-26', goodSeconds: 86400}
    - {date: '2026-02-27', goodSeconds: 86400}
    - {date: '2026-02-28', goodSeconds: 86400}
    - {date: '2026-03-01', goodSeconds: 86400}
    - {date: '2026-03-02', goodSeconds: 11180, downSeconds: 440, incidents: 1, recoveries: 1, recoverySeconds: 440}
  - type: ObservabilityComponentsHealthy
    state: Good
    since: '2026-02-16T06:00:00Z'
    days:
    - {date: '2026-02-01', goodSeconds: 86400}
    - {date: '2026-02-02', goodSeconds: 86400}
    - {date: '2026-02-03', goodSeconds: 86400}
    - {date: '2026-02-04', goodSeconds: 86400}
    - {date: '2026-02-05', goodSeconds: 86400}
    - {date: '2026-02-06', goodSeconds: 86400}
    - {date: '2026-02-07', goodSeconds: 86400}
    - {date: '2026-02-08', goodSeconds: 86400}
    - {date: '2026-02-09', goodSeconds: 86400}
    - {date: '2026-02-10', goodSeconds: 86400}
    - {date: '2026-02-11', goodSeconds: 86400}
    - {date: '2026-02-12', goodSeconds: 86400}
    - {date: '2026-02-13', goodSeconds: 72000, hibernatedSeconds: 14400}
    - {date: '2026-02-14', hibernatedSeconds: 86400}
    - {date: '2026-02-15', hibernatedSeconds: 86400}
    - {date: '2026-02-16', hibernatedSeconds: 21600}
  - type: SystemComponentsHealthy
    state: Good
    since: '2026-02-24T09:45:00Z'
    days:
    - {date: '2026-02-01', goodSeconds: 86400}
    - {date: '2026-02-02', goodSeconds: 86400}
    - {date: '2026-02-03', goodSeconds: 86400}
    - {date: '2026-02-04', goodSeconds: 86400}
    - {date: '2026-02-05', goodSeconds: 86400}
    - {date: '2026-02-06', goodSeconds: 86400}
    - {date: '2026-02-07', goodSeconds: 86400}
    - {date: '2026-02-08', goodSeconds: 86400}
    - {date: '2026-02-09', goodSeconds: 86400}
    - {date: '2026-02-10', goodSeconds: 86400}
    - {date: '2026-02-11', goodSeconds: 86400}
    - {date: '2026-02-12', goodSeconds: 86400}
    - {date: '2026-02-13', goodSeconds: 72000, hibernatedSeconds: 14400}
    - {date: '2026-02-14', hibernatedSeconds: 86400}
    - {date: '2026-02-15', hibernatedSeconds: 86400}
    - {date: '2026-02-16', goodSeconds: 64800, hibernatedSeconds: 21600}
    - {date: '2026-02-17', goodSeconds: 86400}
    - {date: '2026-02-18', goodSeconds: 86400}
    - {date: '2026-02-19', goodSeconds: 86400}
    - {date: '2026-02-20', goodSeconds: 86400}
    - {date: '2026-02-21', goodSeconds: 86400}
    - {date: '2026-02-22', goodSeconds: 86400}
    - {date: '2026-02-23', goodSeconds: 86400}
    - {date: '2026-02-24', goodSeconds: 32400, ownerSeconds: 2700, incidents: 1, recoveries: 1, recoverySeconds: 2700}
  - type: EveryNodeReady
    state: Good
    since: '2026-02-16T06:00:00Z'
    days:
    - {date: '2026-02-01', goodSeconds: 86400}
    - {date: '2026-02-02', goodSeconds: 86400}
    - {date: '2026-02-03', goodSeconds: 86400}
    - {date: '2026-02-04', goodSeconds: 86400}
    - {date: '2026-02-05', goodSeconds: 86400}
    - {date: '2026-02-06', goodSeconds: 86400}
    - {date: '2026-02-07', goodSeconds: 86400}
    - {date: '2026-02-08', goodSeconds: 86400}
    - {date: '2026-02-09', goodSeconds: 86400}
    - {date: '2026-02-10', goodSeconds: 86400}
    - {date: '2026-02-11', goodSeconds: 86400}
    - {date: '2026-02-12', goodSeconds: 86400}
    - {date: '2026-02-13', goodSeconds: 72000, hibernatedSeconds: 14400}
    - {date: '2026-02-14', hibernatedSeconds: 86400}
    - {date: '2026-02-15', hibernatedSeconds: 86400}
    - {date: '2026-02-16', hibernatedSeconds: 21600}
  incidents:
  - condition: SystemComponentsHealthy
    start: '2026-02-24T09:00:00Z'
    end: '2026-02-24T09:45:00Z'
    recovered: true
    causes:
    - {reason: PodsRejected, name: coredns, message: A webhook refuses its Pods., summary: A webhook refuses its Pods.}
  - condition: ControlPlaneHealthy
    start: '2026-03-02T03:12:20Z'
    end: '2026-03-02T03:19:40Z'
    recovered: true
    causes:
    - {reason: NodeDown, name: seed-node-7, message: 'Seed node "seed-node-7" is not ready: Kubelet stopped posting node status.', summary: 'A node of the seed is down, and with it Pods of the control plane.'}
  repairs:
  - {name: shoot--demo--db-general-z1-7c9d4-x2m8q, node: general-1, by: machine-controller-manager, start: '2026-03-02T07:02:00Z', end: '2026-03-02T07:12:00Z'}
---
kind: ShootHistory
apiVersion: care.extensions.gardener.cloud/v1alpha1
metadata: {name: shoot, namespace: shoot--demo--web}
status:
  conditions:
  - type: APIServerAvailable
    state: Good
    since: '2026-02-11T14:06:00Z'
    days:
    - {date: '2026-02-01', goodSeconds: 86400}
    - {date: '2026-02-02', goodSeconds: 86400}
    - {date: '2026-02-03', goodSeconds: 86400}
    - {date: '2026-02-04', goodSeconds: 86400}
    - {date: '2026-02-05', goodSeconds: 86400}
    - {date: '2026-02-06', goodSeconds: 86400}
    - {date: '2026-02-07', goodSeconds: 86400}
    - {date: '2026-02-08', goodSeconds: 86400}
    - {date: '2026-02-09', goodSeconds: 86400}
    - {date: '2026-02-10', goodSeconds: 86400}
    - {date: '2026-02-11', goodSeconds: 50520, downSeconds: 240, incidents: 1, recoveries: 1, recoverySeconds: 240}
  - type: ControlPlaneHealthy
    state: Good
    since: '2026-03-02T03:21:10Z'
    days:
    - {date: '2026-02-01', goodSeconds: 86400}
    - {date: '2026-02-02', goodSeconds: 86400}
    - {date: '2026-02-03', goodSeconds: 86400}
    - {date: '2026-02-04', goodSeconds: 86400}
    - {date: '2026-02-05', goodSeconds: 86400}
    - {date: '2026-02-06', goodSeconds: 86400}
    - {date: '2026-02-07', goodSeconds: 86400}
    - {date: '2026-02-08', goodSeconds: 86400}
    - {date: '2026-02-09', goodSeconds: 86400}
    - {date: '2026-02-10', goodSeconds: 86400}
    - {date: '2026-02-11', goodSeconds: 84660, downSeconds: 1740, incidents: 1, recoveries: 1, recoverySeconds: 1740}
    - {date: '2026-02-12', goodSeconds: 86400}
    - {date: '2026-02-13', goodSeconds: 86400}
    - {date: '2026-02-14', goodSeconds: 86400}
    - {date: '2026-02-15', goodSeconds: 86400}
    - {date: '2026-02-16', goodSeconds: 86400}
    - {date: '2026-02-17', goodSeconds: 86400}
    - {date: '2026-02-18', goodSeconds: 86400}
    - {date: '2026-02-19', goodSeconds: 86400}
    - {date: '2026-02-20', goodSeconds: 86400}
    - {date: '2026-02-21', goodSeconds: 86400}
    - {date: '2026-02-22', goodSeconds: 86400}
    - {date: '2026-02-23', goodSeconds: 86400}
    - {date: '2026-02-24', goodSeconds: 86400}
    - {date: '2026-02-25', goodSeconds: 86400}
    - {date: '2026-02-26', goodSeconds: 86400}
    - {date: '2026-02-27', goodSeconds: 86400}
    - {date: '2026-02-28', goodSeconds: 86400}
    - {date: '2026-03-01', goodSeconds: 86400}
    - {date: '2026-03-02', goodSeconds: 11285, downSeconds: 425, incidents: 1, recoveries: 1, recoverySeconds: 545}
  - {type: ObservabilityComponentsHealthy, state: Good, since: '2026-02-01T00:00:00Z'}
  - {type: SystemComponentsHealthy, state: Good, since: '2026-02-01T00:00:00Z'}
  - type: EveryNodeReady
    state: Good
    since: '2026-03-02T05:49:00Z'
    days:
    - {date: '2026-02-01', goodSeconds: 86400}
    - {date: '2026-02-02', goodSeconds: 86400}
    - {date: '2026-02-03', goodSeconds: 86400}
    - {date: '2026-02-04', goodSeconds: 86400}
    - {date: '2026-02-05', goodSeconds: 86400}
    - {date: '2026-02-06', goodSeconds: 86400}
    - {date: '2026-02-07', goodSeconds: 86400}
    - {date: '2026-02-08', goodSeconds: 86400}
    - {date: '2026-02-09', goodSeconds: 86400}
    - {date: '2026-02-10', goodSeconds: 86400}
    - {date: '2026-02-11', goodSeconds: 86400}
    - {date: '2026-02-12', goodSeconds: 86400}
    - {date: '2026-02-13', goodSeconds: 86400}
    - {date: '2026-02-14', goodSeconds: 86400}
    - {date: '2026-02-15', goodSeconds: 86400}
    - {date: '2026-02-16', goodSeconds: 86400}
    - {date: '2026-02-17', goodSeconds: 86400}
    - {date: '2026-02-18', goodSeconds: 86400}
    - {date: '2026-02-19', goodSeconds: 86400}
    - {date: '2026-02-20', goodSeconds: 86400}
    - {date: '2026-02-21', goodSeconds: 86400}
    - {date: '2026-02-22', goodSeconds: 86400}
    - {date: '2026-02-23', goodSeconds: 86400}
    - {date: '2026-02-24', goodSeconds: 86400}
    - {date: '2026-02-25', goodSeconds: 86400}
    - {date: '2026-02-26', goodSeconds: 86400}
    - {date: '2026-02-27', goodSeconds: 86400}
    - {date: '2026-02-28', goodSeconds: 86400}
    - {date: '2026-03-01', goodSeconds: 86400}
    - {date: '2026-03-02', goodSeconds: 20040, downSeconds: 540, incidents: 1, recoveries: 1, recoverySeconds: 540}
  incidents:
  - condition: APIServerAvailable
    start: '2026-02-11T14:02:00Z'
    end: '2026-02-11T14:06:00Z'
    recovered: true
    causes:
    - reason: OutOfMemory
      name: etcd-main
      message: Container "etcd" was killed for lack of memory, and has no limit of its own.
      summary: 'Etcd "etcd-main": Container "etcd" was killed for lack of memory, and has no limit of its own.'
  - condition: ControlPlaneHealthy
    start: '2026-02-11T14:02:00Z'
    end: '2026-02-11T14:31:00Z'
    recovered: true
    causes:
    - reason: OutOfMemory
      name: etcd-main
      message: Container "etcd" was killed for lack of memory, and has no limit of its own.
      summary: 'Etcd "etcd-main": Container "etcd" was killed for lack of memory, and has no limit of its own.'
  - condition: ControlPlaneHealthy
    start: '2026-03-02T03:12:05Z'
    end: '2026-03-02T03:21:10Z'
    recovered: true
    relapses: 1
    causes:
    - {reason: NodeDown, name: seed-node-7, message: 'Seed node "seed-node-7" is not ready: Kubelet stopped posting node status.', summary: 'A node of the seed is down, and with it Pods of the control plane.'}
  - condition: EveryNodeReady
    start: '2026-03-02T05:40:00Z'
    end: '2026-03-02T05:49:00Z'
    recovered: true
    causes:
    - {reason: NodeUnhealthy, name: general-3, message: 'Node "general-3" of pool "general" is unhealthy: Ready=Unknown.', summary: 'Node "general-3" of pool "general" is unhealthy: Ready=Unknown.'}
  repairs:
  - name: general-3-5f2c1a9e04
    node: general-3
    by: shoot-care
    start: '2026-03-02T05:45:00Z'
    end: '2026-03-02T05:49:00Z'
    steps: [replaceMachine]
    phase: Succeeded

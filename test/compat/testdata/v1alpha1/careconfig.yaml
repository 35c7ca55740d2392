apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: CareConfig
remediation:
  mode: Enabled
  pauseRequests: [migration]
  policies:
  - name: gpu
    mode: DryRun
    nodeSelector:
      matchLabels: {worker.gardener.cloud/pool: gpu}
      matchExpressions: [{key: tier, operator: NotIn, values: [lab]}]
    unhealthyConditions:
    - {type: Ready, status: "False", duration: 2m0s}
    - {type: GpuFault, status: "True", reasons: [Xid79], duration: 1m0s, startAt: replaceMachine}
    maxUnhealthy: 2
    maxConcurrent: 10%
    maxPerHour: 3
    healthyDelay: 2m0s
    stormCooldown: 10m0s
    steps:
    - {restartServices: {services: [kubelet]}, timeout: 2m0s}
    - template: {apiVersion: self-node-remediation.medik8s.io/v1alpha1, kind: SelfNodeRemediationTemplate, namespace: medik8s, name: reboot}
      timeout: 4m0s
    - {replaceMachine: {}, timeout: 20m0s}
  - {name: rest, minHealthy: 60%}
checks:
- name: certificates
  resources: {apiVersion: cert-manager.io/v1, kind: Certificate, namespace: web, selector: {matchLabels: {tier: edge}}}
  minCount: 2
  inProgress: "!has(self.status)"
  failed: self.status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  current: self.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
  message: self.status.conditions[0].message
  aggregate: items.size() >= 2

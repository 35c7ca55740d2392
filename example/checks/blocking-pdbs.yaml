# A PodDisruptionBudget fails if it allows no eviction although all its Pods are healthy. It then blocks every drain of
# their nodes until the drain times out. So does a budget that Kubernetes cannot compute (SyncFailed). A budget that is
# used up for the moment passes.
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: CareConfig
checks:
- name: blocking-pdbs
  resources: {apiVersion: policy/v1, kind: PodDisruptionBudget}
  minCount: 0
  failed: >-
    self.?status.?conditions.orValue([]).exists(c, c.?reason.orValue('') == 'SyncFailed')
    || self.?status.?expectedPods.orValue(0) > 0
      && self.status.currentHealthy >= self.status.expectedPods
      && self.status.desiredHealthy >= self.status.expectedPods
  message: >-
    self.status.?conditions.orValue([]).filter(c, c.?reason.orValue('') == 'SyncFailed')[?0]
      .optMap(c, 'it cannot be computed, so it allows no eviction: ' + c.?message.orValue(''))
      .orValue('it needs all ' + string(self.status.?expectedPods.orValue(0)) + ' Pods, so their nodes cannot be drained')

# A PodDisruptionBudget fails if it allows no eviction although all its Pods are healthy. It then blocks every drain of
# their nodes until the drain times out. A budget that is used up for the moment passes.
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: CareConfig
checks:
- name: blocking-pdbs
  resources: {apiVersion: policy/v1, kind: PodDisruptionBudget}
  minCount: 0
  failed: >-
    self.?status.?expectedPods.orValue(0) > 0
    && self.status.currentHealthy >= self.status.expectedPods
    && self.status.desiredHealthy >= self.status.expectedPods
  message: >-
    'it needs all ' + string(self.status.expectedPods) + ' Pods, so their nodes cannot be drained'

# A PersistentVolumeClaim fails if it has lost its volume, or is still pending 10 minutes after it was created. One that
# only waits for its first consumer passes: no provisioner has been asked for it yet.
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: CareConfig
checks:
- name: pending-volumes
  resources: {apiVersion: v1, kind: PersistentVolumeClaim}
  minCount: 0
  failed: >-
    self.?status.?phase.orValue('') == 'Lost'
    || self.?status.?phase.orValue('') == 'Pending'
      && self.metadata.?annotations[?'volume.kubernetes.io/storage-provisioner'].hasValue()
      && now - timestamp(self.metadata.creationTimestamp) > duration('10m')
  message: >-
    'phase ' + string(self.status.phase) + ', storage class ' + self.spec.?storageClassName.orValue('(none)')

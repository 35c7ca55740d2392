# A Certificate fails if it expires within 7 days and its renewal is overdue, or if it has not been ready for an hour.
# Until then it is in progress: a change to a Certificate makes it not ready while it is issued again.
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: CareConfig
checks:
- name: certificates
  resources: {apiVersion: cert-manager.io/v1, kind: Certificate}
  failed: >-
    self.?status.?notAfter.hasValue()
      && timestamp(self.status.notAfter) - now < duration('168h')
      && (!has(self.status.renewalTime) || now - timestamp(self.status.renewalTime) > duration('1h'))
    || !self.?status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'True')
      && now - timestamp(self.?status.?conditions.orValue([]).filter(c, c.type == 'Ready')[?0].?lastTransitionTime
        .orValue(self.metadata.creationTimestamp)) > duration('1h')
  current: >-
    self.?status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'True'
      && c.?observedGeneration.optMap(g, g >= self.?metadata.?generation.orValue(0)).orValue(true))
  message: >-
    self.?status.?notAfter.optMap(t, 'valid until ' + string(t)).orValue('not issued') + ': '
    + self.?status.?conditions.orValue([]).filter(c, c.type == 'Ready')[?0].?message.orValue('no status yet')

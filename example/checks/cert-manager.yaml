# A Certificate fails if it expires within 7 days and its renewal is overdue, or if it is still not ready an hour after
# it was created.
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
      && now - timestamp(self.metadata.creationTimestamp) > duration('1h')
  current: self.?status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'True')
  message: >-
    self.?status.?notAfter.optMap(t, 'valid until ' + string(t)).orValue('not issued') + ': '
    + self.?status.?conditions.orValue([]).filter(c, c.type == 'Ready')[?0].?message.orValue('no status yet')

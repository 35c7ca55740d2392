# Flux Kustomizations and HelmReleases fail while they are not ready, also while Flux keeps retrying. One that waits for
# a dependency is in progress, so that only the cause is reported. Suspended ones pass.
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: CareConfig
checks:
- name: flux-kustomizations
  resources: {apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization}
  inProgress: >-
    !self.?spec.?suspend.orValue(false)
    && !self.?status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status != 'Unknown' && c.?reason.orValue('') != 'DependencyNotReady')
  failed: >-
    !self.?spec.?suspend.orValue(false)
    && self.status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  message: >-
    self.?status.?conditions.orValue([]).filter(c, c.type == 'Ready')[?0].?message.orValue('not reconciled yet')
- name: flux-helmreleases
  resources: {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease}
  inProgress: >-
    !self.?spec.?suspend.orValue(false)
    && !self.?status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status != 'Unknown' && c.?reason.orValue('') != 'DependencyNotReady')
  failed: >-
    !self.?spec.?suspend.orValue(false)
    && self.status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  message: >-
    self.?status.?conditions.orValue([]).filter(c, c.type == 'Ready')[?0].?message.orValue('not reconciled yet')

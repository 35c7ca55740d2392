# Flux Kustomizations and HelmReleases fail while they are not ready, also while Flux keeps retrying. One that waits for
# a dependency is in progress, so that the cause is reported first. So is one whose Ready condition is about an earlier
# generation of its spec. Suspended ones pass.
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: CareConfig
checks:
- name: flux-kustomizations
  resources: {apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization}
  inProgress: >-
    !self.?spec.?suspend.orValue(false)
    && !self.?status.?conditions.orValue([]).exists(c,
      c.type == 'Ready' && c.status != 'Unknown' && c.?reason.orValue('') != 'DependencyNotReady'
      && c.?observedGeneration.or(self.status.?observedGeneration).optMap(g, g >= self.?metadata.?generation.orValue(0)).orValue(true))
  failed: >-
    !self.?spec.?suspend.orValue(false)
    && self.status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  message: >-
    self.?status.?conditions.orValue([]).filter(c,
      c.type == 'Ready'
      && c.?observedGeneration.or(self.status.?observedGeneration).optMap(g, g >= self.?metadata.?generation.orValue(0)).orValue(true)
    )[?0].?message.orValue('not reconciled yet')
- name: flux-helmreleases
  resources: {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease}
  inProgress: >-
    !self.?spec.?suspend.orValue(false)
    && !self.?status.?conditions.orValue([]).exists(c,
      c.type == 'Ready' && c.status != 'Unknown' && c.?reason.orValue('') != 'DependencyNotReady'
      && c.?observedGeneration.or(self.status.?observedGeneration).optMap(g, g >= self.?metadata.?generation.orValue(0)).orValue(true))
  failed: >-
    !self.?spec.?suspend.orValue(false)
    && self.status.conditions.exists(c, c.type == 'Ready' && c.status == 'False')
  message: >-
    self.?status.?conditions.orValue([]).filter(c,
      c.type == 'Ready'
      && c.?observedGeneration.or(self.status.?observedGeneration).optMap(g, g >= self.?metadata.?generation.orValue(0)).orValue(true)
    )[?0].?message.orValue('not reconciled yet')

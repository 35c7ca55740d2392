image:
  # No image is published. Push the one that `make dist` builds, and name it here.
  repository: registry.example.com/gardener-extension-shoot-care
  # A tag or a sha256: digest. Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One replica works, and the other stands by.
replicaCount: 2
priorityClassName: gardener-system-900
# The requests are what 250 shoots of 100 nodes take: see docs/performance.md.
# The memory also sets GOMEMLIMIT: 90% of the limit, or else, without the VPA, the request less 90MiB for the binary,
# and at least 310MiB. Raise the request for a larger seed, or the operator spends its CPU on collecting garbage.
resources:
  requests:
    cpu: 150m
    memory: 400Mi
vpa:
  enabled: false
  updateMode: InPlaceOrRecreate
  minAllowed:
    memory: 128Mi
podLabels: {}
podAnnotations: {}
# More environment variables, as in a container: [{name: HTTPS_PROXY, value: "http://proxy:3128"}].
extraEnv: []
# debug, info or error
logLevel: info

# The ControllerConfiguration, without apiVersion and kind. A change rolls the pods. The chart does not check it: run
# `shootcare validate`. With a mistake in it, the operator runs but repairs nothing.
config: {}

# The Secrets that config.notifications names, as {name: {key: value}}.
notificationSecrets: {}

# Network policies that let the pods reach an Alertmanager in the seed: by default Gardener's, at
# http://alertmanager-seed.garden.svc:9093. In a namespace other than garden, that namespace's own policies must admit us.
alertmanagerAccess:
  enabled: false
  namespace: garden
  # Default: those of alertmanager-seed.
  podLabels: {}
  port: 9093

rbac:
  # Kinds that checks with `cluster: seed` read get `list` by themselves. One with an irregular plural needs a rule here.
  extraRules: []

monitoring:
  # Lets the seed's Prometheus find and reach /metrics.
  scrape: true
  prometheusRule:
    enabled: false
  dashboard:
    enabled: false

# Values for some seeds only. Each entry that names the seed is laid over the values above, in order: maps are
# merged, and lists replaced. See docs/install.md before you select by seedLabels instead.
#
#   - seedNames: [aws-eu1]
#     values:
#       config: {conditions: {target: extension}}
overrides: []

# For `helm install` only. gardenlet brings both itself.
standalone:
  seedName: ""
  # A Secret in the release's namespace, with the key "kubeconfig".
  gardenKubeconfigSecret: ""

# gardenlet fills this in.
gardener: {}

image:
  # The extension's image, which holds the webhook too.
  repository: registry.example.com/gardener-extension-shoot-care
  # A tag or a sha256: digest. Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# All replicas answer requests. One of them also renews the certificates.
replicaCount: 2
resources:
  requests:
    cpu: 20m
    memory: 64Mi
podLabels: {}
# debug, info or error
logLevel: info

# For `helm install` only. gardener-operator brings both itself.
standalone:
  # A Secret in the release's namespace, with the key "kubeconfig".
  gardenKubeconfigSecret: ""
  # The namespace of the garden in which the application chart is installed.
  gardenNamespace: ""

# gardener-operator fills this in.
gardener: {}

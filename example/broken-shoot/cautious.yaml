# A policy to try on this shoot: shootcare check --dump example/broken-shoot --config example/broken-shoot/cautious.yaml
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: CareConfig
remediation:
  policies:
  - name: cautious
    steps:
    - restartServices: {}

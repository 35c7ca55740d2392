apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: ShootHealth
metadata:
  name: shoot
  namespace: shoot--demo--web
  annotations:
    'care.extensions.gardener.cloud/repair-by': 'gpu-1 operator@example.com'
status:
  conditions:
  - type: ControlPlaneHealthy
    status: 'False'
    lastTransitionTime: '2026-03-02T10:05:00Z'
    lastUpdateTime: '2026-03-02T10:05:00Z'
    reason: DeploymentUnhealthy
    message: 'Deployment "kube-apiserver": Container "kube-apiserver" does not know one of its flags.'
  causes:
  - reason: ConfigurationRejected
    kind: Deployment
    name: kube-apiserver
    message: 'Container "kube-apiserver" does not know one of its flags: unknown flag: --foo. Its new Pods differ from the old ones: image v1.33.4 became v1.34.1.'
    summary: 'Deployment "kube-apiserver": Container "kube-apiserver" does not know one of its flags.'
    since: '2026-03-02T10:05:00Z'
    changes:
    - at: '2026-03-02T10:01:00Z'
      kind: Image
      name: kube-apiserver
      container: kube-apiserver
      from: 'registry.example/kube-apiserver:v1.33.4'
      to: 'registry.example/kube-apiserver:v1.34.1'
    - {at: '2026-03-02T10:00:00Z', kind: Kubernetes, from: '1.33.4', to: '1.34.1', ownersOwn: true}

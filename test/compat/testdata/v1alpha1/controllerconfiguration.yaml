apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: ControllerConfiguration
syncPeriod: 20s
conditions:
  target: shoot
  ownTypes: false
  thresholds: {APIServerAvailable: 30s, ControlPlaneHealthy: 30s, ObservabilityComponentsHealthy: 2m0s,
               SystemComponentsHealthy: 30s, EveryNodeReady: 3m0s, CustomChecksHealthy: 30s}
staleExtensionThreshold: 10m0s
managedResourceProgressingThreshold: 30m0s
monitoring: {enabled: false, requiredStatefulSets: [prometheus-shoot]}
logging: {requireEventLogger: true}
remediation:
  mode: DryRun
  pauseRequests: [rollout]
  policies: [{name: all, maxPerHour: 2}]
checks:
- {name: volumes, cluster: seed, resources: {apiVersion: v1, kind: PersistentVolumeClaim}, failed: self.status.phase == 'Lost'}
notifications:
- {name: owners, type: event}
- {name: incidents, type: webhook, secretName: incidents, rateLimit: {messages: 100, period: 1m0s}}
- {name: on-call, type: slack, secretName: slack, conditions: [APIServerAvailable], shootSelector: {matchLabels: {tier: production}}}
- {name: repairs, type: teams, secretName: teams}
- {name: lab, type: discord, secretName: discord}
- {name: phone, type: telegram, secretName: telegram}
- name: mail
  type: smtp
  secretName: mail
  smtp: {host: mail.example.com, port: 465, security: tls, from: care@example.com, to: [sre@example.com]}

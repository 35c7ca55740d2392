# One channel of each type. docs/channels.md lists the keys of their Secrets.
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: ControllerConfiguration
notifications:
- name: owners
  type: event
- name: alertmanager
  type: alertmanager
  secretName: notify-alertmanager
- name: pager
  type: pagerduty
  secretName: notify-pagerduty
  severities: [critical]
- name: incidents
  type: webhook
  secretName: notify-incidents
  rateLimit: {messages: 100, period: 1m}
- name: on-call
  type: slack
  secretName: notify-slack
  conditions: [APIServerAvailable, ControlPlaneHealthy]
  shootSelector:
    matchLabels: {tier: production}
- name: repairs
  type: teams
  secretName: notify-teams
  conditions: [NodeRemediationHealthy]
- name: lab
  type: discord
  secretName: notify-discord
  shootSelector:
    matchExpressions:
    - {key: tier, operator: NotIn, values: [production]}
- name: phone
  type: telegram
  secretName: notify-telegram
  conditions: [APIServerAvailable]
- name: mail
  type: smtp
  secretName: notify-mail
  risks: true
  smtp:
    host: mail.example.com
    from: Shoot care <shoot-care@example.com>
    to: [sre@example.com]
  rateLimit: {messages: 3, period: 15m}
- name: owners-mail
  type: smtp
  secretName: notify-mail
  severities: [critical, warning]
  smtp:
    host: mail.example.com
    from: Shoot care <shoot-care@example.com>
    toOwner: true

apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: ControllerConfiguration
notifications:
- {name: tickets, type: webhook, secretName: notify-tickets, risks: true}

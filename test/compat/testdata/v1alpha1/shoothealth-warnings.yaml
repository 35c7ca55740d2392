apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: ShootHealth
metadata: {name: shoot, namespace: shoot--demo--web}
status:
  remediation:
    phase: Enabled
    observedNodes: 6
    healthyNodes: 6
    warnings:
    - Policy "gpu" selects no node; check its nodeSelector, and the policies before it.
    - The operator's policy "large" selects no node of this shoot.
    warningDetails:
    - type: PolicySelectsNoNode
      audience: Owner
      message: Policy "gpu" selects no node; check its nodeSelector, and the policies before it.
    - type: PolicySelectsNoNode
      audience: Operator
      message: The operator's policy "large" selects no node of this shoot.

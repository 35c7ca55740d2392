# Repairs nodes on which node-problem-detector finds a lasting fault. Nodes that are not ready are repaired as usual.
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: CareConfig
remediation:
  policies:
  - name: problem-detector
    unhealthyConditions:
    - {type: ContainerRuntimeUnhealthy, status: "True", duration: 2m}
    - {type: KubeletUnhealthy, status: "True", duration: 2m}
    # No restart of a service cures these.
    - {type: KernelDeadlock, status: "True", duration: 1m, startAt: replaceMachine}
    - {type: ReadonlyFilesystem, status: "True", duration: 1m, startAt: replaceMachine}

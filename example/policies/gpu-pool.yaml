# Replaces machines of the pool "gpu" whose card has failed, one at a time, because a new one may be hard to get.
# Your GPU health agent must set the node condition. Other pools fall through to the operator's policies.
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: CareConfig
remediation:
  policies:
  - name: gpu
    nodeSelector:
      matchLabels: {worker.gardener.cloud/pool: gpu}
    unhealthyConditions:
    - {type: GpuFault, status: "True", reasons: [Xid48, Xid79], duration: 1m, startAt: replaceMachine}
    # If half of the pool fails at once, suspect the driver and not the cards: nothing is replaced then.
    minHealthy: 51%
    maxConcurrent: 1
    maxPerHour: 2
    steps:
    - {restartServices: {}, timeout: 3m}
    - {replaceMachine: {}, timeout: 40m}

# Names and descriptions for our conditions and our constraint in Gardener's dashboard. Add this to its frontend configuration:
#
# - With gardener-operator, that is the key frontend-config.yaml of the ConfigMap in the runtime cluster's namespace garden that
#   the Garden's spec.virtualCluster.gardener.gardenerDashboard.frontendConfigMapRef names.
# - With the dashboard's own chart, it is the value global.dashboard.frontendConfig.
#
# The dashboard sorts by sortOrder, and its own entries have lower numbers. It shows a constraint only while that is not True.
knownConditions:
  NodeRemediationHealthy:
    name: Node Repairs
    shortName: NR
    description: >-
      Says whether unhealthy nodes can be repaired. It is progressing while a repair runs or waits. It fails if no step has helped,
      if a node has waited too long, or if the repair settings are wrong.
    sortOrder: "50"
  CustomChecksHealthy:
    name: Custom Checks
    shortName: CC
    description: >-
      Says whether the checks in this cluster's CareConfig pass, and those of the Gardener operator. The message names each of your
      own that fails.
    sortOrder: "51"
  RisksAcceptable:
    name: Risks
    shortName: RSK
    description: >-
      Nothing has failed yet, but something that is yours to mend is likely to cause a failure, such as a webhook without a server
      or a PodDisruptionBudget that allows no eviction.
    sortOrder: "52"

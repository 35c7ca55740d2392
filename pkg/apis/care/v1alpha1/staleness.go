package v1alpha1

// AnnotationStaleVerdicts on the extension's heartbeat Lease lists, with commas, the control-plane namespaces whose ShootHealth
// is out of date although the operator runs: the verdict cannot be computed, or cannot be stored.
const AnnotationStaleVerdicts = GroupName + "/stale-verdicts"

// ReasonVerdictStale is the reason of a condition that is Unknown because the last verdict is out of date.
const ReasonVerdictStale = "VerdictStale"

package customcheck

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// builtInGroups are the API groups of Kubernetes itself. The suffix ".k8s.io" does not tell, because some custom
// resources have it too.
var builtInGroups = []string{
	"", "apps", "autoscaling", "batch", "policy", "admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io",
	"certificates.k8s.io", "coordination.k8s.io", "discovery.k8s.io", "events.k8s.io", "flowcontrol.apiserver.k8s.io", "internal.apiserver.k8s.io",
	"networking.k8s.io", "node.k8s.io", "rbac.authorization.k8s.io", "resource.k8s.io", "scheduling.k8s.io", "storage.k8s.io",
}

func isBuiltIn(object *unstructured.Unstructured) bool {
	return slices.Contains(builtInGroups, object.GroupVersionKind().Group)
}

// knownToKstatus reports whether kstatus has rules for the object's kind. kstatus reports nearly any other object as healthy.
func knownToKstatus(object *unstructured.Unstructured) bool {
	return kstatus.GetLegacyConditionsFn(object) != nil
}

func judgeByKstatus(object *unstructured.Unstructured, status objectStatus) (v verdict, err error) {
	defer func() {
		// kstatus panics if a Pod's container statuses have the wrong types, which can happen in an object from a file.
		if recover() != nil {
			v, err = verdict{}, errMalformed
		}
	}()
	v, corrected := correctKstatus(object, status)
	if !corrected {
		result, err := kstatus.Compute(object)
		switch {
		case err != nil:
			return verdict{}, errMalformed
		case result.Status == kstatus.FailedStatus:
			v = failed(cmp.Or(result.Message, "it is stalled"))
		case result.Status != kstatus.CurrentStatus:
			v = inProgress(cmp.Or(result.Message, "it is not ready"))
		}
	}
	if c, isDown := status.notReady(); isDown && v.reason == reason.CheckInProgress {
		v.since = c.since
	}
	return suspensionOf(object, status).settle(v), nil
}

// correctKstatus judges the objects for which kstatus has the wrong answer. kstatus asks whether a rollout has ended, and we ask
// whether the object works.
func correctKstatus(object *unstructured.Unstructured, status objectStatus) (v verdict, corrected bool) {
	var (
		kind     = object.GetKind()
		text     = func(path string) string { return kstatus.GetStringField(object.Object, path, "") }
		count    = func(path string, unset int) int { return kstatus.GetIntField(object.Object, path, unset) }
		onDelete = text(".spec.updateStrategy.type") == "OnDelete"
	)
	switch {
	case kind == "Pod" && text(".status.phase") == "Failed":
		return failed(strings.TrimSuffix("its phase is Failed: "+text(".status.reason"), ": ")), true
	case kind == "Pod" && text(".status.phase") == "Unknown":
		return inProgress("its phase is Unknown"), true
	case kind == "PersistentVolumeClaim" && text(".status.phase") == "Lost":
		return failed("it has lost its volume"), true
	case kind == "Service" && text(".spec.type") == "LoadBalancer":
		if addresses, _, _ := unstructured.NestedSlice(status.fields, "loadBalancer", "ingress"); len(addresses) == 0 {
			return inProgress("its load balancer has no address"), true
		}
	case kind == "PodDisruptionBudget" && status.condition("DisruptionAllowed").reason == "SyncFailed":
		return status.condition("DisruptionAllowed").verdict(reason.CheckFailed), true
	case onDelete && staleStatus(object, status).reason != "":
		return staleStatus(object, status), true
	// With OnDelete, Pods of an old revision are intended, so only readiness counts.
	case kind == "StatefulSet" && onDelete:
		return allReady(count(".status.readyReplicas", 0), count(".spec.replicas", 1)), true
	case kind == "DaemonSet" && onDelete && count(".status.desiredNumberScheduled", 0) > 0:
		return allReady(count(".status.numberReady", 0), count(".status.desiredNumberScheduled", 0)), true
	// Pausing a Deployment stops its rollout. Its Pods are still meant to run.
	case kind == "Deployment" && suspensionOf(object, status) == paused:
		if c, isDown := status.notReady(); isDown {
			return c.verdict(reason.CheckFailed), true
		}
	}
	return verdict{}, false
}

// builtInSigns returns verdicts for the built-in kinds that neither kstatus nor the conventions cover in full.
func builtInSigns(object *unstructured.Unstructured, status objectStatus) (signs []verdict) {
	if !isBuiltIn(object) {
		return nil
	}
	add := func(applies bool, v verdict) {
		if applies {
			signs = append(signs, v)
		}
	}
	switch object.GetKind() {
	case "APIService":
		add(!status.hasMainCondition(), inProgress("it has no condition Available yet"))
	case "CertificateSigningRequest":
		add(status.fields["certificate"] == nil, inProgress("it has no certificate yet"))
	case "FlowSchema":
		c := status.condition("Dangling")
		add(c.isTrue(), c.unmet())
	case "HorizontalPodAutoscaler":
		// Version v1 has its conditions in an annotation.
		var list []any
		if json.Unmarshal([]byte(object.GetAnnotations()["autoscaling.alpha.kubernetes.io/conditions"]), &list) == nil {
			status.conditions = readConditions(list)
		}
		for _, c := range []condition{status.condition("AbleToScale"), status.condition("ScalingActive")} {
			// ScalingDisabled means that the target was scaled to zero on purpose.
			add(c.isFalse() && c.reason != "ScalingDisabled", c.unmet())
		}
	case "Node":
		add(!status.hasMainCondition(), inProgress("it has no condition Ready yet"))
		for _, kind := range []string{"DiskPressure", "MemoryPressure", "NetworkUnavailable", "PIDPressure"} {
			c := status.condition(kind)
			add(c.isTrue(), c.unmet())
		}
	case "ReplicationController":
		// Kubernetes leaves out a count of zero.
		add(status.fields["readyReplicas"] == nil, allReady(0, kstatus.GetIntField(object.Object, ".spec.replicas", 1)))
	case "VolumeAttachment":
		for _, name := range []string{"attachError", "detachError"} {
			add(status.fields[name] != nil, failed("it has a status."+name))
		}
		add(scalar(status.fields["attached"]) != "true", inProgress("it is not attached yet"))
	}
	return signs
}

func allReady(ready, wanted int) verdict {
	detail := fmt.Sprintf("Ready: %d/%d", ready, wanted)
	switch {
	case ready >= wanted:
		return verdict{}
	case ready == 0:
		return down(detail)
	}
	return inProgress(detail)
}

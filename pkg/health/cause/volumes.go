package cause

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const kindClaim = "PersistentVolumeClaim"

// claimNotBound explains a Pod that the scheduler holds back for a volume.
func (s *workloadNamespace) claimNotBound(pod *corev1.Pod, objections string) *fault {
	claim := s.unboundClaim(pod)
	if s.Claims.Err != nil {
		return &fault{reason: reason.VolumeUnavailable, problem: "A volume is not available", detail: objections}
	} else if claim == nil {
		return s.volumeFault(pod, "is not available on any node", objections)
	}
	return &fault{
		reason: reason.VolumeUnavailable, problem: fmt.Sprintf("Claim %q has no volume", claim.Name),
		detail: cmp.Or(s.claimEvents(claim).message(), objections), next: lookAt{kind: kindClaim, name: claim.Name},
	}
}

func (s *workloadNamespace) unboundClaim(pod *corev1.Pod) *corev1.PersistentVolumeClaim {
	for _, name := range snapshot.ClaimsOf(pod) {
		if claim := snapshot.Named(s.Claims.Value, name); claim != nil && claim.Status.Phase != corev1.ClaimBound {
			return claim
		}
	}
	return nil
}

// claimEvents prefers an error to the note that a provisioner has been asked, which is repeated more often.
func (s *workloadNamespace) claimEvents(claim *corev1.PersistentVolumeClaim) events {
	return append(s.eventsOf(kindClaim, claim, "ProvisioningFailed", "FailedBinding", "VolumeMismatch", "ClaimLost", "ClaimMisbound"), s.eventsOf(kindClaim, claim, "ExternalProvisioning")...)
}

// volumeFault names the claim that the message is about, or else the Pod's first.
func (s *workloadNamespace) volumeFault(pod *corev1.Pod, problem, message string) *fault {
	f := &fault{reason: reason.VolumeUnavailable, problem: "A volume " + problem, detail: message}
	claims := snapshot.ClaimsOf(pod)
	if len(claims) == 0 || slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
		return v.PersistentVolumeClaim == nil && v.Ephemeral == nil && says(message, fmt.Sprintf("volume %q", v.Name))
	}) {
		return f
	}
	name := claims[max(0, slices.IndexFunc(claims, func(name string) bool {
		claim := snapshot.Named(s.Claims.Value, name)
		return says(message, `"`+name+`"`) || claim != nil && says(message, `"`+claim.Spec.VolumeName+`"`)
	}))]
	f.problem, f.next = fmt.Sprintf("The volume of claim %q %s", name, problem), lookAt{kind: kindClaim, name: name}
	return f
}

var missingConfiguration = regexp.MustCompile(`(?i)(secret|configmap)s? "[^"]+" not found|references non-existent (secret|config) key.*|couldn't find key .*`)

// mountFailed explains the kubelet's FailedMount, which it also reports for a Secret or ConfigMap.
func (s *workloadNamespace) mountFailed(pod *corev1.Pod, message string) *fault {
	if missing := missingConfiguration.FindString(message); missing != "" {
		return configurationMissing(missing)
	}
	return s.volumeFault(pod, "does not mount", message)
}

func configurationMissing(detail string) *fault {
	return &fault{reason: reason.ConfigurationMissing, problem: "A Secret or ConfigMap that its Pod needs, or a key in one, is missing", detail: detail}
}

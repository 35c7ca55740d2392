package config

import (
	"fmt"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// poolLabels both hold the name of a node's worker pool.
var poolLabels = []string{v1beta1constants.LabelWorkerPool, v1beta1constants.LabelWorkerPoolDeprecated}

// Nodes get these labels from Kubernetes, Gardener or the cloud, with values that cannot be derived from a Shoot's manifest.
var (
	systemLabels = []string{
		corev1.LabelHostname, corev1.LabelOSStable, corev1.LabelArchStable, corev1.LabelTopologyRegion, corev1.LabelTopologyZone,
		corev1.LabelInstanceTypeStable, "node.kubernetes.io/role", "node.gardener.cloud/machine-name", v1beta1constants.LabelNodeLocalDNS,
		v1beta1constants.LabelWorkerKubernetesVersion, v1beta1constants.LabelWorkerPoolSystemComponents,
		v1beta1constants.LabelWorkerPoolGardenerNodeAgentSecretName, "worker.gardener.cloud/cri-name",
		"worker.gardener.cloud/image-name", "worker.gardener.cloud/image-version",
	}
	systemLabelPrefixes = []string{"containerruntime.worker.gardener.cloud/", "topology.", "beta.kubernetes.io/", "failure-domain.beta.kubernetes.io/"}
)

// PoolNames returns the names of the Shoots' worker pools, sorted. A Shoot may be nil.
func PoolNames(shoots ...*gardencorev1beta1.Shoot) []string {
	var names []string
	for _, shoot := range lo.Compact(shoots) {
		for _, pool := range shoot.Spec.Provider.Workers {
			names = append(names, pool.Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// validatePools refuses a selector that names a pool which the Shoot lacks: the nodes that were meant would come under
// another policy, which may delete them.
func (o *Owner) validatePools(pools []string) field.ErrorList {
	var errs field.ErrorList
	check := func(path *field.Path, name string) {
		if !slices.Contains(pools, name) {
			errs = append(errs, field.Invalid(path, name, "the Shoot has no such worker pool"+suggestPool(name, pools)))
		}
	}
	for i, policy := range o.policies {
		path := func() *field.Path { return policiesPath.Index(i).Child("nodeSelector") }
		for _, key := range poolLabels {
			if name, set := policy.NodeSelector.MatchLabels[key]; set {
				check(path().Child("matchLabels").Key(key), name)
			}
		}
		for j, expression := range policy.NodeSelector.MatchExpressions {
			if slices.Contains(poolLabels, expression.Key) {
				for k, name := range expression.Values {
					check(path().Child("matchExpressions").Index(j).Child("values").Index(k), name)
				}
			}
		}
		if len(errs) >= maxErrors {
			return errs[:maxErrors]
		}
	}
	return errs
}

func suggestPool(name string, pools []string) string {
	if nearest := text.Nearest(name, pools); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	if len(pools) > 0 {
		return "; it has " + text.Enumerate(pools, ", ")
	}
	return ""
}

// poolCanMatch reports whether the selector can match a node of the pool, going by the labels that it is created with.
func poolCanMatch(pool gardencorev1beta1.Worker, selector labels.Selector) bool {
	return canSelect(selector) && !slices.ContainsFunc(requirementsOf(selector), func(requirement labels.Requirement) bool {
		return allowedBy(requirement).and(labelOf(pool, requirement.Key())).none()
	})
}

func labelOf(pool gardencorev1beta1.Worker, key string) allowed {
	value, own := pool.Labels[key]
	switch {
	case slices.Contains(poolLabels, key):
		return oneOf(pool.Name)
	case own:
		return oneOf(value)
	case key == corev1.LabelInstanceTypeStable && pool.Machine.Type != "":
		return oneOf(pool.Machine.Type)
	case slices.Contains(systemLabels, key), slices.ContainsFunc(systemLabelPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) }):
		return anyValue
	}
	return oneOf(noLabel)
}

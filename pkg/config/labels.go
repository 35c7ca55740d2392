package config

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// An owner controls both the selectors and the labels, so these bound the work of comparing each key with each label.
const (
	maxKeysCompared   = 32
	maxLabelsCompared = 500
)

// CheckedAgainstNodes returns the settings, or a copy in which a misspelt key in a selector stops all repairs. An owner's makes
// the settings Invalid. An operator's pauses them, because the owner may not read it. Only the nodes can show such a mistake, so
// Resolve does not: remediation.Decide calls this.
func (s *Settings) CheckedAgainstNodes(shoot *snapshot.Snapshot) *Settings {
	nodes := shoot.Inside.Nodes.Value
	if s.Invalid != nil || len(nodes) == 0 {
		return s
	}
	errs := misspeltKeys(s.asWritten, shoot.Shoot.Spec.Provider.Workers, nodes)
	if len(errs) == 0 && s.Next != nil {
		errs = misspeltKeys(s.Next.asWritten, cmp.Or(shoot.Garden.Shoot, shoot.Shoot).Spec.Provider.Workers, nodes)
	}
	operators := misspeltKeys(s.Operator.policies, shoot.Shoot.Spec.Provider.Workers, nodes)
	if len(errs)+len(operators) == 0 {
		return s
	}
	stopped := *s
	stopped.pauses = slices.Clone(s.pauses)
	if len(errs) > 0 {
		stopped.Invalid = aggregate(errs)
	}
	if len(operators) > 0 {
		stopped.addPauses(v1alpha1.PauseInControllerConfiguration, []string{operators[0].Error()})
	}
	return &stopped
}

// misspeltKeys refuses a selector's key that is no label of the nodes, but a near miss of one: the nodes that were meant would
// come under another policy, which may delete them. Without pools and nodes it knows only the labels that Gardener gives to all.
func misspeltKeys(policies []Policy, pools []gardencorev1beta1.Worker, nodes []*snapshot.Node) (errs field.ErrorList) {
	var (
		known    []string
		words    [][]string
		compared int
	)
	check := func(path *field.Path, key string, author v1alpha1.Origin) {
		if compared == maxKeysCompared || isLabel(key, pools, nodes) {
			return
		}
		if compared++; known == nil {
			known = labelKeys(pools, nodes)
			words = lo.Map(known, func(label string, _ int) []string { return text.Words(label) })
		}
		written := text.Words(key)
		i := slices.IndexFunc(words, func(label []string) bool { return text.SameButForTypos(written, label) })
		if i < 0 && author == v1alpha1.OriginOwner {
			// An operator's key is meant for many shoots, and others may have it just as it is written.
			i = slices.IndexFunc(known, func(label string) bool { return lacksPartOfPrefix(key, label) })
		}
		if i >= 0 {
			errs = append(errs, field.Invalid(path, key, fmt.Sprintf("no worker pool gives its nodes this label; did you mean %q?", known[i])))
		}
	}
	for i, policy := range policies {
		path := policiesPath.Index(i).Child("nodeSelector")
		for _, key := range slices.Sorted(maps.Keys(policy.NodeSelector.MatchLabels)) {
			check(path.Child("matchLabels"), key, policy.Origin)
		}
		for j, expression := range policy.NodeSelector.MatchExpressions {
			check(path.Child("matchExpressions").Index(j).Child("key"), expression.Key, policy.Origin)
		}
	}
	return errs
}

// lacksPartOfPrefix reports whether the key has the label's name, and no word in its prefix that the label lacks, the last of a
// domain aside. A bare "role" or "os" is more likely a label of the owner's own than one of Kubernetes'.
func lacksPartOfPrefix(key, label string) bool {
	prefix, name := path.Split(key)
	labelPrefix, labelName := path.Split(label)
	missing := sets.New(text.Words(strings.ReplaceAll(prefix, "k8s", "kubernetes"))...).Delete(text.Words(labelPrefix)...).Delete("io", "com", "cloud")
	return name == labelName && missing.Len() == 0 && (prefix != "" || !slices.Contains(systemLabels, label))
}

func isLabel(key string, pools []gardencorev1beta1.Worker, nodes []*snapshot.Node) bool {
	return slices.Contains(poolLabels, key) || slices.Contains(systemLabels, key) ||
		slices.ContainsFunc(pools, func(pool gardencorev1beta1.Worker) bool { return labels.Set(pool.Labels).Has(key) }) ||
		slices.ContainsFunc(nodes, func(node *snapshot.Node) bool { return labels.Set(node.Labels).Has(key) })
}

// labelKeys returns the keys of Gardener's labels, then those of the pools', then those that only nodes have.
func labelKeys(pools []gardencorev1beta1.Worker, nodes []*snapshot.Node) []string {
	ofPools, ofNodes, seen := sets.New[string](), sets.New[string](), sets.New[*snapshot.NodeState]()
	for _, pool := range pools {
		ofPools.Insert(slices.Collect(maps.Keys(pool.Labels))...)
	}
	for _, node := range nodes {
		if !seen.Has(node.NodeState) && len(ofNodes) < maxLabelsCompared {
			seen.Insert(node.NodeState)
			ofNodes.Insert(slices.Collect(maps.Keys(node.Labels))...)
		}
	}
	keys := slices.Concat(poolLabels, systemLabels, sets.List(ofPools), sets.List(ofNodes))
	return keys[:min(len(keys), maxLabelsCompared)]
}

package source

import (
	"unique"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/lru"
)

// Compact makes a projection that is going to be kept share its texts with other nodes, which mostly have the same.
func Compact(node *corev1.Node) *corev1.Node {
	node.Labels, node.Annotations = internAll(node.Labels, node.Name), share(node.Annotations)
	node.Status.NodeInfo.KubeletVersion = intern(node.Status.NodeInfo.KubeletVersion)
	for i := range node.Status.Conditions {
		c := &node.Status.Conditions[i]
		c.Type, c.Status, c.Reason, c.Message = intern(c.Type), intern(c.Status), intern(c.Reason), intern(c.Message)
	}
	return node
}

// intern returns a copy of the text that it also gives to others, until the next garbage collection at least.
func intern[T ~string](text T) T {
	return T(unique.Make(string(text)).Value())
}

func internAll(all map[string]string, name string) map[string]string {
	if len(all) == 0 {
		return all
	}
	interned := make(map[string]string, len(all))
	for key, value := range all {
		if value == name {
			interned[intern(key)] = name
		} else {
			interned[intern(key)] = intern(value)
		}
	}
	return interned
}

// sharedMaps has room for a few maps of each pool in a full seed.
var sharedMaps = lru.New(4096)

// share returns one map for all that have the same single entry, because even such a map takes over 300 bytes. Like
// everything in a projection, it must not be changed.
func share(all map[string]string) map[string]string {
	if len(all) != 1 {
		return all
	}
	var entry [2]string
	for key, value := range all {
		entry = [2]string{key, value}
	}
	if known, ok := sharedMaps.Get(entry); ok {
		return known.(map[string]string)
	}
	sharedMaps.Add(entry, all)
	return all
}

package seed

import (
	"unique"

	"github.com/samber/lo"
	"k8s.io/utils/lru"
)

// intern returns a string that shares its memory with equal ones that were interned recently.
func intern[T ~string](text T) T {
	return T(unique.Make(string(text)).Value())
}

// sharedMaps caches the maps that share returns. It has room for a few maps of each pool in a full seed.
var sharedMaps = lru.New(4096)

// share returns the same map for all maps with the same single entry, because even such a map takes over 300 bytes. Like
// everything in a trimmed object, the result must not be changed.
func share(all map[string]string) map[string]string {
	if len(all) != 1 {
		return all
	}
	entry := lo.Entries(all)[0]
	if known, ok := sharedMaps.Get(entry); ok {
		return known.(map[string]string)
	}
	sharedMaps.Add(entry, all)
	return all
}

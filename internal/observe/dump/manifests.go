package dump

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/document"
)

// manifestLimits leave room for 512 MiB of Shoots as kubectl prints them.
var manifestLimits = fileLimits{values: 20_000_000, weight: 2 << 30, advice: "validate the Shoots of one project at a time"}

// ParseManifests is Parse for objects that someone may have written by hand, so it refuses YAML's tags. It also takes a list that is
// far larger than a dump, since it keeps of each object only what reduce leaves.
func ParseManifests(path string, data []byte, reduce func(*unstructured.Unstructured)) (*Store, error) {
	store := newStore()
	store.reduce, store.decode = reduce, document.DecodeWithoutTags
	if err := store.addFile(file{path: path}, data, manifestLimits); err != nil {
		return nil, fmt.Errorf("%s: %w", Name(path), err)
	}
	return store, nil
}

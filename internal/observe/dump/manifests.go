package dump

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/document"
)

// maxWholeBytes is the size of the largest manifest that is first tried in one piece, where an alias may name an anchor in
// another item and an error has its exact line.
const maxWholeBytes = 16 << 20

// ParseManifests is Parse for objects that someone may have written by hand, so it refuses YAML's tags. It also takes a list that is
// far larger than a dump, since it keeps of each object only what reduce leaves.
func ParseManifests(path string, data []byte, reduce func(*unstructured.Unstructured)) (*Store, error) {
	store, f := newStore(), file{path: path}
	store.reduce, store.decode = reduce, document.DecodeWithoutTags
	data, err := document.AsUTF8(data)
	switch {
	case err != nil:
	case len(data) <= maxWholeBytes:
		err = store.addFile(f, data)
	case document.StartsAsJSON(data):
		err = eachJSONPiece(data, func(line int, piece []byte) error {
			_, err := store.addPiece(f, line, piece)
			return err
		})
	default:
		_, err = store.addInPieces(f, data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Name(path), err)
	}
	return store, nil
}

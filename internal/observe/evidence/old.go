package evidence

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// Objects returns the objects that Save passes on.
func Objects(e snapshot.Evidence) []client.Object {
	var all collected
	Save(e, &all)
	return all
}

type collected []client.Object

func (c *collected) AddObjects(_ schema.GroupVersionKind, objects []client.Object, _ error) {
	*c = append(*c, objects...)
}

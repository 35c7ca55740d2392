package query

import (
	"maps"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestWhichShootsANameStandsFor(t *testing.T) {
	shoots := map[string]client.ObjectKey{
		"shoot--demo--web":     {Namespace: "garden-demo", Name: "web"},
		"shoot--demo--my-web":  {Namespace: "garden-demo", Name: "my-web"},
		"shoot--garden--root":  {Namespace: "garden", Name: "root"},
		"shoot--a--api":        {Namespace: "garden-a", Name: "api"},
		"shoot--garden-a--api": {Namespace: "garden-garden-a", Name: "api"},
		"shoot--shop--cart":    {Namespace: "garden-shop-1a2b3", Name: "cart"},
		"shoot--ops--logs":     {Namespace: "garden-platform", Name: "logs"},
		"shoot-old-my-db":      {Namespace: "garden-old", Name: "my-db"},
	}
	type ids = []string
	// The first is with the Shoots known, and the second by convention alone.
	for typed, want := range map[string][2]ids{
		"demo/web":               {{"shoot--demo--web"}, {"shoot--demo--web"}},
		"garden-demo/web":        {{"shoot--demo--web"}, {"shoot--demo--web"}},
		"shoot--demo--web":       {{"shoot--demo--web"}, {"shoot--demo--web"}},
		"web":                    {{"shoot--demo--web"}, {"shoot--demo--web"}},
		"garden/root":            {{"shoot--garden--root"}, {"shoot--garden--root"}},
		"garden-a/api":           {{"shoot--a--api", "shoot--garden-a--api"}, {"shoot--a--api", "shoot--garden-a--api"}},
		"garden-garden-a/api":    {{"shoot--garden-a--api"}, {"shoot--garden-a--api"}},
		"garden-shop-1a2b3/cart": {{"shoot--shop--cart"}, {"shoot--shop--cart"}},
		"garden-platform/logs":   {{"shoot--ops--logs"}, nil},
		"garden-ops/logs":        {nil, {"shoot--ops--logs"}},
		"garden-old/my-db":       {{"shoot-old-my-db"}, {"shoot-old-my-db"}},
		"old/my-db":              {{"shoot-old-my-db"}, {"shoot-old-my-db"}},
		"my-db":                  {{"shoot-old-my-db"}, nil},
		"old-my/db":              {nil, {"shoot-old-my-db"}},
		"garden-other/web":       {},
		"garden/web":             {},
		"demo/":                  {},
		"/web":                   {},
	} {
		g, all := NewWithT(t), slices.Sorted(maps.Keys(shoots))
		g.Expect(spelledAs(typed, all, func(id string) client.ObjectKey { return shoots[id] })).To(ConsistOf(want[0]), typed)
		g.Expect(spelledAs(typed, all, func(string) client.ObjectKey { return client.ObjectKey{} })).To(ConsistOf(want[1]), typed)
	}
}

func TestAProjectHasItsOwnShootsOnly(t *testing.T) {
	ids := []string{"shoot--demo--web", "shoot--mydemo--web", "shoot--demo-x--web", "shoot-demo-old", "shoot-demo-x-old", "shoot-demo-old-one"}
	shoots := map[string]client.ObjectKey{
		"shoot-demo-old": {Namespace: "garden-demo", Name: "old"}, "shoot-demo-old-one": {Namespace: "garden-demo", Name: "old-one"},
		"shoot-demo-x-old": {Namespace: "garden-demo-x", Name: "old"},
	}
	for _, typed := range []string{"demo/", "garden-demo/"} {
		g, filter := NewWithT(t), Filter{Texts: []string{typed}}
		g.Expect(filter.spelled(ids, func(id string) client.ObjectKey { return shoots[id] }).all().UnsortedList()).
			To(ConsistOf("shoot--demo--web", "shoot-demo-old", "shoot-demo-old-one"), typed)
		g.Expect(filter.spelled(ids, noLookup).all().UnsortedList()).To(ConsistOf("shoot--demo--web", "shoot-demo-old"), typed)
	}
}

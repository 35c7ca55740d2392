package change

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
)

// To name an edited field after a restart, the baseline has a digest of each field. A value, such as a password in a
// providerConfig, could be guessed from a plain hash. So the digests are keyed with the UID of the Cluster resource: that is in no
// history, ShootState or dump, and whoever can read it can read the whole spec beside it.

// specDigests has a digest for each field that is set, by its path.
type specDigests struct {
	byField map[string]string
	keyID   string
}

const (
	// fieldDepth gives paths such as kubernetes.kubeAPIServer.featureGates and provider.workers[gpu].machine.
	fieldDepth = 3
	// maxNamedItems is the most pools or extensions that are told apart. A longer list is one field.
	maxNamedItems = 20
	// isSet stands for an item of a list, whose fields have digests of their own.
	isSet = "set"
)

func digestSpec(spec *gardencorev1beta1.ShootSpec, key string) specDigests {
	if key == "" {
		return specDigests{}
	}
	digest := func(path string, value any) string {
		mac := hmac.New(sha256.New, []byte(key))
		// What was decoded from JSON encodes.
		_ = json.NewEncoder(mac).Encode([]any{path, value})
		return hex.EncodeToString(mac.Sum(nil)[:4])
	}
	d := specDigests{byField: map[string]string{}, keyID: digest("", specShape())}
	var walk func(path string, value reflect.Value, depth int)
	walk = func(path string, value reflect.Value, depth int) {
		if value.IsZero() {
			return
		}
		value = reflect.Indirect(value)
		switch names := itemNames(value.Interface()); {
		case len(names) > 0 && len(names) <= maxNamedItems:
			for i, name := range names {
				d.byField[path+"["+name+"]"] = isSet
				walk(path+"["+name+"]", value.Index(i), depth)
			}
		case depth < fieldDepth && isGardeners(value.Type()):
			for field, inner := range value.Fields() {
				if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == "" {
					walk(path, inner, depth)
				} else {
					walk(strings.TrimPrefix(path+"."+name, "."), inner, depth+1)
				}
			}
		default:
			d.byField[path] = digest(path, value.Interface())
		}
	}
	walk("", reflect.ValueOf(withoutOtherKinds(spec)), 0)
	return d
}

// isGardeners is true for a struct of Gardener's API. Only their fields are named: the keys of a map or of a providerConfig are
// the owner's data.
func isGardeners(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.PkgPath() == reflect.TypeFor[gardencorev1beta1.ShootSpec]().PkgPath()
}

func itemNames(list any) []string {
	switch items := list.(type) {
	case []gardencorev1beta1.Worker:
		return lo.Map(items, func(pool gardencorev1beta1.Worker, _ int) string { return pool.Name })
	case []gardencorev1beta1.Extension:
		return lo.Map(items, func(extension gardencorev1beta1.Extension, _ int) string { return extension.Type })
	}
	return nil
}

// withoutOtherKinds returns a copy without the fields whose edits are changes of another kind.
func withoutOtherKinds(spec *gardencorev1beta1.ShootSpec) *gardencorev1beta1.ShootSpec {
	spec = spec.DeepCopy()
	spec.SeedName, spec.Kubernetes.Version = nil, ""
	if spec.Hibernation != nil {
		spec.Hibernation.Enabled = nil
	}
	for i := range spec.Provider.Workers {
		pool := &spec.Provider.Workers[i]
		pool.Machine.Image = &gardencorev1beta1.ShootMachineImage{ProviderConfig: lo.FromPtr(pool.Machine.Image).ProviderConfig}
		if pool.Kubernetes != nil {
			pool.Kubernetes.Version = nil
			if *pool.Kubernetes == (gardencorev1beta1.WorkerKubernetes{}) {
				pool.Kubernetes = nil
			}
		}
	}
	return spec
}

// specShape lists the fields that this release knows. One that knows more gets other digests for the same spec, and must not
// take that for an edit.
var specShape = sync.OnceValue(func() (tags []string) {
	seen := map[reflect.Type]bool{}
	var walk func(reflect.Type)
	walk = func(t reflect.Type) {
		switch kind := t.Kind(); {
		case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Map:
			walk(t.Elem())
		case isGardeners(t) && !seen[t]:
			seen[t] = true
			for field := range t.Fields() {
				tags = append(tags, field.Tag.Get("json"))
				walk(field.Type)
			}
		}
	}
	walk(reflect.TypeFor[gardencorev1beta1.ShootSpec]())
	return tags
})

// editedFields returns the paths whose digests differ, sorted. A pool that comes or goes is named without its fields.
func editedFields(before, after map[string]string) (fields []string) {
	paths := lo.UniqKeys(before, after)
	slices.Sort(paths)
	for _, path := range paths {
		within := func(outer string) bool {
			return strings.HasPrefix(path, outer+".") || strings.HasPrefix(path, outer+"[")
		}
		if before[path] != after[path] && !slices.ContainsFunc(fields, within) {
			fields = append(fields, path)
		}
	}
	return fields
}

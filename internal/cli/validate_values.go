package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/gardener/gardener/pkg/utils"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

// deploymentKinds are the kinds that install our chart, each with the path of the chart's values.
var deploymentKinds = []struct {
	kind schema.GroupVersionKind
	path string
}{
	{schema.GroupVersionKind{Group: "core.gardener.cloud", Version: "v1", Kind: "ControllerDeployment"}, "helm.values"},
	{schema.GroupVersionKind{Group: "operator.gardener.cloud", Version: "v1alpha1", Kind: "Extension"}, "spec.deployment.extension.values"},
}

// chartValues is the part of the chart's values that makes up the ControllerConfiguration.
type chartValues struct {
	Config    map[string]any  `json:"config"`
	Overrides []chartOverride `json:"overrides"`
}

// validateDeployments checks the Helm values of the objects that install our chart. They are recognised by their name,
// because the charts of other extensions have a value "config" too.
func validateDeployments(ctx context.Context, store *dump.Store, notes *query.Notes) (results []validated, _ error) {
	for _, deployment := range deploymentKinds {
		found, err := query.ListMetadata(ctx, store, deployment.kind)
		if err != nil {
			return nil, err
		}
		for _, item := range found {
			if !strings.Contains(item.Name, v1alpha1.ExtensionType) {
				continue
			}
			of, object := fmt.Sprintf("%s %q", deployment.kind.Kind, item.Name), &unstructured.Unstructured{}
			object.SetGroupVersionKind(deployment.kind)
			if err := store.Get(ctx, client.ObjectKeyFromObject(&item), object); err != nil {
				return nil, err
			}
			checked, err := validateValues(object, deployment.path, of, notes)
			if err != nil {
				return nil, fmt.Errorf("%s of %s: %w", deployment.path, of, err)
			}
			results = append(results, checked...)
		}
	}
	return results, nil
}

// validateValues checks the config by itself, and then with each override merged over it, as a matching seed gets it.
func validateValues(object *unstructured.Unstructured, path, of string, notes *query.Notes) (results []validated, _ error) {
	fields, _, err := unstructured.NestedMap(object.Object, strings.Split(path, ".")...)
	if err != nil {
		return nil, err
	}
	var values chartValues
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &values); err != nil {
		return nil, fmt.Errorf("config must be a map, and overrides a list of maps: %w", err)
	}
	if values.Config == nil {
		notes.Addf("%s of %s has no config, so the defaults apply.", path, of)
	}
	add := func(path string, override map[string]any) {
		// What was decoded from JSON can be encoded again.
		data, _ := json.Marshal(utils.MergeMaps(values.Config, override))
		results = append(results, validateOperator(path+".config of "+of, data))
	}
	add(path, nil)
	if results[0].err != nil {
		// Each override would repeat the same errors.
		return results, nil
	}
	for i, override := range values.Overrides {
		if override.Values.Config != nil {
			add(fmt.Sprintf("%s.overrides[%d].values", path, i), override.Values.Config)
			if last := &results[len(results)-1]; last.err == nil && restrainsByLabel(values.Config, values.Overrides, i) {
				last.err = errRestrainsByLabel
			}
		}
	}
	return results, nil
}

// chartOverride is an entry of the chart's value overrides.
type chartOverride struct {
	SeedLabels labels.Set  `json:"seedLabels"`
	Values     chartValues `json:"values"`
}

var errRestrainsByLabel = errors.New("repairs depend on seedLabels, which gardenlet removes, so seeds without them would repair nothing; use seedNames")

// restrainsByLabel reports whether a seed that repairs would repair differently, or not at all, if it had the override's
// labels. The chart stops such a seed's repairs. The seeds tried are one with no override, and one for each other override.
func restrainsByLabel(base map[string]any, overrides []chartOverride, index int) bool {
	selector := overrides[index].SeedLabels.AsSelector()
	repairsWith := func(first, second int) *v1alpha1.Remediation {
		merged := base
		for i, override := range overrides {
			if i == first || i == second {
				merged = utils.MergeMaps(merged, override.Values.Config)
			}
		}
		return repairSettings(merged)
	}
	for other := -1; other < len(overrides) && !selector.Empty(); other++ {
		if other >= 0 && selector.Matches(overrides[other].SeedLabels) {
			continue
		}
		if without := repairsWith(other, other); without != nil && !reflect.DeepEqual(without, repairsWith(other, index)) {
			return true
		}
	}
	return false
}

// repairSettings returns nil unless the configuration is valid and lets nodes be repaired.
func repairSettings(written map[string]any) *v1alpha1.Remediation {
	data, _ := json.Marshal(written)
	operator, err := config.DecodeOperator(data)
	if err != nil || operator.Conditions.Target == v1alpha1.TargetNone || operator.Remediation.Mode != v1alpha1.ModeEnabled {
		return nil
	}
	return &operator.Remediation
}

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/document"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/dump"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/settings"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// maxManifestBytes has room for all the Shoots of a large project.
const maxManifestBytes = 16 << 20

func newValidate() *cobra.Command {
	return &cobra.Command{
		Use:   "validate FILE...",
		Short: "Check a CareConfig, a ControllerConfiguration or a Shoot",
		Long: `Check configurations as the operator does, expressions included. A FILE holds a
CareConfig, a ControllerConfiguration, or Shoots whose providerConfig for
shoot-care is checked. - is standard input.

Exit codes: 0 all are valid, 2 not.`,
		Example: `  shootcare validate shoot.yaml
  kubectl get shoots -A -o yaml | shootcare validate -`,
		Args: cobra.MinimumNArgs(1),
		RunE: validate,
	}
}

// validated is one configuration, and what is wrong with it.
type validated struct {
	what string
	err  error
}

func validate(cmd *cobra.Command, paths []string) (outcome error) {
	for _, path := range paths {
		results, err := validateFile(cmd, path)
		if err != nil {
			complain(cmd, err)
			outcome = errReported
		}
		for _, result := range results {
			if result.err == nil {
				if err := say(cmd, "%s: %s is valid", dump.Name(path), result.what); err != nil {
					return err
				}
				continue
			}
			problems := []error{result.err}
			if several := utilerrors.Aggregate(nil); errors.As(result.err, &several) {
				problems = several.Errors()
			}
			for _, problem := range problems {
				complain(cmd, fmt.Errorf("%s: %s: %w", dump.Name(path), result.what, problem))
			}
			outcome = errReported
		}
	}
	return outcome
}

func validateFile(cmd *cobra.Command, path string) ([]validated, error) {
	data, err := dump.Read(cmd.InOrStdin(), path, maxManifestBytes)
	if err != nil {
		return nil, err
	}
	if len(data) > maxManifestBytes {
		return nil, fmt.Errorf("%s: the file is larger than the limit of %d MiB", dump.Name(path), maxManifestBytes>>20)
	}
	kind, notConfig := kindOfConfig(cmd, path, data)
	switch kind {
	case settings.KindOperator:
		_, err := settings.DecodeOperator(data)
		return []validated{{kind, err}}, nil
	case settings.KindOwner:
		_, err := settings.DecodeOwner(data)
		return []validated{{kind, err}}, nil
	}
	store, err := dump.Parse(path, data)
	if err != nil {
		return nil, err
	}
	if err := document.RefuseTags(data); err != nil {
		return nil, fmt.Errorf("%s: %w", dump.Name(path), err)
	}
	results, err := validateManifests(cmd, store)
	switch {
	case err != nil:
	case store.Configurations > 0 && notConfig == nil && !strings.HasSuffix(kind, "List"):
		err = errKind(kind)
	case store.Configurations > 0:
		err = fmt.Errorf("a configuration must be alone in its file: %w", cmp.Or(notConfig, errors.New("this one is in a list")))
	case len(results) == 0:
		err = fmt.Errorf("there is no %s, no %s, and no Shoot that has type: %s in spec.extensions", settings.KindOwner, settings.KindOperator, v1alpha1.ExtensionType)
	default:
		return results, nil
	}
	return results, fmt.Errorf("%s: %w", dump.Name(path), err)
}

// validateManifests reads our part of each object strictly: a misspelt or misplaced key would leave the defaults in force.
func validateManifests(cmd *cobra.Command, store *dump.Store) ([]validated, error) {
	shoots, extensions := &unstructured.UnstructuredList{}, &unstructured.UnstructuredList{}
	shoots.SetGroupVersionKind(gardencorev1beta1.SchemeGroupVersion.WithKind("ShootList"))
	extensions.SetGroupVersionKind(extensionsv1alpha1.SchemeGroupVersion.WithKind("ExtensionList"))
	if err := errors.Join(store.List(cmd.Context(), shoots), store.List(cmd.Context(), extensions)); err != nil {
		return nil, err
	}
	var results []validated
	// add decodes the entry into a struct, of which config is the providerConfig.
	add := func(path, of string, entry, into any, config **runtime.RawExtension) {
		fields, _ := entry.(map[string]any)
		if fields["type"] != v1alpha1.ExtensionType {
			return
		}
		switch err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(fields, into, true); {
		case err != nil:
			results = append(results, validated{path + " of " + of, err})
		case *config == nil:
			note(cmd, "%s of %s has no providerConfig, so the defaults apply.", path, of)
			results = append(results, validated{path + " of " + of, nil})
		default:
			_, err = settings.DecodeOwner((*config).Raw)
			results = append(results, validated{path + ".providerConfig of " + of, err})
		}
	}
	for _, shoot := range shoots.Items {
		entries, _, _ := unstructured.NestedSlice(shoot.Object, "spec", "extensions")
		of := fmt.Sprintf("Shoot %q", strings.TrimPrefix(shoot.GetNamespace()+"/"+shoot.GetName(), "/"))
		for i, entry := range entries {
			var extension gardencorev1beta1.Extension
			add(fmt.Sprintf("spec.extensions[%d]", i), of, entry, &extension, &extension.ProviderConfig)
		}
	}
	for _, extension := range extensions.Items {
		var spec extensionsv1alpha1.ExtensionSpec
		add("spec", fmt.Sprintf("the Extension in %q", extension.GetNamespace()), extension.Object["spec"], &spec, &spec.ProviderConfig)
	}
	return results, nil
}

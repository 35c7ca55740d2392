package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// maxManifestBytes has room for 10,000 Shoots, also as kubectl indents JSON.
const maxManifestBytes = 512 << 20

func newValidate() *cobra.Command {
	return &cobra.Command{
		Use:   "validate FILE...",
		Short: "Check a CareConfig, a ControllerConfiguration or a Shoot",
		Long: `Check configurations as the operator does, expressions included. A FILE holds a
CareConfig, a ControllerConfiguration, or Shoots whose providerConfig for
shoot-care is checked, also against their worker pools. In a
ControllerDeployment or a gardener-operator Extension that has shoot-care in its
name, the config in the Helm values is checked, and again with each override.
- is standard input. A FILE may have 512 MiB, which is room for 10,000 Shoots.

Values are checked only once the file has no unknown field and no wrong type.

A warning names what is valid but unlikely to be meant: a selector that matches
no node, or a silent node that is replaced before its drain can be forced.

Exit codes: 0 all are valid, with or without warnings, 2 at least one is not.`,
		Example: `  shootcare validate shoot.yaml
  kubectl get shoots -A -o yaml | shootcare validate -`,
		RunE: validate,
	}
}

// validated is one configuration, and what is wrong with it.
type validated struct {
	what     string
	warnings []string
	err      error
}

func validate(cmd *cobra.Command, paths []string) (outcome error) {
	if len(paths) == 0 {
		return errors.New("give a FILE, or - for standard input")
	}
	for _, path := range paths {
		var notes query.Notes
		results, err := validateFile(cmd.Context(), cmd.InOrStdin(), path, &notes)
		if tell(cmd, notes); err != nil {
			complain(cmd, err)
			outcome = errReported
		}
		for _, result := range results {
			for _, warning := range result.warnings {
				cmd.PrintErrln("warning: " + text.Line(fmt.Sprintf("%s: %s: %s", dump.Name(path), result.what, warning), maxMessageBytes))
			}
			for _, problem := range config.Problems(result.err) {
				complain(cmd, fmt.Errorf("%s: %s: %w", dump.Name(path), result.what, problem))
				outcome = errReported
			}
			if result.err == nil {
				if err := say(cmd, "%s: %s is valid", dump.Name(path), result.what); err != nil {
					return err
				}
			}
		}
	}
	return outcome
}

func validateFile(ctx context.Context, stdin io.Reader, path string, notes *query.Notes) ([]validated, error) {
	data, err := readManifests(stdin, path)
	if err != nil {
		return nil, err
	}
	kind, notConfig := kindOfConfig(path, data, notes)
	switch kind {
	case config.KindOperator:
		return []validated{validateOperator(kind, data)}, nil
	case config.KindOwner:
		warnings, err := config.ValidateOwner(ctx, data, nil)
		return []validated{{kind, warnings, err}}, nil
	}
	store, err := dump.ParseManifests(path, data, reduceShoot)
	if err != nil {
		return nil, err
	}
	results, err := validateManifests(ctx, store, notes)
	deployments, deploymentsErr := validateDeployments(ctx, store, notes)
	results, err = append(results, deployments...), errors.Join(err, deploymentsErr)
	switch {
	case err != nil:
	case store.Configurations > 0 && notConfig == nil && !strings.HasSuffix(kind, "List"):
		err = errKind(kind)
	case store.Configurations > 0:
		err = fmt.Errorf("a configuration must be alone in its file: %w", cmp.Or(notConfig, errors.New("this one is in a list")))
	case len(results) == 0:
		err = fmt.Errorf("there is no %s, no %s, no Shoot that has type: %s in spec.extensions, "+
			"and no ControllerDeployment or gardener-operator Extension with %[3]s in its name", config.KindOwner, config.KindOperator, v1alpha1.ExtensionType)
	default:
		return results, nil
	}
	return results, fmt.Errorf("%s: %w", dump.Name(path), err)
}

func readManifests(stdin io.Reader, path string) ([]byte, error) {
	if info, err := os.Stat(path); path == dump.Stdin || err != nil || info.Size() <= maxManifestBytes {
		if data, err := dump.Read(stdin, path, maxManifestBytes); err != nil || len(data) <= maxManifestBytes {
			return data, err
		}
	}
	return nil, fmt.Errorf("%s: the file is larger than the limit of %d MiB; validate the Shoots of one project at a time", dump.Name(path), maxManifestBytes>>20)
}

// reduceShoot leaves of a Shoot what validateManifests reads, which is a small part.
func reduceShoot(object *unstructured.Unstructured) {
	spec, isMap := object.Object["spec"].(map[string]any)
	if !isMap || object.GroupVersionKind() != query.ShootKind {
		return
	}
	object.SetAnnotations(nil)
	object.Object["spec"] = map[string]any{"extensions": spec["extensions"], "provider": spec["provider"]}
	delete(object.Object, "status")
}

func validateOperator(what string, data []byte) validated {
	operator, err := config.DecodeOperator(data)
	if err != nil {
		return validated{what: what, err: err}
	}
	return validated{what: what, warnings: operator.Warnings()}
}

// validateManifests reads our part of each object strictly: a misspelt or misplaced key would leave the defaults in force.
func validateManifests(ctx context.Context, store *dump.Store, notes *query.Notes) ([]validated, error) {
	extensions := &unstructured.UnstructuredList{}
	extensions.SetGroupVersionKind(extensionsv1alpha1.SchemeGroupVersion.WithKind("ExtensionList"))
	shoots, err := query.ListMetadata(ctx, store, query.ShootKind)
	if err := errors.Join(err, store.List(ctx, extensions)); err != nil {
		return nil, err
	}
	var results []validated
	// add validates one entry, if it is for our extension. It decodes the entry into the struct into, of which providerConfig is
	// a field.
	add := func(path, of string, entry, into any, providerConfig **runtime.RawExtension, provider *gardencorev1beta1.Provider) {
		fields, _ := entry.(map[string]any)
		entryType, _ := fields["type"].(string)
		if text.Nearest(entryType, []string{v1alpha1.ExtensionType}) == "" {
			return
		}
		_, named := fields["providerConfig"]
		result := validated{what: path + " of " + of, err: runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(fields, into, true)}
		switch {
		case entryType != v1alpha1.ExtensionType:
			result.err = field.Invalid(field.NewPath("type"), entryType, fmt.Sprintf("did you mean %q?", v1alpha1.ExtensionType))
		case result.err != nil:
		case *providerConfig == nil && named:
			result.err = field.Required(field.NewPath("providerConfig"), "give a CareConfig, or leave the field out for the defaults")
		case *providerConfig == nil:
			notes.Addf("%s has no providerConfig, so the defaults apply.", result.what)
		default:
			result.what = path + ".providerConfig of " + of
			result.warnings, result.err = config.ValidateOwner(ctx, (*providerConfig).Raw, provider)
		}
		results = append(results, result)
	}
	for _, item := range shoots {
		// Decoded all at once, the Shoots of a garden would take several times the memory.
		shoot := &unstructured.Unstructured{}
		shoot.SetGroupVersionKind(query.ShootKind)
		if err := store.Get(ctx, client.ObjectKeyFromObject(&item), shoot); err != nil {
			return nil, err
		}
		var typed struct {
			// Provider is nil in a patch. The worker pools are then unknown.
			Provider *gardencorev1beta1.Provider `json:"provider"`
		}
		spec, _ := shoot.Object["spec"].(map[string]any)
		of := fmt.Sprintf("Shoot %q", strings.TrimPrefix(shoot.GetNamespace()+"/"+shoot.GetName(), "/"))
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(spec, &typed); err != nil {
			return nil, fmt.Errorf("spec.provider of %s: %w", of, err)
		}
		entries, _ := spec["extensions"].([]any)
		for i, entry := range entries {
			var extension gardencorev1beta1.Extension
			add(fmt.Sprintf("spec.extensions[%d]", i), of, entry, &extension, &extension.ProviderConfig, typed.Provider)
		}
	}
	for _, extension := range extensions.Items {
		var spec extensionsv1alpha1.ExtensionSpec
		add("spec", fmt.Sprintf("the Extension in %q", extension.GetNamespace()), extension.Object["spec"], &spec, &spec.ProviderConfig, nil)
	}
	return results, nil
}

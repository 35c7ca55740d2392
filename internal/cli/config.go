package cli

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// configs are the files of --config.
type configs struct {
	operator *config.Operator
	// operatorFile is the ControllerConfiguration as it was read. It is nil if none was given, and operator then has the
	// defaults.
	operatorFile []byte
	// owner is a CareConfig that stands in for the shoot's own, or nil.
	owner []byte
}

func addConfigFlag(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVar(paths, "config", nil, "ControllerConfiguration or CareConfig `FILE`")
}

// loadConfigs reads at most one ControllerConfiguration and one CareConfig. Without a ControllerConfiguration, the defaults
// apply.
func loadConfigs(stdin io.Reader, paths []string, notes *query.Notes) (c configs, err error) {
	for _, path := range paths {
		data, err := dump.Read(stdin, path, config.MaxBytes)
		if err != nil {
			return c, err
		}
		kind, err := kindOfConfig(path, data, notes)
		switch {
		case err != nil:
		case kind == config.KindOwner && c.owner == nil:
			c.owner = data
			_, err = config.DecodeOwner(data)
		case kind == config.KindOperator && c.operator == nil:
			c.operatorFile = data
			c.operator, err = config.DecodeOperator(data)
		case kind == config.KindOwner, kind == config.KindOperator:
			err = fmt.Errorf("this is a second %s; give --config once for each kind", kind)
		default:
			err = errKind(kind)
		}
		if err != nil {
			return c, fmt.Errorf("%s: %w", dump.Name(path), err)
		}
	}
	if c.operator == nil {
		c.operator, err = config.DecodeOperator(nil)
	}
	return c, err
}

// addSaved reads a dump's configuration, unless there is one of its kind already. The version that saved it may have accepted
// what this one refuses. It then counts as it would for the controller, so that the dump can still be judged.
func (c *configs) addSaved(path string, notes *query.Notes) error {
	data, err := dump.Read(nil, path, config.MaxBytes)
	if err != nil {
		return err
	}
	var refusal error
	kind, _ := config.KindOf(data)
	switch isOwners := kind == config.KindOwner || kind != config.KindOperator && filepath.Base(path) == ownerFile; {
	case isOwners && c.owner == nil:
		c.owner = data
		_, refusal = config.DecodeOwner(data)
	case !isOwners && c.operatorFile == nil:
		c.operatorFile = data
		if c.operator, refusal = config.DecodeOperator(data); refusal != nil {
			c.operator = config.SalvageOperator(data, refusal)
		}
	}
	if refusal != nil {
		notes.Addf("%s is not valid, and the verdict is what the controller would make of that. "+
			"Give a corrected copy with --config: %v", path, refusal)
	}
	return nil
}

func errKind(kind string) error {
	return fmt.Errorf("kind is %q, but must be %s or %s", kind, config.KindOperator, config.KindOwner)
}

// kindOfConfig returns the kind that the file declares. A file without one is a ControllerConfiguration, as it is for the
// operator.
func kindOfConfig(path string, data []byte, notes *query.Notes) (string, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return "", fmt.Errorf("the file is empty, but must be a %s or a %s", config.KindOperator, config.KindOwner)
	}
	kind, err := config.KindOf(data)
	if err == nil && kind == "" {
		notes.Addf("%s has no kind, and is read as a %s.", dump.Name(path), config.KindOperator)
		return config.KindOperator, nil
	}
	return kind, err
}

// resolve returns the shoot's settings. A CareConfig from a file replaces the one on the Extension and the one on the
// garden's Shoot, whose mode and pauses would otherwise still apply.
func (c configs) resolve(s *snapshot.Snapshot) *config.Settings {
	if c.owner == nil {
		return config.NewResolver(c.operator).Resolve(s)
	}
	supposed := *s
	supposed.Shoot = s.Shoot.DeepCopy()
	supposed.Shoot.Spec.Extensions = nil
	supposed.Garden.Shoot, supposed.Extension = nil, &extensionsv1alpha1.Extension{}
	supposed.Extension.Spec.DefaultSpec = extensionsv1alpha1.DefaultSpec{Type: v1alpha1.ExtensionType, ProviderConfig: &runtime.RawExtension{Raw: c.owner}}
	return config.NewResolver(c.operator).Resolve(&supposed)
}

// operatorToSave returns the operator's configuration, if one was given, without the addresses that it notifies and without the
// texts of its pauses.
func (c configs) operatorToSave() ([]byte, error) {
	if c.operatorFile == nil {
		return nil, nil
	}
	saved := c.operator.ControllerConfiguration
	saved.SetGroupVersionKind(v1alpha1.SchemeGroupVersion.WithKind(config.KindOperator))
	saved.Notifications, saved.Remediation.PauseRequests = nil, dump.RedactedPauses(saved.Remediation.PauseRequests)
	return yaml.Marshal(saved)
}

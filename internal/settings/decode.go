package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/customcheck"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/document"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// MaxBytes is the size of the largest configuration.
const MaxBytes = 256 << 10

var errTooLarge = fmt.Errorf("the configuration is larger than the limit of %d KiB", MaxBytes>>10)

// The kinds of configuration.
const (
	KindOperator = "ControllerConfiguration"
	KindOwner    = "CareConfig"
)

// Operator is a valid ControllerConfiguration, with its defaults filled in and its checks compiled.
type Operator struct {
	v1alpha1.ControllerConfiguration
	policies []Policy
	checks   []*customcheck.Check
}

// Owner is a valid CareConfig, with its defaults filled in and its checks compiled.
type Owner struct {
	v1alpha1.CareConfig
	policies []Policy
	checks   []*customcheck.Check
}

// DecodeOperator reads a ControllerConfiguration from YAML or JSON. No data gives the defaults.
func DecodeOperator(data []byte) (*Operator, error) {
	o := &Operator{}
	if err := decode(data, KindOperator, &o.ControllerConfiguration); err != nil {
		return nil, err
	}
	var err error
	if o.policies, o.checks, err = compile(o.Remediation, o.Checks, v1alpha1.OriginOperator); err != nil {
		return nil, err
	}
	return o, nil
}

// DecodeOwner reads a CareConfig from YAML or JSON. No data gives the defaults.
func DecodeOwner(data []byte) (*Owner, error) {
	o := &Owner{}
	if err := decode(data, KindOwner, &o.CareConfig); err != nil {
		return nil, err
	}
	var err error
	if o.policies, o.checks, err = compile(o.Remediation, o.Checks, v1alpha1.OriginOwner); err != nil {
		return nil, err
	}
	return o, nil
}

// KindOf returns the kind that a configuration declares, which may be none.
func KindOf(data []byte) (string, error) {
	_, declared, err := onlyDocument(data)
	return declared.Kind, err
}

type configuration interface {
	Default()
	Validate() field.ErrorList
}

func decode(data []byte, kind string, into configuration) error {
	raw, declared, err := onlyDocument(data)
	if err != nil {
		return err
	}
	if want := v1alpha1.SchemeGroupVersion.String(); declared.APIVersion != "" && declared.APIVersion != want {
		return field.NotSupported(field.NewPath("apiVersion"), declared.APIVersion, []string{want})
	}
	if declared.Kind != "" && declared.Kind != kind {
		return field.NotSupported(field.NewPath("kind"), declared.Kind, []string{kind})
	}
	if err := document.RefuseTags(data); err != nil {
		return err
	}
	if errs := assign(raw, reflect.ValueOf(into).Elem(), nil); len(errs) > 0 {
		return errs.ToAggregate()
	}
	into.Default()
	return into.Validate().ToAggregate()
}

// onlyDocument returns the one document in data as JSON. A second is refused, because it would be ignored.
func onlyDocument(data []byte) (json.RawMessage, metav1.TypeMeta, error) {
	var declared metav1.TypeMeta
	if len(data) > MaxBytes {
		return nil, declared, errTooLarge
	}
	values, err := document.Decode(data, MaxBytes)
	values = slices.DeleteFunc(values, func(value any) bool { return value == nil })
	switch {
	case errors.Is(err, document.ErrAliases):
		return nil, declared, fmt.Errorf("%w, %w", err, errTooLarge)
	case err != nil:
		return nil, declared, err
	case len(values) == 0:
		return json.RawMessage(null), declared, nil
	case len(values) > 1:
		return nil, declared, errors.New("there is more than one document, but a configuration is exactly one")
	}
	only, err := json.Marshal(values[0])
	if err != nil {
		return nil, declared, err
	}
	if err := json.Unmarshal(only, &declared); err != nil {
		return nil, declared, errors.New("a configuration is a map of fields, whose apiVersion and kind are text")
	}
	return only, declared, nil
}

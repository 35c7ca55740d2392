package config

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/document"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/expression"
)

// MaxBytes is the size of the largest configuration.
const MaxBytes = 256 << 10

// maxErrors is how many faults of one configuration are reported.
const maxErrors = 100

var errTooLarge = fmt.Errorf("the configuration is larger than the limit of %d KiB", MaxBytes>>10)

// The kinds of configuration.
const (
	KindOperator = "ControllerConfiguration"
	KindOwner    = "CareConfig"
)

// Operator is a valid ControllerConfiguration, with its defaults filled in and its checks compiled.
type Operator struct {
	v1alpha1.ControllerConfiguration
	// Invalid is set by SalvageOperator: what was written has this fault, and this is only the usable part of it.
	Invalid error `json:"-"`

	policies []Policy
	floor    Floor
	checks   []*expression.Check
}

// Owner is a CareConfig with the built-in defaults filled in and its checks compiled.
type Owner struct {
	v1alpha1.CareConfig
	// written are the policies without defaults, since what they omit comes from the operator's.
	written  []v1alpha1.Policy
	policies []Policy
	checks   []*expression.Check
	// uncompiled says which expressions do not compile. Their checks report that, and the rest of the configuration still
	// applies.
	uncompiled field.ErrorList
}

// DecodeOperator reads a ControllerConfiguration from YAML or JSON. No data gives the defaults.
func DecodeOperator(data []byte) (*Operator, error) {
	o := &Operator{}
	if err := decode(data, KindOperator, &o.ControllerConfiguration); err != nil {
		return nil, err
	}
	o.Default()
	if errs := o.Validate(); len(errs) > 0 {
		return nil, aggregate(errs)
	}
	var policyErrs, checkErrs field.ErrorList
	o.policies, policyErrs = compilePolicies(o.Remediation.Policies, v1alpha1.OriginOperator)
	o.checks, checkErrs = compileChecks(context.Background(), o.Checks, v1alpha1.OriginOperator)
	if errs := slices.Concat(policyErrs, checkErrs); len(errs) > 0 {
		return nil, aggregate(errs)
	}
	o.floor = cmp.Or(floorOf(o.Remediation.Policies), Floor{MinHealthy: withDefaults(v1alpha1.Policy{}).MinHealthy})
	return o, nil
}

// DecodeOwner reads a CareConfig from YAML or JSON, all of whose expressions must compile. No data gives the defaults.
func DecodeOwner(data []byte) (*Owner, error) {
	o, err := decodeOwner(context.Background(), data)
	if err == nil && len(o.uncompiled) > 0 {
		return nil, aggregate(o.uncompiled)
	}
	return o, err
}

func decodeOwner(ctx context.Context, data []byte) (*Owner, error) {
	o := &Owner{}
	if err := decode(data, KindOwner, &o.CareConfig); err != nil {
		return nil, err
	}
	o.written = o.Remediation.DeepCopy().Policies
	o.Default()
	errs := o.Validate()
	if len(errs) == 0 {
		o.policies, errs = compilePolicies(o.Remediation.Policies, v1alpha1.OriginOwner)
	}
	if len(errs) > 0 {
		return nil, aggregate(errs)
	}
	o.checks, o.uncompiled = compileChecks(ctx, o.Checks, v1alpha1.OriginOwner)
	if len(o.checks) < len(o.Checks) {
		return nil, fmt.Errorf("compiling checks[%d]: %w", len(o.checks), ctx.Err())
	}
	return o, nil
}

// compileChecks returns fewer checks than it was given if the context ends.
func compileChecks(ctx context.Context, specs []v1alpha1.Check, origin v1alpha1.Origin) (checks []*expression.Check, errs field.ErrorList) {
	for i := 0; i < len(specs) && ctx.Err() == nil; i++ {
		check, problems := expression.Compile(specs[i], origin, field.NewPath("checks").Index(i))
		checks, errs = append(checks, check), append(errs, problems...)
	}
	return checks, errs
}

func aggregate(errs field.ErrorList) error {
	return errs[:min(len(errs), maxErrors)].ToAggregate()
}

// KindOf returns the kind that a configuration declares, which may be none.
func KindOf(data []byte) (string, error) {
	_, declared, err := onlyDocument(data, document.Decode)
	return declared.Kind, err
}

func decode[T any](data []byte, kind string, into *T) error {
	raw, declared, err := onlyDocument(data, document.DecodeWithoutTags)
	if err != nil {
		return err
	}
	if want := v1alpha1.SchemeGroupVersion.String(); declared.APIVersion != "" && declared.APIVersion != want {
		return field.NotSupported(field.NewPath("apiVersion"), declared.APIVersion, []string{want})
	}
	if declared.Kind != "" && declared.Kind != kind {
		return field.NotSupported(field.NewPath("kind"), declared.Kind, []string{kind})
	}
	return aggregate(assign(raw, reflect.ValueOf(into).Elem(), nil))
}

// onlyDocument returns the one document in data as JSON. A second is refused, because it would be ignored.
func onlyDocument(data []byte, parse func(data []byte, maxText int) ([]any, error)) (json.RawMessage, metav1.TypeMeta, error) {
	var declared metav1.TypeMeta
	if len(data) > MaxBytes {
		return nil, declared, errTooLarge
	}
	values, err := parse(data, MaxBytes)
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

package config

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// forcedDrainAfter is how long a node must have been not ready before its drain is forced.
const forcedDrainAfter = 5 * time.Minute

// ValidateShoot returns the warnings and errors for a Shoot's CareConfig, each with its path in the Shoot. It stops
// between two checks once the context has ended, with an error of the type field.ErrorTypeInternal.
func ValidateShoot(ctx context.Context, shoot *gardencorev1beta1.Shoot) (warnings []string, errs field.ErrorList) {
	for i, entry := range shoot.Spec.Extensions {
		if !isOurs(entry) || entry.ProviderConfig == nil {
			continue
		}
		path := field.NewPath("spec", "extensions").Index(i).Child("providerConfig")
		found, err := ValidateOwner(ctx, entry.ProviderConfig.Raw, &shoot.Spec.Provider)
		for _, warning := range found {
			warnings = append(warnings, path.String()+"."+warning)
		}
		for _, problem := range Problems(err) {
			switch inField, is := errors.AsType[*field.Error](problem); {
			case is:
				inField.Field = path.String() + "." + inField.Field
				errs = append(errs, inField)
			case errors.Is(problem, ctx.Err()):
				errs = append(errs, field.InternalError(path, problem))
			default:
				errs = append(errs, field.Invalid(path, field.OmitValueType{}, problem.Error()))
			}
		}
	}
	return warnings, errs
}

// ValidateOwner returns the warnings for a CareConfig, each starting with its path, or what is wrong with it. The
// provider has the Shoot's worker pools, and is nil if they are not known.
func ValidateOwner(ctx context.Context, data []byte, provider *gardencorev1beta1.Provider) ([]string, error) {
	owner, err := decodeOwner(ctx, data)
	if err != nil {
		return nil, err
	}
	errs := owner.uncompiled
	if provider != nil {
		errs = append(misspeltKeys(owner.policies, provider.Workers, nil), errs...)
		errs = append(owner.validatePools(PoolNames(&gardencorev1beta1.Shoot{Spec: gardencorev1beta1.ShootSpec{Provider: *provider}})), errs...)
	}
	if len(errs) > 0 {
		return nil, errs.ToAggregate()
	}
	return policyWarnings(owner.policies, provider), nil
}

// Warnings returns what is valid in the configuration but unlikely to be meant, each starting with its path.
func (o *Operator) Warnings() []string { return policyWarnings(o.policies, nil) }

// Problems splits an error of this package into its single problems.
func Problems(err error) []error {
	if several, is := errors.AsType[utilerrors.Aggregate](err); is {
		return several.Errors()
	}
	if err == nil {
		return nil
	}
	return []error{err}
}

func policyWarnings(policies []Policy, provider *gardencorev1beta1.Provider) []string {
	var warnings []string
	for i, policy := range policies {
		warn := func(child, format string, args ...any) {
			warnings = append(warnings, fmt.Sprintf("%s: policy %q %s", policiesPath.Index(i).Child(child), policy.Name, fmt.Sprintf(format, args...)))
		}
		switch {
		case !canSelect(policy.selector):
			warn("nodeSelector", "selects no node, because no labels can meet all its requirements")
		case provider != nil && !slices.ContainsFunc(provider.Workers, func(pool gardencorev1beta1.Worker) bool { return poolCanMatch(pool, policy.selector) }):
			warn("nodeSelector", "selects no node, unless nodes get labels that their worker pool does not give them")
		}
		if after, replaces := replacesSilentNode(policy.Policy); replaces && after < forcedDrainAfter && policy.Mode != v1alpha1.ModeDisabled {
			warn("unhealthyConditions", "replaces a silent node after %s; before %s the drain is not forced, and waits minutes for each Pod with a volume", after, forcedDrainAfter)
		}
	}
	return warnings
}

// silentConditions all turn Unknown when a kubelet stops reporting.
var silentConditions = []corev1.NodeConditionType{corev1.NodeReady, corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure}

// replacesSilentNode returns how soon the policy replaces a node that has stopped reporting. restartServices adds no time,
// because it is skipped: the node agent is silent too.
func replacesSilentNode(policy v1alpha1.Policy) (soonest time.Duration, replaces bool) {
	for _, rule := range policy.UnhealthyConditions {
		if rule.Status != corev1.ConditionUnknown || !slices.Contains(silentConditions, rule.Type) || len(rule.Reasons) > 0 && !slices.Contains(rule.Reasons, "NodeStatusUnknown") {
			continue
		}
		after := rule.Duration.Duration
		first := slices.IndexFunc(policy.Steps, func(step v1alpha1.Step) bool { return step.Kind() == rule.StartAt })
		for _, step := range policy.Steps[max(first, 0):] {
			if step.Template != nil {
				after += step.Timeout.Duration
			}
			if step.ReplaceMachine != nil && (!replaces || after < soonest) {
				soonest, replaces = after, true
			}
		}
	}
	return soonest, replaces
}

package v1alpha1

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// maxDuration is the longest duration that is accepted. It keeps sums of durations from overflowing.
const maxDuration = 365 * 24 * time.Hour

// Validate checks a defaulted configuration. It does not compile expressions.
func (c *ControllerConfiguration) Validate() field.ErrorList {
	conditions := field.NewPath("conditions")
	errs := slices.Concat(
		validateDuration(c.SyncPeriod, time.Second, field.NewPath("syncPeriod")),
		validateDuration(c.StaleExtensionThreshold, time.Second, field.NewPath("staleExtensionThreshold")),
		validateDuration(c.ManagedResourceProgressingThreshold, 0, field.NewPath("managedResourceProgressingThreshold")),
		validateOneOf(c.Conditions.Target, conditions.Child("target"), TargetExtension, TargetShoot, TargetNone),
		validateRemediation(c.Remediation, field.NewPath("remediation")),
		validateChecks(c.Checks, OriginOperator, field.NewPath("checks")),
		validateNotifications(c.Notifications, field.NewPath("notifications")),
	)
	for _, conditionType := range slices.Sorted(maps.Keys(c.Conditions.Thresholds)) {
		path := conditions.Child("thresholds", string(conditionType))
		errs = append(errs, validateOneOf(conditionType, path, slices.Sorted(maps.Keys(defaultThresholds))...)...)
		errs = append(errs, validateDuration(new(c.Conditions.Thresholds[conditionType]), 0, path)...)
	}
	for i, name := range c.Monitoring.RequiredStatefulSets {
		errs = append(errs, invalid(field.NewPath("monitoring", "requiredStatefulSets").Index(i), name, validation.IsDNS1123Subdomain(name))...)
	}
	return errs
}

// Validate checks a defaulted configuration. It does not compile expressions.
func (c *CareConfig) Validate() field.ErrorList {
	return append(
		validateRemediation(c.Remediation, field.NewPath("remediation")),
		validateChecks(c.Checks, OriginOwner, field.NewPath("checks"))...)
}

// when returns the error if the rule is broken. With it, the rules for an object can be written as one list.
func when(broken bool, err *field.Error) field.ErrorList {
	if broken {
		return field.ErrorList{err}
	}
	return nil
}

func validateDuration(d *metav1.Duration, least time.Duration, path *field.Path) field.ErrorList {
	if d != nil && (d.Duration < least || d.Duration > maxDuration) {
		return field.ErrorList{field.Invalid(path, d.Duration.String(), "must be at least "+least.String()+" and at most a year")}
	}
	return nil
}

func validateOneOf[T ~string](value T, path *field.Path, allowed ...T) field.ErrorList {
	return when(!slices.Contains(allowed, value), field.NotSupported(path, string(value), allowed))
}

// validateName checks the name of a list entry, and adds it to those seen in that list.
func validateName(name string, seen sets.Set[string], path *field.Path) field.ErrorList {
	switch {
	case name == "":
		return field.ErrorList{field.Required(path, "")}
	case seen.Has(name):
		return field.ErrorList{field.Duplicate(path, name)}
	}
	seen.Insert(name)
	return invalid(path, name, validation.IsValidLabelValue(name))
}

func invalid(path *field.Path, value string, problems []string) field.ErrorList {
	if len(problems) > 0 {
		return field.ErrorList{field.Invalid(path, value, problems[0])}
	}
	return nil
}

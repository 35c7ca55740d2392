package v1alpha1

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	maxPolicies            = 32
	maxUnhealthyConditions = 32
	maxSteps               = 10
)

var serviceName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9:_.@-]{0,127}$`)

func validateRemediation(r Remediation, path *field.Path) field.ErrorList {
	errs := validateOneOf(r.Mode, path.Child("mode"), ModeEnabled, ModeDryRun, ModeDisabled)
	if len(r.Policies) > maxPolicies {
		return append(errs, field.TooMany(path.Child("policies"), len(r.Policies), maxPolicies))
	}
	names := sets.New[string]()
	for i, policy := range r.Policies {
		at := path.Child("policies").Index(i)
		errs = slices.Concat(errs, validateName(policy.Name, names, at.Child("name")), validatePolicy(policy, at))
	}
	return errs
}

func validatePolicy(p Policy, path *field.Path) field.ErrorList {
	errs := slices.Concat(
		validateOneOf(p.Mode, path.Child("mode"), ModeEnabled, ModeDryRun, ModeDisabled),
		metav1validation.ValidateLabelSelector(&p.NodeSelector, metav1validation.LabelSelectorValidationOptions{}, path.Child("nodeSelector")),
		validateAmount(p.MinHealthy, path.Child("minHealthy")),
		validateAmount(p.MaxUnhealthy, path.Child("maxUnhealthy")),
		validateAmount(p.MaxConcurrent, path.Child("maxConcurrent")),
		validateDuration(p.HealthyDelay, 0, path.Child("healthyDelay")),
		validateDuration(p.StormCooldown, 0, path.Child("stormCooldown")),
	)
	if p.MinHealthy != nil && p.MaxUnhealthy != nil {
		errs = append(errs, field.Forbidden(path.Child("maxUnhealthy"), "give either minHealthy or maxUnhealthy, not both"))
	}
	if p.MaxPerHour != nil && *p.MaxPerHour < 0 {
		errs = append(errs, field.Invalid(path.Child("maxPerHour"), *p.MaxPerHour, "must not be negative"))
	}
	switch {
	case len(p.Steps) == 0:
		return append(errs, field.Required(path.Child("steps"), "name a step, leave the field out for the default ones, or say mode: DryRun"))
	case len(p.Steps) > maxSteps:
		return append(errs, field.TooMany(path.Child("steps"), len(p.Steps), maxSteps))
	case len(p.UnhealthyConditions) > maxUnhealthyConditions:
		return append(errs, field.TooMany(path.Child("unhealthyConditions"), len(p.UnhealthyConditions), maxUnhealthyConditions))
	}
	var kinds []StepKind
	for i, step := range p.Steps {
		at := path.Child("steps").Index(i)
		errs = append(errs, validateStep(step, at)...)
		if step.Template != nil && slices.ContainsFunc(p.Steps[:i], func(earlier Step) bool { return sameRemediator(earlier.Template, step.Template) }) {
			errs = append(errs, field.Forbidden(at.Child("template"), "an earlier step uses the same kind and namespace, so both would create the same object"))
		}
		kinds = append(kinds, step.Kind())
	}
	for i, condition := range p.UnhealthyConditions {
		errs = append(errs, validateUnhealthyCondition(condition, kinds, path.Child("unhealthyConditions").Index(i))...)
	}
	return errs
}

func sameRemediator(a, b *TemplateReference) bool {
	return a != nil && a.APIVersion == b.APIVersion && a.Kind == b.Kind && a.Namespace == b.Namespace
}

func validateAmount(amount *intstr.IntOrString, path *field.Path) field.ErrorList {
	if amount == nil || amount.Type == intstr.Int && amount.IntVal >= 0 {
		return nil
	}
	digits, isPercent := strings.CutSuffix(amount.StrVal, "%")
	if percent, err := strconv.Atoi(digits); isPercent && err == nil && percent >= 0 && percent <= 100 {
		return nil
	}
	return field.ErrorList{field.Invalid(path, amount.String(), "must be a whole number from 0, or a percentage from 0% to 100%")}
}

// healthyStates are what a healthy node reports. A rule that names one would replace every node in turn.
var healthyStates = map[corev1.NodeConditionType]corev1.ConditionStatus{
	corev1.NodeReady:              corev1.ConditionTrue,
	corev1.NodeDiskPressure:       corev1.ConditionFalse,
	corev1.NodeMemoryPressure:     corev1.ConditionFalse,
	corev1.NodePIDPressure:        corev1.ConditionFalse,
	corev1.NodeNetworkUnavailable: corev1.ConditionFalse,
}

func validateUnhealthyCondition(c UnhealthyCondition, steps []StepKind, path *field.Path) field.ErrorList {
	errs := slices.Concat(
		invalid(path.Child("type"), string(c.Type), validation.IsQualifiedName(string(c.Type))),
		validateOneOf(c.Status, path.Child("status"), corev1.ConditionTrue, corev1.ConditionFalse, corev1.ConditionUnknown),
		validateDuration(c.Duration, 0, path.Child("duration")),
	)
	if healthy, known := healthyStates[c.Type]; known && healthy == c.Status {
		errs = append(errs, field.Invalid(path.Child("status"), string(c.Status), "is what a healthy node reports for "+string(c.Type)))
	}
	if c.StartAt != "" {
		errs = append(errs, validateOneOf(c.StartAt, path.Child("startAt"), steps...)...)
	}
	return errs
}

func validateStep(s Step, path *field.Path) field.ErrorList {
	errs := validateDuration(s.Timeout, time.Second, path.Child("timeout"))
	kinds := 0
	if s.RestartServices != nil {
		kinds++
		for i, service := range s.RestartServices.Services {
			if !serviceName.MatchString(service) {
				errs = append(errs, field.Invalid(path.Child("restartServices", "services").Index(i), service, "must be the name of one systemd service"))
			}
		}
	}
	if s.ReplaceMachine != nil {
		kinds++
	}
	if s.Template != nil {
		kinds++
		errs = append(errs, validateTemplate(*s.Template, path.Child("template"))...)
	}
	if kinds != 1 {
		errs = append(errs, field.Invalid(path, field.OmitValueType{}, "must have exactly one of restartServices: {}, replaceMachine: {} and template"))
	}
	return errs
}

func validateTemplate(t TemplateReference, path *field.Path) field.ErrorList {
	errs := slices.Concat(
		validateKind(t.APIVersion, t.Kind, path),
		invalid(path.Child("namespace"), t.Namespace, validation.IsDNS1123Label(t.Namespace)),
		invalid(path.Child("name"), t.Name, validation.IsDNS1123Subdomain(t.Name)),
	)
	if created, found := strings.CutSuffix(t.Kind, "Template"); !found || created == "" {
		errs = append(errs, field.Invalid(path.Child("kind"), t.Kind, `must end in "Template"`))
	}
	// The extension is granted the right to create the kind, which must never be a Pod, a Secret or a role binding.
	if group := schema.FromAPIVersionAndKind(t.APIVersion, t.Kind).Group; !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io") {
		errs = append(errs, field.Invalid(path.Child("apiVersion"), t.APIVersion, "must be a remediator's own API group, not one of Kubernetes"))
	}
	return errs
}

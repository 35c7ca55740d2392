package v1alpha1

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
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
		when(p.MinHealthy != nil && p.MaxUnhealthy != nil, field.Forbidden(path.Child("maxUnhealthy"), "give either minHealthy or maxUnhealthy, not both")),
		when(ptr.Deref(p.MaxPerHour, 0) < 0, field.Invalid(path.Child("maxPerHour"), ptr.Deref(p.MaxPerHour, 0), "must not be negative")),
	)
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

// healthyStates are the well-known node conditions, with what a healthy node reports: those of Kubernetes, and those of
// node-problem-detector. A rule that names such a state would replace every node in turn.
var healthyStates = map[corev1.NodeConditionType]corev1.ConditionStatus{
	corev1.NodeReady:              corev1.ConditionTrue,
	corev1.NodeDiskPressure:       corev1.ConditionFalse,
	corev1.NodeMemoryPressure:     corev1.ConditionFalse,
	corev1.NodePIDPressure:        corev1.ConditionFalse,
	corev1.NodeNetworkUnavailable: corev1.ConditionFalse,
	"ContainerRuntimeUnhealthy":   corev1.ConditionFalse,
	"CorruptDockerOverlay2":       corev1.ConditionFalse,
	"FrequentContainerdRestart":   corev1.ConditionFalse,
	"FrequentDockerRestart":       corev1.ConditionFalse,
	"FrequentKubeletRestart":      corev1.ConditionFalse,
	"FrequentUnregisterNetDevice": corev1.ConditionFalse,
	"KernelDeadlock":              corev1.ConditionFalse,
	"KubeletUnhealthy":            corev1.ConditionFalse,
	"ReadonlyFilesystem":          corev1.ConditionFalse,
}

// validateConditionType refuses a misspelling of a well-known type. Its rule would match no node, and for Ready the default rules
// would apply instead, which may start a repair sooner.
func validateConditionType(conditionType corev1.NodeConditionType, path *field.Path) field.ErrorList {
	written := string(conditionType)
	if strings.EqualFold(written, "NotReady") || strings.EqualFold(written, "NodeReady") {
		return field.ErrorList{field.Invalid(path, written, `no node has this condition; did you mean "Ready", with the status False or Unknown?`)}
	}
	for known := range healthyStates {
		if known != conditionType && strings.EqualFold(string(known), written) {
			return field.ErrorList{field.Invalid(path, written, fmt.Sprintf("letter case matters; did you mean %q?", known))}
		}
	}
	return invalid(path, written, validation.IsQualifiedName(written))
}

// validateSooner checks a field that lets one step start before the rule's duration is over.
func validateSooner(after, duration *metav1.Duration, path *field.Path) field.ErrorList {
	if after != nil && duration != nil && after.Duration > duration.Duration {
		return field.ErrorList{field.Invalid(path, after.Duration.String(), "must not be longer than the rule's duration, "+duration.Duration.String())}
	}
	return validateDuration(after, 0, path)
}

func validateUnhealthyCondition(c UnhealthyCondition, steps []StepKind, path *field.Path) field.ErrorList {
	healthy, known := healthyStates[c.Type]
	errs := slices.Concat(
		validateConditionType(c.Type, path.Child("type")),
		validateOneOf(c.Status, path.Child("status"), corev1.ConditionTrue, corev1.ConditionFalse, corev1.ConditionUnknown),
		validateDuration(c.Duration, 0, path.Child("duration")),
		validateSooner(c.RestartAfter, c.Duration, path.Child("restartAfter")),
		validateSooner(c.PoweredOffAfter, c.Duration, path.Child("poweredOffAfter")),
		when(known && healthy == c.Status, field.Invalid(path.Child("status"), string(c.Status), "is what a healthy node reports for "+string(c.Type))),
		when(c.PoweredOffAfter != nil && c.Type != corev1.NodeReady, field.Forbidden(path.Child("poweredOffAfter"), "only a rule about Ready can have it")),
	)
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
	return append(errs, when(kinds != 1, field.Invalid(path, field.OmitValueType{}, "must have exactly one of restartServices: {}, replaceMachine: {} and template"))...)
}

func validateTemplate(t TemplateReference, path *field.Path) field.ErrorList {
	group := schema.FromAPIVersionAndKind(t.APIVersion, t.Kind).Group
	return slices.Concat(
		validateKind(t.APIVersion, t.Kind, path),
		invalid(path.Child("namespace"), t.Namespace, validation.IsDNS1123Label(t.Namespace)),
		invalid(path.Child("name"), t.Name, validation.IsDNS1123Subdomain(t.Name)),
		when(!strings.HasSuffix(t.Kind, "Template") || t.Kind == "Template", field.Invalid(path.Child("kind"), t.Kind, `must end in "Template"`)),
		// The extension is granted the right to create the kind, which must never be a Pod, a Secret or a role binding.
		when(!strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io"),
			field.Invalid(path.Child("apiVersion"), t.APIVersion, "must be a remediator's own API group, not one of Kubernetes")),
	)
}

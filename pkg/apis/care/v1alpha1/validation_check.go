package v1alpha1

import (
	"regexp"
	"slices"
	"strings"
	"time"

	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

const maxChecks = 50

var (
	apiVersionPattern = regexp.MustCompile(`^([a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?/)?[a-z][a-z0-9-]{0,62}$`)
	kindPattern       = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]{0,62}$`)
)

func validateChecks(checks []Check, origin Origin, path *field.Path) field.ErrorList {
	if len(checks) > maxChecks {
		return field.ErrorList{field.TooMany(path, len(checks), maxChecks)}
	}
	var errs field.ErrorList
	names := sets.New[string]()
	for i, check := range checks {
		at, ofSeed := path.Index(i), check.Cluster == CheckClusterSeed
		errs = slices.Concat(errs,
			validateName(check.Name, names, at.Child("name")),
			validateOneOf(check.Cluster, at.Child("cluster"), CheckClusterShoot, CheckClusterSeed),
			validateDuration(check.ProgressDeadline, time.Second, at.Child("progressDeadline")),
			validateCheckResources(check.Resources, at.Child("resources")),
			when(ofSeed && origin == OriginOwner, field.Forbidden(at.Child("cluster"), "only the operator's checks may read the seed")),
			when(ofSeed && check.Resources.Namespace != "",
				field.Forbidden(at.Child("resources", "namespace"), "a check of the seed reads the shoot's control-plane namespace")),
			when(ptr.Deref(check.MinCount, 0) < 0, field.Invalid(at.Child("minCount"), ptr.Deref(check.MinCount, 0), "must not be negative")))
	}
	return errs
}

func validateCheckResources(r CheckResources, path *field.Path) field.ErrorList {
	errs := append(validateKind(r.APIVersion, r.Kind, path),
		metav1validation.ValidateLabelSelector(&r.Selector, metav1validation.LabelSelectorValidationOptions{}, path.Child("selector"))...)
	if r.Namespace != "" {
		errs = append(errs, invalid(path.Child("namespace"), r.Namespace, validation.IsDNS1123Label(r.Namespace))...)
	}
	group := schema.FromAPIVersionAndKind(r.APIVersion, r.Kind).Group
	secret := (group == "" || group == "core") && strings.HasPrefix(strings.ToLower(r.Kind), "secret")
	return append(errs, when(secret, field.Forbidden(path.Child("kind"), "a check may not read Secrets"))...)
}

// validateKind admits no wildcard and no path, because kinds end up in RBAC rules and URLs.
func validateKind(apiVersion, kind string, path *field.Path) field.ErrorList {
	return slices.Concat(
		when(!apiVersionPattern.MatchString(apiVersion), field.Invalid(path.Child("apiVersion"), apiVersion, `must look like "v1" or "apps/v1"`)),
		when(!kindPattern.MatchString(kind), field.Invalid(path.Child("kind"), kind, `must be a kind, such as "Deployment"`)))
}

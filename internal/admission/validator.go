package admission

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"sync"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"golang.org/x/sync/semaphore"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	// validationTime is how long a request may wait and compile. It is well below webhookTimeout, so that the user gets
	// our warning and not just silence.
	validationTime = 5 * time.Second
	// slotsPerProject is how many CareConfigs of one project are validated at once. Each takes up to a core.
	slotsPerProject = 2
	// maxMessages bounds the errors, and the warnings, of one answer.
	maxMessages     = 20
	maxMessageBytes = 1024

	notValidated = "The CareConfig of shoot-care was accepted without validation, which took too long. Run shootcare validate on it."
)

// validator is the webhook's handler. It refuses a Shoot only for a fault in its CareConfig, never because the webhook itself has
// failed.
type validator struct {
	// validate is config.ValidateShoot.
	validate func(context.Context, *gardencorev1beta1.Shoot) ([]string, field.ErrorList)
	// slots has a *semaphore.Weighted for each project's namespace, so that costly expressions delay no other project.
	slots sync.Map
}

// Handle implements admission.Handler.
func (v *validator) Handle(ctx context.Context, request admission.Request) admission.Response {
	log := logf.FromContext(ctx)
	var shoot, old gardencorev1beta1.Shoot
	err := json.Unmarshal(request.Object.Raw, &shoot)
	if err == nil && len(request.OldObject.Raw) > 0 {
		err = json.Unmarshal(request.OldObject.Raw, &old)
	}
	if err != nil {
		log.Error(err, "Allowing a Shoot that cannot be decoded")
		return admission.Allowed("")
	}

	configs := careConfigs(&shoot)
	sameConfig := reflect.DeepEqual(configs, careConfigs(&old))
	if shoot.DeletionTimestamp != nil || len(configs) == 0 || sameConfig && slices.Equal(config.PoolNames(&shoot), config.PoolNames(&old)) {
		log.V(1).Info("Allowing a Shoot that is being deleted, or has no new CareConfig or pools")
		return admission.Allowed("")
	}

	ctx, cancel := context.WithTimeout(ctx, validationTime)
	defer cancel()
	warnings, errs := v.validateInTurn(ctx, request.Namespace, &shoot)
	if sameConfig && len(errs) > 0 {
		// The CareConfig is unchanged and only the pools differ. Errors that the old Shoot had too become warnings, since this
		// edit did not cause them.
		_, oldErrs := v.validateInTurn(ctx, request.Namespace, &old)
		errs = slices.DeleteFunc(errs, func(err *field.Error) bool {
			known := slices.ContainsFunc(oldErrs, func(old *field.Error) bool { return old.Field == err.Field && old.Type == err.Type })
			if known {
				warnings = append(warnings, err.Error())
			}
			return known
		})
	}
	if ctx.Err() != nil {
		log.Info("Allowing a Shoot whose validation took too long")
		return admission.Allowed("").WithWarnings(notValidated)
	}
	log.V(1).Info("Validated a CareConfig", "errors", len(errs), "warnings", len(warnings))
	return answer(shoot.Name, warnings, errs)
}

// validateInTurn waits for one of the project's slots. Its result means nothing once the context has ended.
func (v *validator) validateInTurn(ctx context.Context, namespace string, shoot *gardencorev1beta1.Shoot) ([]string, field.ErrorList) {
	stored, _ := v.slots.LoadOrStore(namespace, semaphore.NewWeighted(slotsPerProject))
	slots := stored.(*semaphore.Weighted)
	if slots.Acquire(ctx, 1) != nil {
		return nil, nil
	}
	defer slots.Release(1)
	return v.validate(ctx, shoot)
}

// answer refuses as the API server's own validation does, so that kubectl lists each field.
func answer(name string, warnings []string, errs field.ErrorList) admission.Response {
	response := admission.Allowed("")
	if len(errs) > 0 {
		status := apierrors.NewInvalid(gardencorev1beta1.Kind("Shoot"), name, errs[:min(len(errs), maxMessages)]).Status()
		response.Allowed, response.Result = false, &status
	}
	for _, warning := range warnings[:min(len(warnings), maxMessages)] {
		response.Warnings = append(response.Warnings, text.Line(warning, maxMessageBytes))
	}
	return response
}

// careConfigs returns the providerConfig of each enabled entry for our extension. They are decoded, because a client
// that writes a Shoot back may change the order of keys.
func careConfigs(shoot *gardencorev1beta1.Shoot) (configs []any) {
	for _, entry := range shoot.Spec.Extensions {
		var decoded any
		if entry.Type == v1alpha1.ExtensionType && !ptr.Deref(entry.Disabled, false) && entry.ProviderConfig != nil {
			if json.Unmarshal(entry.ProviderConfig.Raw, &decoded) != nil {
				decoded = string(entry.ProviderConfig.Raw)
			}
			configs = append(configs, decoded)
		}
	}
	return configs
}

package dump

import (
	"maps"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/cause"
)

// redact removes, in place, two kinds of text from the fields that are saved: what programs have printed, and the reasons and
// names in the operator's pauses, mutes and requests. Neither changes a status or a reason.
func redact(object runtime.Object) {
	switch o := object.(type) {
	case *gardencorev1beta1.Seed:
		redactRequests(&o.ObjectMeta, config.PauseKey)
	case *gardencorev1beta1.Shoot:
		redactConditions(o.Status.Conditions)
		// gardenlet quotes the log of a kube-apiserver that does not become ready.
		if o.Status.LastOperation != nil {
			cause.RedactLastError(&o.Status.LastOperation.Description)
		}
		for i := range o.Status.LastErrors {
			cause.RedactLastError(&o.Status.LastErrors[i].Description)
		}
	case *extensionsv1alpha1.Extension:
		redactConditions(o.Status.Conditions)
		// During a migration, ours holds pauses and incidents. No verdict reads it.
		o.Status.State = nil
	case *v1alpha1.ShootHistory:
		redactUsers(o.Status.Changes)
	case *v1alpha1.ShootHealth:
		delete(o.Annotations, v1alpha1.AnnotationRepairBy)
		redactRequests(&o.ObjectMeta, config.PauseKey, config.MuteKey)
		o.Spec.PauseRequests = RedactedPauses(o.Spec.PauseRequests)
		redactStatus(&o.Status)
	}
}

// RedactedPauses returns the pause requests with only their times.
func RedactedPauses(requests []string) []string {
	return lo.Map(requests, func(r string, _ int) string { return config.FormatPause(redactedPause(config.ParsePause(r, ""))) })
}

func redactedPause(pause v1alpha1.Pause) v1alpha1.Pause {
	pause.Reason, pause.By = cause.NotSaved, ""
	return pause
}

// redactRequests moves all requests of a kind under one key, because the end of a key is free text too.
func redactRequests(meta *metav1.ObjectMeta, kinds ...config.RequestKey) {
	for _, kind := range kinds {
		if requests := RedactedPauses(kind.Requests(meta)); len(requests) > 0 {
			maps.DeleteFunc(meta.Annotations, func(key, _ string) bool { return strings.HasPrefix(key, string(kind)) })
			meta.Annotations[string(kind)] = strings.Join(requests, config.PauseSeparator)
		}
	}
}

func redactStatus(status *v1alpha1.ShootHealthStatus) {
	redactConditions(status.Conditions)
	redactFindings(status.Findings)
	for i := range status.Causes {
		redactCause(&status.Causes[i])
	}
	for i, risk := range status.Risks {
		cause.RedactMessage(&status.Risks[i].Message)
		if risk.Cause != nil {
			redactCause(risk.Cause)
		}
	}
	for i, pause := range status.Pauses {
		if pause.Source != v1alpha1.PauseInShoot && pause.Source != v1alpha1.PauseInCareConfig {
			status.Pauses[i] = redactedPause(pause)
		}
	}
	for i, mute := range status.Mutes {
		status.Mutes[i] = redactedPause(mute)
	}
	for i, ignored := range status.IgnoredMutes {
		status.IgnoredMutes[i].Pause = redactedPause(ignored.Pause)
	}
}

func redactUsers(changes []v1alpha1.Change) {
	for i := range changes {
		if changes[i].By != v1alpha1.ByMaintenance {
			changes[i].By = ""
		}
	}
}

func redactCause(c *v1alpha1.Cause) {
	cause.RedactMessage(&c.Message)
	cause.RedactMessage(&c.Summary)
	c.Evidence = nil
	redactUsers(c.Changes)
}

func redactConditions(conditions []gardencorev1beta1.Condition) {
	for i := range conditions {
		cause.RedactMessage(&conditions[i].Message)
	}
}

func redactFindings(findings []v1alpha1.Finding) {
	for i := range findings {
		cause.RedactMessage(&findings[i].Message)
	}
}

// Reproducible returns as much of a verdict as a dump gives again. It lacks the texts that are not saved, and the conditions'
// update times, which follow their messages.
func Reproducible(status v1alpha1.ShootHealthStatus) v1alpha1.ShootHealthStatus {
	status = *status.DeepCopy()
	redactStatus(&status)
	for i := range status.Conditions {
		status.Conditions[i].LastUpdateTime = metav1.Time{}
	}
	return status
}

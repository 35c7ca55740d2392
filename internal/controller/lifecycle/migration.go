package lifecycle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/retain"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const stateKind = "CareState"

// state is what the Extension's status.state carries to another seed: the pauses and mutes, the status with its running
// thresholds and its risks, the repairs, which the hourly limits count, and the history.
type state struct {
	metav1.TypeMeta `json:",inline"`

	Spec    v1alpha1.ShootHealthSpec   `json:"spec,omitzero"`
	Status  v1alpha1.ShootHealthStatus `json:"status,omitzero"`
	Repairs []v1alpha1.NodeRemediation `json:"repairs,omitempty"`
	// PauseAnnotations are those of the ShootHealth's annotations that hold a pause or a mute.
	PauseAnnotations map[string]string `json:"pauseAnnotations,omitempty"`
	// History is the status of the ShootHistory.
	History v1alpha1.ShootHistoryStatus `json:"history,omitzero"`
}

// Migrate saves our records in the Extension, and leaves this seed. What is in the shoot and on the Shoot stays.
func (a *actuator) Migrate(ctx context.Context, _ logr.Logger, extension *extensionsv1alpha1.Extension) error {
	s, err := a.stop(ctx, extension.Namespace)
	if err != nil {
		return err
	}
	// Without a ShootHealth, an earlier attempt has saved the state and begun to delete the records.
	if s.Health != nil || s.Extension.Status.State == nil {
		saved := stateOf(s)
		if saved.History, err = a.histories.Export(ctx, s.Namespace); err != nil {
			return fmt.Errorf("saving the history: %w", err)
		}
		if err := setState(ctx, a.Seed, extension, &saved); err != nil {
			return err
		}
	}
	// Update the Secret with the copy of the pause requests, which Gardener also migrates. An outdated copy would bring back a
	// pause that has ended.
	if err := retain.Keep(ctx, a.Seed, s.Namespace, s.Health, nil, a.Clock.Now()); err != nil {
		return fmt.Errorf("updating the copy of the pause requests: %w", err)
	}
	return a.releaseSeedOnly(ctx, s.Namespace)
}

// Restore brings the records back before any controller looks at the shoot. gardenlet asks for it again, with the same state, in
// each attempt to restore the Shoot, which can be days after the first.
func (a *actuator) Restore(ctx context.Context, log logr.Logger, extension *extensionsv1alpha1.Extension) error {
	if extension.Status.State != nil {
		var saved state
		if err := json.Unmarshal(extension.Status.State.Raw, &saved); err != nil {
			return fmt.Errorf("status.state cannot be read, and its pauses would be lost: %w", err)
		}
		if saved.Kind != stateKind || saved.APIVersion != v1alpha1.SchemeGroupVersion.String() {
			return fmt.Errorf("status.state is a %q of %q, which this version cannot read", saved.Kind, saved.APIVersion)
		}
		if err := a.restoreRecords(ctx, extension.Namespace, saved); err != nil {
			return err
		}
		// Clear the restored state. Otherwise the next migration could mistake it for state that this seed has saved.
		if err := setState(ctx, a.Seed, extension, nil); err != nil {
			return err
		}
	}
	return a.Reconcile(ctx, log, extension)
}

func stateOf(s *snapshot.Snapshot) state {
	saved := state{TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.SchemeGroupVersion.String(), Kind: stateKind}}
	if s.Health != nil {
		saved.Spec, saved.PauseAnnotations = s.Health.Spec, retain.PausesOf(s.Health).Annotations
		saved.Status = v1alpha1.ShootHealthStatus{
			Conditions: s.Health.Status.Conditions, Pardons: s.Health.Status.Pardons, Remediation: s.Health.Status.Remediation,
			Risks: s.Health.Status.Risks, Mutes: s.Health.Status.Mutes, IgnoredMutes: s.Health.Status.IgnoredMutes,
			Shoot: s.Health.Status.Shoot,
		}
	}
	for _, repair := range s.Repairs.Value {
		saved.Repairs = append(saved.Repairs, v1alpha1.NodeRemediation{ObjectMeta: metav1.ObjectMeta{Name: repair.Name}, Spec: repair.Spec, Status: repair.Status})
	}
	return saved
}

// restoreRecords writes the saved records, unless this seed has begun to keep its own.
func (a *actuator) restoreRecords(ctx context.Context, namespace string, saved state) error {
	key, health, past := client.ObjectKey{Namespace: namespace, Name: v1alpha1.ShootHealthName}, &v1alpha1.ShootHealth{}, &v1alpha1.ShootHistory{}
	if err := errors.Join(client.IgnoreNotFound(a.Seed.Get(ctx, key, health)), client.IgnoreNotFound(a.Seed.Get(ctx, key, past))); err != nil {
		return fmt.Errorf("looking for records of an earlier restoration: %w", err)
	}
	switch {
	case len(health.Status.Conditions) > 0:
		// The verdict is restored last, so nothing is missing.
	case history.LastChange(&past.Status).After(history.LastChange(&saved.History)):
		// The ShootHealth has been deleted since, or the extension was off. The care controller restores what this seed has kept.
		return nil
	default:
		var err error
		if health, err = a.writeRecords(ctx, namespace, saved); err != nil || len(health.Status.Conditions) == 0 {
			return err
		}
	}
	// Replace the Secret that Gardener has restored, which can hold a pause that has ended since.
	return observe.Wrap(retain.Keep(ctx, a.Seed, namespace, health, nil, a.Clock.Now()), "updating the copy of the pause requests")
}

func (a *actuator) writeRecords(ctx context.Context, namespace string, saved state) (*v1alpha1.ShootHealth, error) {
	if err := a.histories.Import(ctx, namespace, saved.History); err != nil {
		return nil, fmt.Errorf("restoring the history: %w", err)
	}
	health, err := retain.Restore(ctx, a.Seed, namespace, retain.Pauses{Requests: saved.Spec.PauseRequests, Annotations: saved.PauseAnnotations}, saved.Repairs)
	if err != nil {
		return nil, err
	}
	health.Status = saved.Status
	if err := a.Seed.Status().Update(ctx, health); err != nil {
		return nil, fmt.Errorf("restoring the status of the ShootHealth: %w", err)
	}
	return health, nil
}

// setState writes the Extension's status.state, or removes it if the state is nil.
func setState(ctx context.Context, seed client.Client, extension *extensionsv1alpha1.Extension, saved *state, options ...client.MergeFromOption) error {
	patch := client.MergeFromWithOptions(extension.DeepCopy(), options...)
	extension.Status.State = nil
	if saved != nil {
		raw, err := json.Marshal(saved)
		if err != nil {
			return fmt.Errorf("encoding status.state: %w", err)
		}
		extension.Status.State = &runtime.RawExtension{Raw: raw}
	}
	return observe.Wrap(seed.Status().Patch(ctx, extension, patch), "writing status.state of the Extension")
}

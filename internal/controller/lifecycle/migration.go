package lifecycle

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/gardener/gardener/pkg/utils/managedresources"
	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const stateKind = "CareState"

// state is what the Extension's status.state carries to another seed: the pauses, the clocks, and the repairs, which are
// the counters.
type state struct {
	metav1.TypeMeta `json:",inline"`

	Spec    v1alpha1.ShootHealthSpec   `json:"spec,omitzero"`
	Status  v1alpha1.ShootHealthStatus `json:"status,omitzero"`
	Repairs []v1alpha1.NodeRemediation `json:"repairs,omitempty"`
}

// Migrate saves our records in the Extension, and leaves this seed. What is in the shoot and on the Shoot stays.
func (a *actuator) Migrate(ctx context.Context, _ logr.Logger, extension *extensionsv1alpha1.Extension) error {
	s, err := a.stop(ctx, extension.Namespace)
	if err != nil {
		return err
	}
	// Without a ShootHealth, an earlier attempt has saved the state and begun to delete the records.
	if s.Health != nil || s.Extension.Status.State == nil {
		raw, err := json.Marshal(stateOf(s))
		if err != nil {
			return err
		}
		if err := a.setState(ctx, extension, &runtime.RawExtension{Raw: raw}); err != nil {
			return err
		}
	}
	if err := managedresources.SetKeepObjects(ctx, a.Seed, s.Namespace, snapshot.AccessResourceName, true); err != nil {
		return err
	}
	return a.release(ctx, s.Namespace)
}

// Restore brings the records back before any controller looks at the shoot.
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
		// Left there, it would be taken for this seed's state at the next migration.
		if err := a.setState(ctx, extension, nil); err != nil {
			return err
		}
	}
	return a.Reconcile(ctx, log, extension)
}

func stateOf(s *snapshot.Snapshot) state {
	saved := state{TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.SchemeGroupVersion.String(), Kind: stateKind}}
	if s.Health != nil {
		saved.Spec = s.Health.Spec
		saved.Status = v1alpha1.ShootHealthStatus{Conditions: s.Health.Status.Conditions, Remediation: s.Health.Status.Remediation}
	}
	for _, repair := range s.Repairs.Value {
		saved.Repairs = append(saved.Repairs, v1alpha1.NodeRemediation{ObjectMeta: metav1.ObjectMeta{Name: repair.Name}, Spec: repair.Spec, Status: repair.Status})
	}
	return saved
}

func (a *actuator) restoreRecords(ctx context.Context, namespace string, saved state) error {
	for _, repair := range saved.Repairs {
		repair.Namespace = namespace
		if err := a.Seed.Create(ctx, &repair); client.IgnoreAlreadyExists(err) != nil {
			return err
		}
	}
	health := &v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1alpha1.ShootHealthName}}
	_, err := controllerutil.CreateOrUpdate(ctx, a.Seed, health, func() error {
		for _, request := range saved.Spec.PauseRequests {
			if !slices.Contains(health.Spec.PauseRequests, request) {
				health.Spec.PauseRequests = append(health.Spec.PauseRequests, request)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	health.Status = saved.Status
	return a.Seed.Status().Update(ctx, health)
}

func (a *actuator) setState(ctx context.Context, extension *extensionsv1alpha1.Extension, raw *runtime.RawExtension) error {
	patch := client.MergeFrom(extension.DeepCopy())
	extension.Status.State = raw
	return a.Seed.Status().Patch(ctx, extension, patch)
}

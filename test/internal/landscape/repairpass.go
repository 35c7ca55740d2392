package landscape

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	carev1alpha1 "github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// AwaitRepairPass returns once the repair controller has begun and finished a pass over this shoot. Call it before asserting
// that a node was left alone: a hold in the ShootHealth shows only that the care controller has looked.
//
// Each pass begins by deleting expired records, so it plants one and waits until that is gone. It does so twice, because only
// the start of the second pass shows that the first has taken all its actions.
func (s *Shoot) AwaitRepairPass(ctx context.Context) error {
	for range 2 {
		marker := s.expiredRepair()
		if err := s.landscape.Seed.Client.Create(ctx, marker); err != nil {
			return err
		}
		if err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, startTimeout, false, func(ctx context.Context) (bool, error) {
			return apierrors.IsNotFound(s.get(ctx, marker.Name, marker)), nil
		}); err != nil {
			return fmt.Errorf("waiting for the operator to delete the expired repair %q: %w", marker.Name, err)
		}
	}
	return nil
}

func (s *Shoot) expiredRepair() *carev1alpha1.NodeRemediation {
	longAgo := metav1.NewTime(time.Now().AddDate(-1, 0, 0))
	return &carev1alpha1.NodeRemediation{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, GenerateName: "marker-"},
		Spec: carev1alpha1.NodeRemediationSpec{
			NodeName: "marker", NodeUID: "marker", Policy: "marker", UnhealthySince: longAgo, StartedAt: longAgo,
			Trigger: carev1alpha1.UnhealthyCondition{Type: "Ready", Status: "False"},
			Steps:   []carev1alpha1.Step{{ReplaceMachine: &carev1alpha1.ReplaceMachine{}}},
		},
		Status: carev1alpha1.NodeRemediationStatus{Phase: carev1alpha1.RepairAborted, CompletedAt: &longAgo},
	}
}

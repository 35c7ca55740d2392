package faults_test

import (
	"context"
	"fmt"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	apiServer     = gardencorev1beta1.ShootAPIServerAvailable
	controlPlane  = gardencorev1beta1.ShootControlPlaneHealthy
	observability = gardencorev1beta1.ShootObservabilityComponentsHealthy
	nodes         = gardencorev1beta1.ShootEveryNodeReady
	checks        = v1alpha1.CustomChecksHealthy
	repairs       = v1alpha1.NodeRemediationHealthy
)

var allConditions = []gardencorev1beta1.ConditionType{apiServer, controlPlane, observability, gardencorev1beta1.ShootSystemComponentsHealthy, nodes, checks, repairs}

// truth has one fact from each cluster, so that the right state needs a fresh view of all three.
type truth struct {
	// eventLoggerDown is in the seed, broken in the shoot, and paused in the garden or the seed.
	eventLoggerDown, broken, paused bool
}

func (t truth) observability() gardencorev1beta1.ConditionStatus {
	if t.eventLoggerDown {
		return gardencorev1beta1.ConditionFalse
	}
	return gardencorev1beta1.ConditionTrue
}

// matchesTruth returns what the operator has wrong, in the ShootHealth, on the Shoot, or in what has been recorded of it.
func (s *trackedShoot) matchesTruth(ctx context.Context) error {
	health, err := s.Health(ctx)
	if err != nil {
		return err
	}
	shoot, err := s.Get(ctx)
	if err != nil {
		return err
	}
	for _, conditionType := range allConditions {
		want := gardencorev1beta1.ConditionTrue
		if conditionType == observability {
			want = s.truth.observability()
		}
		for where, conditions := range map[string][]gardencorev1beta1.Condition{"ShootHealth": health.Status.Conditions, "Shoot": shoot.Status.Conditions} {
			if c := v1beta1helper.GetCondition(conditions, conditionType); c == nil || c.Status != want {
				return fmt.Errorf("%s must be %s on the %s, but is %v", conditionType, want, where, c)
			}
		}
		if recorded := s.lastRecorded(conditionType); recorded != "" && recorded != want {
			return fmt.Errorf("the record of %s is still %s", conditionType, recorded)
		}
	}
	reason := ""
	if s.truth.paused {
		reason = v1alpha1.ReasonPaused
	}
	if r := health.Status.Remediation; r == nil || r.Reason != reason || (len(r.Nodes) > 0) != s.truth.broken {
		return fmt.Errorf("the truth is %+v, but remediation is %+v", s.truth, r)
	}
	return nil
}

func (s *trackedShoot) toggleEventLogger(ctx context.Context) error {
	s.truth.eventLoggerDown = !s.truth.eventLoggerDown
	return s.SetDeploymentHealthy(ctx, "event-logger", !s.truth.eventLoggerDown)
}

// condition returns a node condition that only this shoot's policy names.
func (s *trackedShoot) condition(kind string, present bool) corev1.NodeCondition {
	condition := corev1.NodeCondition{Type: corev1.NodeConditionType(kind + "-" + s.Name), Status: corev1.ConditionFalse}
	if present {
		condition.Status = corev1.ConditionTrue
	}
	return condition
}

// untilTheEnd keeps the server from ending a watch after half an hour.
func untilTheEnd() client.ListOption {
	return &client.ListOptions{Raw: &metav1.ListOptions{TimeoutSeconds: new(int64(soak.Seconds()) + 3600)}}
}

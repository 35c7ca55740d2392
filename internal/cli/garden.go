package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/cause"
)

const shootPageSize = 500

// listedShoot is the little that status needs of a Shoot. Decoding whole Shoots takes several times as long.
type listedShoot struct {
	Metadata client.ObjectKey
	Spec     struct{ SeedName string }
	Status   struct {
		TechnicalID, SeedName string
		Conditions            []gardencorev1beta1.Condition
		LastOperation         *gardencorev1beta1.LastOperation
	}
}

// listShoots returns the garden's Shoots in the namespace, or in all, each as the ShootHealth that its conditions imply. It adds
// each Shoot's namespace and name to keys, under its technical ID.
func listShoots(ctx context.Context, garden *cluster, namespace string, keys map[string]client.ObjectKey) ([]v1alpha1.ShootHealth, error) {
	config := rest.CopyConfig(garden.config)
	config.APIPath, config.GroupVersion, config.QPS = "/apis", &gardencorev1beta1.SchemeGroupVersion, -1
	config.NegotiatedSerializer, config.WarningHandlerWithContext = serializer.NewCodecFactory(observe.Scheme).WithoutConversion(), rest.NoWarnings{}
	api, err := rest.RESTClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("connecting to the garden: %w", err)
	}
	var shoots []v1alpha1.ShootHealth
	for next := ""; ; {
		result := api.Get().Namespace(namespace).Resource("shoots").Param("limit", strconv.Itoa(shootPageSize)).Param("continue", next).Do(ctx)
		body, _ := result.Raw()
		var page struct {
			Metadata struct{ Continue string }
			Items    []listedShoot
		}
		// result.Error, unlike result.Raw, returns the server's own error message.
		if err := result.Error(); err != nil {
			return nil, fmt.Errorf("listing Shoots: %w", err)
		} else if err := json.Unmarshal(body, &page); err != nil {
			return nil, fmt.Errorf("decoding the list of Shoots: %w", err)
		}
		for _, shoot := range page.Items {
			health := shoot.health()
			shoots, keys[health.Namespace] = append(shoots, health), shoot.Metadata
		}
		if next = page.Metadata.Continue; next == "" {
			return shoots, nil
		}
	}
}

func (s listedShoot) health() v1alpha1.ShootHealth {
	h := v1alpha1.ShootHealth{Status: v1alpha1.ShootHealthStatus{Conditions: inOrder(s.Status.Conditions), FailedOperation: health.FailedOperation(s.Status.LastOperation)}}
	h.SetGroupVersionKind(healthKind)
	h.Name, h.Namespace = v1alpha1.ShootHealthName, technicalID(s.Metadata, s.Status.TechnicalID)
	h.Annotations = map[string]string{view.AnnotationSeed: cmp.Or(s.Status.SeedName, s.Spec.SeedName)}
	for _, status := range []gardencorev1beta1.ConditionStatus{gardencorev1beta1.ConditionFalse, gardencorev1beta1.ConditionUnknown, gardencorev1beta1.ConditionProgressing} {
		for _, condition := range h.Status.Conditions {
			if condition.Status != status {
				continue
			}
			reason, summary := cause.FromCondition(condition)
			if !slices.ContainsFunc(h.Status.Causes, func(c v1alpha1.Cause) bool { return c.Reason == reason }) {
				h.Status.Causes = append(h.Status.Causes, v1alpha1.Cause{Reason: reason, Summary: summary, Since: &condition.LastTransitionTime})
			}
		}
	}
	return h
}

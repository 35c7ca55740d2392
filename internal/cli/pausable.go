package cli

import (
	"context"
	"strconv"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/settings"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	answerPoll    = 200 * time.Millisecond
	answerTimeout = 5 * time.Second
)

// pausable is a ShootHealth, a Shoot or a Seed.
type pausable struct {
	cluster     *cluster
	object      client.Object
	name, place string
}

func (p *pausable) requests() []string {
	if health, ok := p.object.(*v1alpha1.ShootHealth); ok {
		return health.Spec.PauseRequests
	}
	return annotatedPauses(p.object)
}

func (p *pausable) setRequests(requests []string) {
	if health, ok := p.object.(*v1alpha1.ShootHealth); ok {
		health.Spec.PauseRequests = requests
		return
	}
	annotations := p.object.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	if delete(annotations, v1alpha1.AnnotationPauseRemediation); len(requests) > 0 {
		annotations[v1alpha1.AnnotationPauseRemediation] = strings.Join(requests, reasonSeparator)
	}
	p.object.SetAnnotations(annotations)
}

// remaining returns the requests in the objects that this cluster lets us read, each with where it stands.
func (p *pausable) remaining(ctx context.Context) []string {
	var pauses []string
	add := func(place string, requests []string) {
		if len(requests) > 0 {
			pauses = append(pauses, quoteAll(requests)+" in "+place)
		}
	}
	add(p.place, p.requests())
	var config []byte
	switch o := p.object.(type) {
	case *v1alpha1.ShootHealth:
		if extension, _ := source.OwnExtension(ctx, p.cluster, o.Namespace); extension != nil && extension.Spec.ProviderConfig != nil {
			config = extension.Spec.ProviderConfig.Raw
		}
	case *gardencorev1beta1.Shoot:
		for _, extension := range o.Spec.Extensions {
			if extension.Type == v1alpha1.ExtensionType && extension.ProviderConfig != nil {
				config = extension.ProviderConfig.Raw
			}
		}
		if seed := (&gardencorev1beta1.Seed{}); o.Spec.SeedName != nil && p.cluster.Get(ctx, client.ObjectKey{Name: *o.Spec.SeedName}, seed) == nil {
			add("the Seed's annotation", annotatedPauses(seed))
		}
	}
	if owner, err := settings.DecodeOwner(config); err == nil {
		add("the CareConfig", owner.Remediation.PauseRequests)
	}
	return pauses
}

// reportedPause returns the controller's word on a pause that goes on, or nothing. In a seed, that is all that tells of
// the garden and of the operator's configuration. After a change, the controller gets a moment to answer.
func (p *pausable) reportedPause(ctx context.Context, changed bool) string {
	health, ok := p.object.(*v1alpha1.ShootHealth)
	if !ok {
		return ""
	}
	before := pauseMessage(health)
	if changed && before != "" {
		// If no answer comes, the last one stands.
		_ = wait.PollUntilContextTimeout(ctx, answerPoll, answerTimeout, false, func(ctx context.Context) (bool, error) {
			latest := &v1alpha1.ShootHealth{}
			err := p.cluster.Get(ctx, client.ObjectKeyFromObject(health), latest)
			if err == nil {
				health = latest
			}
			return pauseMessage(health) != before, err
		})
	}
	return pauseMessage(health)
}

func pauseMessage(health *v1alpha1.ShootHealth) string {
	if r := health.Status.Remediation; r != nil && r.Phase == v1alpha1.PhasePaused {
		return r.Message
	}
	return ""
}

func annotatedPauses(object client.Object) []string {
	if value, paused := object.GetAnnotations()[v1alpha1.AnnotationPauseRemediation]; paused {
		return strings.Split(value, reasonSeparator)
	}
	return nil
}

func quoteAll(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = strconv.Quote(text)
	}
	return strings.Join(quoted, ", ")
}

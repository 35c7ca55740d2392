package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

// pausable is a ShootHealth, a Shoot or a Seed.
type pausable struct {
	cluster *query.Cluster
	object  client.Object
	name    string
	source  v1alpha1.PauseSource
}

func (p *pausable) pauses(now time.Time) []v1alpha1.Pause {
	return query.PausesOn(p.object, p.source, now)
}

// remove deletes the matching requests from the object in memory, wherever on it they are written.
func (p *pausable) remove(matches func(v1alpha1.Pause) bool) {
	without := func(requests []string) []string {
		return slices.DeleteFunc(requests, func(request string) bool { return matches(config.ParsePause(request, p.source)) })
	}
	if health, ok := p.object.(*v1alpha1.ShootHealth); ok {
		health.Spec.PauseRequests = without(health.Spec.PauseRequests)
	}
	annotations := p.object.GetAnnotations()
	for key, value := range config.PauseAnnotations(annotations) {
		left := without(strings.Split(value, config.PauseSeparator))
		if annotations[key] = strings.Join(left, config.PauseSeparator); len(left) == 0 {
			delete(annotations, key)
		}
	}
}

// add writes the request on the object in memory. One that does not fit in a ShootHealth's spec goes in its annotation.
func (p *pausable) add(pause v1alpha1.Pause) {
	request := config.FormatPause(pause)
	if health, ok := p.object.(*v1alpha1.ShootHealth); ok && len(request) <= config.MaxPauseReasonBytes {
		health.Spec.PauseRequests = append(health.Spec.PauseRequests, request)
		return
	}
	meta := metav1.ObjectMeta{Annotations: p.object.GetAnnotations()}
	if earlier, paused := meta.Annotations[v1alpha1.AnnotationPauseRemediation]; paused {
		request = earlier + config.PauseSeparator + request
	}
	metav1.SetMetaDataAnnotation(&meta, v1alpha1.AnnotationPauseRemediation, request)
	p.object.SetAnnotations(meta.Annotations)
}

// remaining names every pause that still applies to the object's shoots, as far as this cluster shows.
func (p *pausable) remaining(ctx context.Context, caller pauser, now time.Time) []string {
	var names []string
	if shoot, ok := p.object.(*gardencorev1beta1.Shoot); ok && shoot.Spec.SeedName != nil {
		seed := &gardencorev1beta1.Seed{}
		if p.cluster.Get(ctx, client.ObjectKey{Name: *shoot.Spec.SeedName}, seed) == nil && len(query.PausesOf(seed, now)) > 0 {
			names = append(names, "a request of the operator on the Seed")
		}
	}
	for _, pause := range query.PausesOf(p.object, now) {
		names = append(names, fmt.Sprintf("%q in the %s (%s)", pause.Reason, pause.Source, caller.whose(pause)))
	}
	return names
}

// listPauses gives each request's reason, and whose it is.
func listPauses(caller pauser, pauses []v1alpha1.Pause) string {
	describe := func(pause v1alpha1.Pause, _ int) string {
		return fmt.Sprintf("%q (%s)", pause.Reason, caller.whose(pause))
	}
	return strings.Join(lo.Map(pauses, describe), ", ")
}

func quoteReasons(pauses []v1alpha1.Pause) string {
	return strings.Join(lo.Map(pauses, func(pause v1alpha1.Pause, _ int) string { return strconv.Quote(pause.Reason) }), ", ")
}

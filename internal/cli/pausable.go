package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

// pausable is the pauses or the mutes on a ShootHealth, a Shoot, a Seed or a Secret.
type pausable struct {
	cluster *query.Cluster
	object  client.Object
	name    string
	source  v1alpha1.PauseSource
	key     config.RequestKey
	// shoot is set if the requests are on a garden's Secret, and for that shoot alone.
	shoot types.UID
}

// requests returns those that have not ended.
func (p *pausable) requests(now time.Time) []v1alpha1.Pause {
	return query.RequestsOn(p.object, p.key, p.source, now)
}

// remove deletes the matching requests from the object in memory, wherever on it they are written, and those that have ended.
func (p *pausable) remove(now time.Time, matches func(v1alpha1.Pause) bool) {
	ended := func(request v1alpha1.Pause) bool { return query.HasEnded(request, now) }
	p.removeUnder(p.key, func(request v1alpha1.Pause) bool { return ended(request) || matches(request) })
	if p.source == v1alpha1.MuteInGarden {
		// Otherwise the Secret would keep an annotation for each shoot that was ever muted.
		p.removeUnder(config.AnyShootMuteKey, ended)
	}
}

func (p *pausable) removeUnder(prefix config.RequestKey, matches func(v1alpha1.Pause) bool) {
	without := func(requests []string) []string {
		return slices.DeleteFunc(requests, func(request string) bool { return matches(config.ParsePause(request, p.source)) })
	}
	if health, ok := p.object.(*v1alpha1.ShootHealth); ok && prefix == config.PauseKey {
		health.Spec.PauseRequests = without(health.Spec.PauseRequests)
	}
	annotations := p.object.GetAnnotations()
	for key, value := range prefix.Annotations(annotations) {
		left := without(strings.Split(value, config.PauseSeparator))
		if annotations[key] = strings.Join(left, config.PauseSeparator); len(left) == 0 {
			delete(annotations, key)
		}
	}
}

// add writes the request on the object in memory. Only a pause that fits in a ShootHealth's spec goes in no annotation.
func (p *pausable) add(pause v1alpha1.Pause) {
	request := config.FormatPause(pause)
	if health, ok := p.object.(*v1alpha1.ShootHealth); ok && p.key == config.PauseKey && len(request) <= config.MaxPauseReasonBytes {
		health.Spec.PauseRequests = append(health.Spec.PauseRequests, request)
		return
	}
	meta := metav1.ObjectMeta{Annotations: p.object.GetAnnotations()}
	if earlier, found := meta.Annotations[string(p.key)]; found {
		request = earlier + config.PauseSeparator + request
	}
	metav1.SetMetaDataAnnotation(&meta, string(p.key), request)
	p.object.SetAnnotations(meta.Annotations)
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

package config_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

var noon = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

func TestNoReasonOrUserCanChangeWhenAPauseEnds(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", " ", ",", "[", "]", " [until 2020-01-01T00:00:00Z]", ", until 2020-01-01T00:00:00Z", "by ", "ü"})
	words := rapid.Custom(func(t *rapid.T) string { return word.Draw(t, "1") + word.Draw(t, "2") + word.Draw(t, "3") })
	rapid.Check(t, func(t *rapid.T) {
		pause := v1alpha1.Pause{Reason: words.Draw(t, "reason"), By: words.Draw(t, "by"), Since: new(metav1.NewTime(noon))}
		if rapid.Bool().Draw(t, "ends") {
			pause.Until = new(metav1.NewTime(noon.Add(time.Hour)))
		}
		NewWithT(t).Expect(config.ParsePause(config.FormatPause(pause), "")).To(And(
			HaveField("Reason", pause.Reason), HaveField("Since", pause.Since), HaveField("Until", pause.Until)))
	})
}

func TestAPauseWhoseEndCannotBeReadHasNone(t *testing.T) {
	for _, request := range []string{"", "a [until tomorrow]", "a [until 2026-03-02]", "a [by alice]", "a []", "a [until 2020-01-01T00:00:00Z] b"} {
		NewWithT(t).Expect(config.ParsePause(request, "")).To(Equal(v1alpha1.Pause{Reason: request}))
	}
}

func TestATimeThatCannotBeStoredIsLeftOut(t *testing.T) {
	g, at := NewWithT(t), new(metav1.NewTime(noon))
	for _, beyond := range []string{
		"9999-12-31T23:59:59-05:00", "9999-12-31T23:59:00-00:01",
		"0000-01-01T00:00:00+05:00", "0001-01-01T00:00:00Z", "0001-01-01T00:00:00.5Z", "0001-01-01T05:00:00+05:00",
	} {
		g.Expect(config.ParsePause("a [until "+beyond+"]", "")).To(Equal(v1alpha1.Pause{Reason: "a"}))
		g.Expect(config.ParsePause("a [by b, since 2026-03-02T12:00:00Z, until "+beyond+"]", "")).To(Equal(v1alpha1.Pause{Reason: "a", By: "b", Since: at}))
		g.Expect(config.ParsePause("a [since "+beyond+", until 2026-03-02T13:00:00+01:00]", "")).To(Equal(v1alpha1.Pause{Reason: "a", Until: at}))
	}
	const last = "a [since 0001-01-01T00:00:01Z, until 9999-12-31T23:59:59Z]"
	g.Expect(config.FormatPause(config.ParsePause(last, ""))).To(Equal(last))
}

func TestOwnersLearnOnlyThatTheOperatorHasPaused(t *testing.T) {
	g := NewWithT(t)
	s, settings := fixture.HealthyShoot().WithOperatorConfig("remediation: {pauseRequests: ['rollout [until 2026-03-02T13:00:00Z]']}").
		WithCareConfig("remediation: {pauseRequests: [mine]}").Read(t)
	s.Seed.Annotations = map[string]string{v1alpha1.AnnotationPauseRemediation + "-1": "outage [by alice, until 2026-03-02T13:00:00Z]"}
	s.Shoot.Annotations = map[string]string{v1alpha1.AnnotationPauseRemediation: "a [by bob, since 2026-03-02T11:00:00Z];\nb"}
	s.Health = &v1alpha1.ShootHealth{Spec: v1alpha1.ShootHealthSpec{PauseRequests: []string{"debugging [until 2026-03-02T14:00:00Z]"}}}
	settings = config.NewResolver(settings.Operator).Resolve(s)
	at := func(now time.Time) func(time.Time) bool { return func(end time.Time) bool { return !now.Before(end) } }
	owners := []string{`"a" in the Shoot's annotation`, `"b" in the Shoot's annotation`, `"mine" in the CareConfig`}

	g.Expect(settings.ActivePauses(at(noon))).To(And(HaveLen(6), ContainElement(And(HaveField("Source", v1alpha1.PauseInSeed), HaveField("By", "alice")))))
	g.Expect(settings.PausedBy(at(noon))).To(Equal(append([]string{"a request of the operator"}, owners...)))
	g.Expect(settings.ActivePauses(at(noon.Add(time.Hour)))).To(HaveLen(4))
	g.Expect(settings.PausedBy(at(noon.Add(2 * time.Hour)))).To(Equal(owners))
}

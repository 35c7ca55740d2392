package health_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// mutable is a shoot with a dead node, whose every verdict builds on the last.
type mutable struct {
	*snapshot.Snapshot
	resolver *config.Resolver
}

func newMutable(t *testing.T) mutable {
	s, settings := fixture.HealthyShoot().WithDeadNode("a1", 6*time.Minute).Read(t)
	s.Shoot.UID, s.Garden.Shoot, s.Health = "ours", s.Shoot, &v1alpha1.ShootHealth{}
	s.Garden.Mutes.Err = nil
	return mutable{s, config.NewResolver(settings.Operator)}
}

func (m mutable) judge(after time.Duration) health.Result {
	result := health.Evaluate(m.Snapshot, m.resolver.Resolve(m.Snapshot), testingclock.NewFakeClock(fixture.Now.Add(after)))
	m.Health.Status = result.Status
	return result
}

// mutes returns the reasons of those in force, and the problems of the others.
func (m mutable) mutes(after time.Duration) string {
	status := m.judge(after).Status
	return strings.Join(append(
		lo.Map(status.Mutes, func(mute v1alpha1.Pause, _ int) string { return mute.Reason }),
		lo.Map(status.IgnoredMutes, func(mute v1alpha1.IgnoredMute, _ int) string { return string(mute.Problem) })...), " ")
}

func in(d time.Duration) string { return fixture.Now.Add(d).Format(time.RFC3339) }

func TestWhichRequestsMute(t *testing.T) {
	const day = 24 * time.Hour
	hour := " [until " + in(time.Hour) + "]"
	type annotations = map[string]string
	onHealth := func(request string) annotations { return annotations{v1alpha1.AnnotationMute: request} }
	for name, c := range map[string]struct {
		health, secret, seed, shoot annotations
		want                        string
	}{
		"on the ShootHealth":    {health: onHealth("a" + hour), want: "a"},
		"the last to end first": {health: onHealth("a" + hour + ";\nb [until " + in(day) + "]"), want: "b a"},
		"for the whole seed":    {secret: annotations{v1alpha1.AnnotationMute + "-42": "a" + hour}, want: "a"},
		"for this shoot":        {secret: annotations{v1alpha1.AnnotationMuteShoot + "ours": "a" + hour}, want: "a"},
		"for another shoot":     {secret: annotations{v1alpha1.AnnotationMuteShoot + "theirs": "a" + hour}},
		"on the Seed":           {seed: onHealth("a" + hour)},
		"by the owner": {shoot: annotations{
			v1alpha1.AnnotationMute: "a" + hour, v1alpha1.AnnotationMuteShoot + "ours": "a" + hour,
			v1alpha1.AnnotationPauseRemediation: "a [until " + in(time.Hour) + ", planned]",
		}},
		"a pause":            {health: annotations{v1alpha1.AnnotationPauseRemediation: "a" + hour}},
		"over":               {health: onHealth("a [until " + in(0) + "]")},
		"no end":             {health: onHealth("a"), want: "NoEnd"},
		"unreadable end":     {health: onHealth("a [until tomorrow]"), want: "NoEnd"},
		"the longest":        {health: onHealth("a [until " + in(7*day) + "]"), want: "a"},
		"too long":           {health: onHealth("a [until " + in(8*day) + "]"), want: "TooLong"},
		"from a fast clock":  {health: onHealth("a [since " + in(time.Minute) + ", until " + in(7*day+time.Minute) + "]"), want: "a"},
		"for tomorrow":       {health: onHealth("a [since " + in(day) + ", until " + in(2*day) + "]"), want: "NotBegun"},
		"a good one, a typo": {health: onHealth("a;\nb" + hour), want: "b NoEnd"},
	} {
		t.Run(name, func(t *testing.T) {
			g, m := NewWithT(t), newMutable(t)
			m.Health.Annotations, m.Seed.Annotations, m.Shoot.Annotations = c.health, c.seed, c.shoot
			m.Garden.Mutes.Value.Annotations = c.secret
			g.Expect(m.mutes(0)).To(Equal(c.want))
			g.Expect(m.Health.Status.Pauses).NotTo(ContainElement(HaveField("Planned", true)))
		})
	}
}

func TestAMuteChangesNothingElseAndIsJudgedAgainAtItsEnd(t *testing.T) {
	g, m := NewWithT(t), newMutable(t)
	m.Garden.Mutes.Value.Annotations = map[string]string{v1alpha1.AnnotationMute: "work [by alice, until " + in(time.Second) + ", planned]"}
	muted := m.judge(0)
	until := new(metav1.NewTime(fixture.Now.Add(time.Second)))
	g.Expect(muted.Status.Mutes).To(Equal([]v1alpha1.Pause{
		{Reason: "work", Source: v1alpha1.MuteInGarden, By: "alice", Until: until, Planned: true, WholeSeed: true},
	}))
	g.Expect(muted.Next).To(BeTemporally("==", until.Time))
	g.Expect(health.Stale(muted.Status, fixture.Now).Mutes).To(HaveLen(1))
	muted.Status.Mutes = nil
	g.Expect(muted.Status).To(Equal(newMutable(t).judge(0).Status))
}

func TestAMuteThatWasTooLongDoesNotBeginWhenItsEndComesNear(t *testing.T) {
	g, m := NewWithT(t), newMutable(t)
	m.Health.Annotations = map[string]string{v1alpha1.AnnotationMute: "typo [until " + in(1000*time.Hour) + "]"}
	g.Expect(m.mutes(0)).To(Equal("TooLong"))
	g.Expect(m.mutes(999 * time.Hour)).To(Equal("TooLong"))
	g.Expect(m.mutes(1000 * time.Hour)).To(BeEmpty())
}

func TestWithoutTheGardenItsMutesStayAsTheyWereUntilTheyEnd(t *testing.T) {
	g, m := NewWithT(t), newMutable(t)
	m.Garden.Mutes.Value.Annotations = map[string]string{v1alpha1.AnnotationMuteShoot + "ours": "current [until " + in(time.Hour) + "]"}
	m.Health.Annotations = map[string]string{v1alpha1.AnnotationMute: "local [until " + in(time.Hour) + "]"}
	g.Expect(m.mutes(0)).To(Equal("current local"))

	// After a failover, the snapshot may have an older copy.
	m.Garden.Mutes.Err, m.Health.Annotations = errors.New("down"), nil
	m.Garden.Mutes.Value.Annotations = map[string]string{v1alpha1.AnnotationMute: "withdrawn [until " + in(2*time.Hour) + "]"}
	g.Expect(m.mutes(time.Minute)).To(Equal("current"))
	g.Expect(m.mutes(59 * time.Minute)).To(Equal("current"))
	g.Expect(m.mutes(time.Hour)).To(BeEmpty())
}

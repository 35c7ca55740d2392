package compat_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

func TestMutesAreReadWholeAndAreNoPauses(t *testing.T) {
	g, health, secret := NewWithT(t), &v1alpha1.ShootHealth{}, &corev1.Secret{}
	stored := documents(sample(g, "shoothealth-mutes.yaml"))
	g.Expect(yaml.UnmarshalStrict([]byte(stored[0]), health)).To(Succeed())
	g.Expect(yaml.UnmarshalStrict([]byte(stored[1]), secret)).To(Succeed())
	g.Expect(health).To(holdAllOf(g, stored[0]))
	g.Expect(client.ObjectKeyFromObject(secret)).To(Equal(config.MutesSecret("aws-eu1")))

	now := time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)
	g.Expect(query.MutesOf(health, "", now)).To(BeComparableTo(health.Status.Mutes))
	g.Expect(query.MutesOf(secret, "uid-of-web", now)).To(BeComparableTo(health.Status.Mutes[1:]))
	g.Expect(append(query.PausesOf(health, now), query.PausesOf(secret, now)...)).To(BeEmpty())
}

func TestPlannedTimeIsReadWholeAndShown(t *testing.T) {
	g := NewWithT(t)
	stored := documents(sample(g, "shoothistory-planned.yaml"))[0]
	g.Expect(into[v1alpha1.ShootHistory]([]byte(stored))).To(holdAllOf(g, stored))

	run := func(args ...string) string {
		output, command := &strings.Builder{}, cli.NewCommand()
		command.SetArgs(append(args, "--seed", filepath.Join(samples, "shoothistory-planned.yaml")))
		command.SetOut(output)
		g.Expect(command.ExecuteContext(t.Context())).To(Succeed())
		return output.String()
	}
	// The outage began ten minutes before the mute, of which an hour has passed.
	g.Expect(run("availability", "-o", "csv")).To(HaveSuffix(",1,,125000,600,0,0,0,4000,1,,,,\n"))
	g.Expect(run("availability", "-o", "wide")).To(MatchRegexp(`PLANNED\n.* 66m\n`))
	g.Expect(run("history", "web")).To(MatchRegexp(`(?s)notifications were muted in the Garden by bob\n.*bob's mute in the Garden ended\n` +
		`.*ongoing.*notifications were muted for planned work in the ShootHealth by alice\n`))
}

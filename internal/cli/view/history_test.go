package view

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

func TestASeedsTimelineListsARepairWhenItStartedAndNotWithItsIncident(t *testing.T) {
	g, out := NewWithT(t), &strings.Builder{}
	at := func(hour int) metav1.Time { return metav1.Date(2026, time.March, 2, hour, 0, 0, 0, time.UTC) }
	g.Expect(New(out).Timeline(query.Timeline{
		Entries: []history.Entry{
			{
				Namespace: "shoot--demo--web", Incident: &v1alpha1.Incident{Condition: "EveryNodeReady", Start: at(2)},
				Repairs: []v1alpha1.RepairRecord{{Node: "a", Start: at(1)}, {Node: "b", Start: at(5)}},
			},
			{Namespace: "shoot--demo--db", Incident: &v1alpha1.Incident{Condition: "ControlPlaneHealthy", Start: at(3)}},
		},
		Unobserved: []query.Gap{{Span: history.Span{From: at(4).Time, To: at(5).Time}}},
	})).To(Succeed())
	g.Expect(out.String()).To(Equal(`START (UTC)  LASTED   SHOOT     WHAT          CAUSE OR REPAIR
Mar 2 01:00  ongoing  demo/web  repair        a
Mar 2 02:00  ongoing  demo/web  Nodes
Mar 2 03:00  ongoing  demo/db   ControlPlane
Mar 2 04:00  60m      all       unobserved    the extension did not run
Mar 2 05:00  ongoing  demo/web  repair        b
`))
}

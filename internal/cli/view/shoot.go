package view

import (
	"slices"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
)

// SelfHosted prints a shoot that is left to gardenlet.
func (p *Printer) SelfHosted(name string) error {
	return p.trees(present.Branch{
		Heading: []present.Span{{Text: "Shoot " + name}, present.Unsure.Span("Not checked")},
		Notes: []string{"It is self-hosted, so only gardenlet checks it, and no node is repaired. " +
			"The Shoot's conditions have its health."},
	})
}

// Shoot prints the root causes, the conditions, the risks, the nodes that are not healthy, and the repairs. It folds what does not
// fit on the screen beneath the notes.
func (p *Printer) Shoot(shoot *query.Description, notes query.Notes) error {
	return p.fit(shoot, treesOf(present.Shoot{Description: shoot}), notes)
}

// shootTrees are the parts of a shoot's description. One that has nothing to say is empty.
type shootTrees struct {
	// headline has the causes beneath it or, without any, the conditions.
	headline, conditions, mutes, risks, remediation, repairs, outages present.Branch
}

func treesOf(s present.Shoot) (t shootTrees) {
	t.headline = s.Conditions()
	if causes := s.Causes(); len(causes) > 0 {
		t.headline, t.conditions = present.Branch{Children: causes}, t.headline
	}
	t.headline.Heading = slices.Concat(present.Spans("Shoot "+s.Name), present.HealthLine(s.Summary),
		present.Spans("at "+s.Now.UTC().Format(time.DateTime)+" UTC"))
	if s.InGarden && s.Seed != "" {
		t.headline.Heading = append(t.headline.Heading, present.Span{Text: "on seed " + s.Seed})
	}
	t.headline.Notes = slices.Concat(t.headline.Notes, s.Caveats(), present.OwnersAvailability(s.Availability))
	if mutes := s.Mutes(); len(mutes.Children) > 0 {
		t.mutes = mutes
	}
	if risks := s.Risks(); len(risks.Children) > 0 {
		t.risks = risks
	}
	if remediation := s.Remediation(); len(remediation.Notes) > 0 {
		t.remediation = remediation
	}
	if len(s.Repairs) > 0 {
		t.repairs = s.RepairTree()
	}
	if len(s.Outages) > 0 {
		t.outages = present.Outages(s.Outages, s.Now)
	}
	return t
}

func (t shootTrees) hasCauses() bool { return len(t.conditions.Heading) > 0 }

func (t shootTrees) all() []present.Branch {
	return slices.DeleteFunc([]present.Branch{t.headline, t.conditions, t.mutes, t.risks, t.remediation, t.repairs, t.outages},
		func(tree present.Branch) bool { return len(tree.Heading) == 0 })
}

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

// Shoot prints the root causes, the conditions, the risks, the nodes that are not healthy, and the repairs.
func (p *Printer) Shoot(shoot *query.Description) error {
	s := present.Shoot{Description: shoot}
	heading := slices.Concat(present.Spans("Shoot "+s.Name), present.HealthLine(s.Summary),
		present.Spans("at "+s.Now.UTC().Format(time.DateTime)+" UTC"))
	if s.InGarden && s.Seed != "" {
		heading = append(heading, present.Span{Text: "on seed " + s.Seed})
	}
	conditions := s.Conditions()
	trees := []present.Branch{{Heading: heading, Notes: conditions.Notes, Children: conditions.Children}}
	if causes := s.Causes(); len(causes) > 0 {
		trees = []present.Branch{{Heading: heading, Children: causes}, conditions}
	}
	trees[0].Notes = append(trees[0].Notes, s.Caveats()...)
	for _, tree := range []present.Branch{s.Mutes(), s.Risks()} {
		if len(tree.Children) > 0 {
			trees = append(trees, tree)
		}
	}
	if remediation := s.Remediation(); len(remediation.Notes) > 0 {
		trees = append(trees, remediation)
	}
	if len(s.Repairs) > 0 {
		trees = append(trees, s.RepairTree())
	}
	if len(s.Incidents) > 0 {
		trees = append(trees, present.Incidents(s.Incidents, s.Now))
	}
	return p.trees(trees...)
}

package view

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// riskCount has a question mark for risks that are not checked.
func riskCount(s summary.Summary) span {
	switch count := strconv.Itoa(s.RiskCount()); {
	case !s.AtRisk():
		return span{text: "-"}
	case s.RisksChecked():
		return span{count, pending}
	case s.RiskCount() > 0:
		return span{count + "+?", pending}
	}
	return span{"?", unsure}
}

// risks lists the risks that do not stand under the headline, and then those that are not checked.
func (s description) risks(oneUnderHeadline bool) branch {
	tree := branch{heading: plainCells(lo.Ternary(oneUnderHeadline, "Other risks", "Risks"))}
	for _, r := range s.Status.Risks {
		if !summary.IsFailingOperation(r) {
			tree.children = append(tree.children, s.risk(r))
		}
	}
	if omitted := s.Status.OmittedRisks; omitted > 0 {
		tree.children = append(tree.children, branch{heading: plainCells(fmt.Sprintf("%d more risks are not listed", omitted))})
	}
	for _, alike := range lo.PartitionBy(s.Status.UncheckedRisks, func(u v1alpha1.UncheckedRisk) string { return u.Message }) {
		reasons := lo.Map(alike, func(u v1alpha1.UncheckedRisk, _ int) string { return u.Reason })
		tree.children = append(tree.children, branch{
			heading: []span{{"Not checked", unsure}, {text: strings.Join(reasons, ", ")}}, notes: []string{alike[0].Message},
		})
	}
	return tree
}

// failingOperation stands under the headline, whose health it explains. It does not repeat an error that a root cause has quoted.
func (s description) failingOperation() []branch {
	r, failing := lo.Find(s.Status.Risks, summary.IsFailingOperation)
	if !failing {
		return nil
	}
	if s.Summary.OperationIsRootCause() {
		r.Message = ""
	}
	return []branch{s.risk(r)}
}

func (s description) risk(r v1alpha1.Risk) branch {
	b := branch{
		heading: []span{
			{r.Reason, pending}, {text: r.Kind + " " + objectName(r.Namespace, r.Name)}, {text: string(r.Constraint)}, s.lasted(&r.Since),
		},
		notes: []string{r.Message}, command: r.Next,
	}
	for _, code := range r.Codes {
		b.heading = append(b.heading, span{text: string(code)})
	}
	if r.Cause != nil {
		b.notes = append(b.notes, changesBefore(r.Cause.Changes, r.Cause.Since)...)
	}
	if s.InGarden {
		b.notes = append(b.notes, summary.AdviseOnRisk(r).Lines()...)
	}
	if r.Next != "" && r.NextIn != "" {
		b.notes = append(b.notes, runIn(r.NextIn))
	}
	return b
}

func runIn(cluster v1alpha1.Cluster) string {
	return "Run this in the " + strings.ToLower(string(cluster)) + ":"
}

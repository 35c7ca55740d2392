package present

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// riskCount has a question mark for risks that are not checked.
func riskCount(s summary.Summary) Span {
	switch count := strconv.Itoa(s.RiskCount()); {
	case !s.AtRisk():
		return Span{Text: "-"}
	case s.RisksChecked():
		return Span{count, Pending}
	case s.RiskCount() > 0:
		return Span{count + "+?", Pending}
	}
	return Span{"?", Unsure}
}

// Risks lists the risks that do not stand under the headline, and then those that are not checked.
func (s Shoot) Risks() Branch {
	oneUnderHeadline := slices.ContainsFunc(s.Status.Risks, summary.IsFailingOperation)
	tree := Branch{Heading: Spans(lo.Ternary(oneUnderHeadline, "Other risks", "Risks"))}
	for _, r := range s.Status.Risks {
		if !summary.IsFailingOperation(r) {
			tree.Children = append(tree.Children, s.risk(r))
		}
	}
	if omitted := s.Status.OmittedRisks; omitted > 0 {
		tree.Children = append(tree.Children, Branch{Heading: Spans(fmt.Sprintf("%d more risks are not listed", omitted))})
	}
	for _, alike := range lo.PartitionBy(s.Status.UncheckedRisks, func(u v1alpha1.UncheckedRisk) string { return u.Message }) {
		reasons := lo.Map(alike, func(u v1alpha1.UncheckedRisk, _ int) string { return u.Reason })
		tree.Children = append(tree.Children, Branch{
			Heading: []Span{{"Not checked", Unsure}, {Text: strings.Join(reasons, ", ")}}, Notes: []string{alike[0].Message},
		})
	}
	return tree
}

// failingOperation stands under the headline, whose health it explains. It does not repeat an error that a root cause has quoted.
func (s Shoot) failingOperation() []Branch {
	r, failing := lo.Find(s.Status.Risks, summary.IsFailingOperation)
	if !failing {
		return nil
	}
	if s.Summary.OperationIsRootCause() {
		r.Message = ""
	}
	return []Branch{s.risk(r)}
}

func (s Shoot) risk(r v1alpha1.Risk) Branch {
	b := Branch{
		Heading: []Span{
			{r.Reason, Pending}, {Text: r.Kind + " " + objectName(r.Namespace, r.Name)}, {Text: string(r.Constraint)}, s.lasted(&r.Since),
		},
		Notes: []string{r.Message}, Command: r.Next, RunIn: r.NextIn,
	}
	for _, code := range r.Codes {
		b.Heading = append(b.Heading, Span{Text: string(code)})
	}
	if r.Cause != nil {
		b.Notes = append(b.Notes, ChangesBefore(r.Cause.Changes, r.Cause.Since)...)
	}
	if s.InGarden {
		b.Advice = summary.AdviseOnRisk(r).Lines()
	}
	return b
}

package report

import (
	"fmt"
	"strings"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Details returns what a ticket at the cloud provider needs to know about a repair, as far as the record has it. For example:
// `Its condition says Xid79: "GPU has fallen off the bus". Its machine: provider ID aws:///eu-west-1a/i-0a1b, pool gpu, zone eu-west-1a.`
func Details(spec v1alpha1.NodeRemediationSpec) string {
	var sentences, where []string
	switch {
	case spec.ConditionReason != "" && spec.ConditionMessage != "":
		sentences = append(sentences, fmt.Sprintf("Its condition says %s: %q.", spec.ConditionReason, spec.ConditionMessage))
	case spec.ConditionReason != "" || spec.ConditionMessage != "":
		sentences = append(sentences, fmt.Sprintf("Its condition says %q.", spec.ConditionReason+spec.ConditionMessage))
	}
	for _, fact := range [][2]string{{"provider ID", spec.ProviderID}, {"pool", spec.Pool}, {"zone", spec.Zone}} {
		if fact[1] != "" {
			where = append(where, fact[0]+" "+fact[1])
		}
	}
	if len(where) > 0 {
		sentences = append(sentences, "Its machine: "+strings.Join(where, ", ")+".")
	}
	return strings.Join(sentences, " ")
}

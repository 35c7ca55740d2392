// Package change finds what was done to a shoot, tells which changes could bear on a failure, and words them. It does no I/O.
package change

import (
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// Clause words the change in the past tense, as in "kube-apiserver's image went from v1.33.4 to v1.34.1".
func Clause(c v1alpha1.Change) string {
	return strings.Join(strings.Fields(fmt.Sprintf("%s %s went from %s to %s", c.Name, c.Kind, c.From, c.To)), " ")
}

// Before says how long after the change something began, as in "4 minutes after kube-apiserver's image went from v1.33.4 to
// v1.34.1".
func Before(c v1alpha1.Change, began time.Time) string {
	return text.Count(int(began.Sub(c.At.Time).Minutes()), "minute") + " after " + Clause(c)
}

// OwnersOwn returns the changes that the shoot's owner made.
func OwnersOwn(changes []v1alpha1.Change) []v1alpha1.Change {
	return lo.Filter(changes, func(c v1alpha1.Change, _ int) bool { return c.OwnersOwn })
}

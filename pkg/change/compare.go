package change

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// maxFields is how many fields one edit names.
const maxFields = 20

// Compare returns the changes from the baseline to the state, and the next baseline. That is the same pointer if it needs no
// update. What the baseline does not have is seen for the first time, and is no change. The baseline may be nil.
func (s State) Compare(before *v1alpha1.ChangeBaseline, now time.Time) ([]v1alpha1.Change, *v1alpha1.ChangeBaseline) {
	at := metav1.NewTime(now.Truncate(time.Second))
	c := &comparison{State: s, at: at, before: lo.FromPtrOr(before, v1alpha1.ChangeBaseline{Since: at})}
	c.after = c.before
	c.compareMaintenance()
	c.compareValues()
	c.compareSpec()
	c.compareRequests()
	switch {
	case before == nil:
		return nil, &c.after
	case !c.differs:
		return nil, before
	}
	return c.changes, &c.after
}

// A comparison replaces the parts of after that differ, and changes none in place.
type comparison struct {
	State
	at            metav1.Time
	before, after v1alpha1.ChangeBaseline
	differs       bool
	changes       []v1alpha1.Change
	// justMaintained is true if maintenance has updated the Shoot since the baseline.
	justMaintained bool
}

func (c *comparison) compareMaintenance() {
	if c.maintained.After(lo.FromPtr(c.before.Maintained).Time) {
		c.differs, c.justMaintained, c.after.Maintained = true, true, new(metav1.NewTime(c.maintained))
		at := metav1.NewTime(lo.Earliest(c.maintained, c.at.Time))
		c.changes = append(c.changes, v1alpha1.Change{At: at, Kind: v1alpha1.ChangeMaintenance})
	}
}

func (c *comparison) compareValues() {
	if slices.Equal(c.before.Values, c.values) {
		return
	}
	// Values keep their places, so that one which is missing for a while changes nothing.
	var values []v1alpha1.PresentValue
	for _, was := range c.before.Values {
		if i := indexOf(c.values, was); i >= 0 {
			values = append(values, c.values[i])
		} else if slices.Contains(c.incomplete, was.Kind) {
			values = append(values, was)
		}
	}
	for _, is := range c.values {
		if i := indexOf(c.before.Values, is); i < 0 && len(values) < maxValues {
			values = append(values, is)
		} else if i >= 0 && c.before.Values[i] != is {
			c.valueChanged(c.before.Values[i].Value, is)
		}
	}
	c.differs, c.after.Values = c.differs || !slices.Equal(c.before.Values, values), values
}

func (c *comparison) valueChanged(from string, is v1alpha1.PresentValue) {
	change := v1alpha1.Change{At: c.at, Kind: is.Kind, Name: is.Name, Container: is.Container, From: from, To: is.Value}
	switch is.Kind {
	case v1alpha1.ChangeKubernetes, v1alpha1.ChangeMachineImage:
		if slices.ContainsFunc(c.changes, func(other v1alpha1.Change) bool {
			return other.Kind == is.Kind && other.Name == "" && other.From == from && other.To == is.Value
		}) {
			// The pool has gone with the control plane.
			return
		}
		if c.maintenanceSays(fmt.Sprintf("to %q", is.Value[strings.LastIndex(is.Value, " ")+1:])) {
			change.By = v1alpha1.ByMaintenance
		}
		// Maintenance tells only of its last run, so beside one it is not certain whose the other versions are.
		change.OwnersOwn = change.By == "" && !c.justMaintained
	case v1alpha1.ChangeHibernation:
		change.OwnersOwn = true
	}
	c.changes = append(c.changes, change)
}

// maintenanceLag is how much later than its status the spec that maintenance has written may reach the seed.
const maintenanceLag = 10 * time.Minute

// listIndex matches what tells the items of a list apart. Maintenance numbers the pools, and we name them.
var listIndex = regexp.MustCompile(`\[[^]]*]`)

// maintenanceSays reports whether a maintenance that may have made this change has the words in its account.
func (c *comparison) maintenanceSays(words string) bool {
	return (c.justMaintained || c.at.Sub(c.maintained) < maintenanceLag) &&
		strings.Contains(listIndex.ReplaceAllString(c.maintenance, ""), listIndex.ReplaceAllString(words, ""))
}

func (c *comparison) compareSpec() {
	if c.spec.keyID == c.before.SpecKeyID && maps.Equal(c.spec.byField, c.before.Spec) {
		return
	}
	c.differs, c.after.Spec, c.after.SpecKeyID = true, c.spec.byField, c.spec.keyID
	if c.spec.keyID != c.before.SpecKeyID {
		return
	}
	edited := slices.DeleteFunc(editedFields(c.before.Spec, c.spec.byField), func(field string) bool {
		// gardenlet fills this in from the infrastructure.
		return field == "networking.nodes" && c.before.Spec[field] == ""
	})
	maintained, own := lo.FilterReject(edited, func(field string, _ int) bool {
		// When it removes the addons, it names only the whole.
		return c.maintenanceSays("spec."+field) || strings.HasPrefix(field, "addons.") && c.maintenanceSays("spec.addons ")
	})
	for _, edit := range []v1alpha1.Change{{Fields: maintained, By: v1alpha1.ByMaintenance}, {Fields: own, OwnersOwn: true}} {
		if len(edit.Fields) > 0 {
			edit.At, edit.Kind, edit.Fields = c.at, v1alpha1.ChangeSpec, lo.Slice(edit.Fields, 0, maxFields)
			c.changes = append(c.changes, edit)
		}
	}
}

// requestEnds has the state to which a kind of request goes when it no longer stands.
var requestEnds = map[v1alpha1.ChangeKind]string{v1alpha1.ChangePause: v1alpha1.StateResumed, v1alpha1.ChangeMute: v1alpha1.StateUnmuted}

func (c *comparison) compareRequests() {
	c.after.Requests = nil
	for _, was := range c.before.Requests {
		if hasRequest(c.requests, was) || slices.Contains(c.incomplete, was.Kind) {
			c.after.Requests = append(c.after.Requests, was)
			continue
		}
		c.differs = true
		if end, recorded := requestEnds[was.Kind]; recorded {
			was.At, was.To = c.at, end
			c.changes = append(c.changes, was)
		}
	}
	for _, is := range c.requests {
		if !hasRequest(c.before.Requests, is) && len(c.after.Requests) < maxRequests {
			is.At = c.at
			c.differs, c.after.Requests, c.changes = true, append(c.after.Requests, is), append(c.changes, is)
		}
	}
}

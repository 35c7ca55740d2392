package notify

import (
	"cmp"
	"slices"
	"strconv"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

const (
	maxKnownCauses = 40
	maxOtherCauses = 5
)

// tell announces the failure: as the outage's opening, or as a change of it.
func (l *listener) tell(f summary.Failure) {
	change := l.describeFailure(f)
	change.APIIsBack = l.toldCritical() && !f.StopsAPI
	if l.Told != nil && l.Told.Key != change.Key {
		l.end(!change.APIIsBack)
	}
	if l.Told == nil {
		change.Type, change.Since, l.Opened = ConditionFailed, l.stamp(), []gardencorev1beta1.ConditionType{change.Condition.Type}
	} else {
		change.Type, change.Since = ConditionChanged, l.Told.Since
	}
	if f.Root != "" {
		l.SharedCause, l.SharedCauseGoneAt = sharedCauseOf(f.Cause), nil
	}
	change.SharedCause, change.SharedCauseGone = l.SharedCause, l.SharedCauseGoneAt != nil
	l.enqueue(change, l.channel.Name)

	named := lo.Map(l.failures, func(f summary.Failure, _ int) string { return idOf(f.Cause) })
	l.Causes = lo.Subset(append(lo.Without(lo.Union(l.Causes, named), idOf(f.Cause)), idOf(f.Cause)), -maxKnownCauses, maxKnownCauses)
	if change.Time = l.stamp(); l.channel.Type != v1alpha1.ChannelAlertmanager {
		// Only Alertmanager is sent it again.
		change.Condition = abridge(*change.Condition)
	}
	l.Told, l.UntoldSince = &change, nil
}

func (l *listener) describeFailure(f summary.Failure) Change {
	findings, _ := l.meaning.FindingsOf(f.Conditions[0].Type)
	findings = slices.DeleteFunc(findings, func(f v1alpha1.Finding) bool { return f.Status == gardencorev1beta1.ConditionProgressing })
	return Change{
		Key: l.keyFor(f), Severity: f.Severity(), OwnersOwn: l.ownersOwn(), Condition: describe(f.Conditions[0], findings),
		Cause: describeCause(f.Cause), OtherCauses: l.causesBut(idOf(f.Cause)), FailingConditions: lo.Uniq(typesOf(l.failing())),
	}
}

func (l *listener) failing() []gardencorev1beta1.Condition {
	return lo.FlatMap(l.failures, func(f summary.Failure, _ int) []gardencorev1beta1.Condition { return f.Conditions })
}

func (l *listener) ownersOwn() bool {
	return lo.EveryBy(l.failing(), func(c gardencorev1beta1.Condition) bool { return l.meaning.OnRecord(c, false).OwnersOwn })
}

// keyFor returns the key under which the failure is told. A pager pages only for a key that is new to it, and routes an alert once,
// so its keys depend on the severity and on who can mend it. Alertmanager groups shoots by itself, and PagerDuty does not.
func (l *listener) keyFor(f summary.Failure) string {
	told := lo.FromPtr(l.Told)
	if !l.channel.IsPager() {
		return cmp.Or(told.Key, l.keyOf("outage"))
	}
	class := string(f.Severity()) + strconv.FormatBool(l.ownersOwn())
	own := l.keyOf("outage", class)
	switch {
	case l.channel.Type != v1alpha1.ChannelPagerDuty, told.Key == own:
		return own
	case f.Root != "":
		return digest(l.Ledger.Shoot.Seed, class, f.Reason, f.Root)
	case l.SharedCause != summary.SharedCause{} && told.Severity == f.Severity() && told.OwnersOwn == l.ownersOwn():
		// The shoots of a shared cause that has gone are still one incident while they start again.
		return told.Key
	}
	return own
}

// causesBut names the first few causes, without the one that has the id.
func (l *listener) causesBut(id string) []v1alpha1.Cause {
	if l.channel.IsForOwner() {
		return nil
	}
	others := lo.UniqBy(l.failures, func(f summary.Failure) string { return idOf(f.Cause) })
	others = lo.Reject(others, func(f summary.Failure, _ int) bool { return idOf(f.Cause) == id })
	return lo.Map(lo.Subset(others, 0, maxOtherCauses), func(f summary.Failure, _ int) v1alpha1.Cause { return nameOf(*describeCause(f.Cause)) })
}

// end closes the outage's key. It is replaced if the next change opens another.
func (l *listener) end(replaced bool) {
	last := v1beta1helper.GetCondition(l.conditions, l.Told.Condition.Type)
	how := lo.Ternary(last == nil || summary.NotChecked(*last), ConditionUnchecked, ConditionRecovered)
	for i, opened := range l.Opened {
		change := l.ending(how, i)
		if now := v1beta1helper.GetCondition(l.conditions, opened); now != nil {
			change.Condition = describe(*now, nil)
		}
		change.SharedCause, change.OtherCauses, change.Replaced = l.SharedCause, l.causesBut(""), replaced
		l.enqueue(change, l.channel.Name)
	}
	l.Outage = Outage{Down: l.Down, Ends: l.Ends}
}

// ending returns the change that ends the outage, for one of the conditions that opened it.
func (o Outage) ending(how ChangeType, i int) Change {
	change := Change{
		Type: how, Key: o.Told.Key, Since: o.Told.Since, Severity: o.Told.Severity, OwnersOwn: o.Told.OwnersOwn,
		Condition: &Condition{Type: o.Opened[i]},
	}
	if i > 0 {
		// A summary has one change for each key.
		change.Key = digest(change.Key, string(o.Opened[i]))
	}
	if o.Told.Cause != nil {
		change.Cause = new(nameOf(*o.Told.Cause))
	}
	return change
}

package present

import (
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// Incidents is the tree of a shoot's last few incidents.
func Incidents(latest []v1alpha1.Incident, now time.Time) Branch {
	return Branch{
		Heading:  Spans("Incidents", "the last few, newest first, times in UTC"),
		Children: Branches(latest, func(i v1alpha1.Incident) Branch { return Incident(i, now) }),
	}
}

// Incident is an incident, and beneath it its causes.
func Incident(i v1alpha1.Incident, now time.Time) Branch {
	b := Branch{Heading: Spans(i.Start.UTC().Format(DateAndTime), string(i.Condition))}
	switch {
	case i.End == nil:
		b.Heading = append(b.Heading, Span{"ongoing for " + Age(i.Start.Time, now), Bad})
	case i.Recovered:
		b.Heading = append(b.Heading, Span{"recovered after " + Age(i.Start.Time, i.End.Time), Good})
	default:
		b.Heading = append(b.Heading, Span{"no longer checked after " + Age(i.Start.Time, i.End.Time), Unsure})
	}
	if i.Relapses > 0 {
		b.Heading = append(b.Heading, Span{Text: text.Count(int(i.Relapses), "relapse")})
	}
	for _, cause := range i.Causes {
		notes := append([]string{cause.Message}, ChangesBefore(cause.Changes, cause.Since)...)
		b.Children = append(b.Children, Branch{Heading: Spans(cause.Reason, cause.Name), Notes: notes})
	}
	return b
}

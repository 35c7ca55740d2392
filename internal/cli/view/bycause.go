package view

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// CauseGroup is one cause and the shoots that have it.
type CauseGroup struct {
	Reason string `json:"reason"`
	// Root identifies a cause that several shoots can share. For a cause of a single shoot, Name is the object at fault.
	Root string `json:"root,omitempty"`
	Name string `json:"name,omitempty"`
	// Seed is set if the cause lies in one of several seeds.
	Seed   string       `json:"seed,omitempty"`
	Since  *metav1.Time `json:"since,omitempty"`
	Shoots []string     `json:"shoots"`
}

// GroupByCause returns the causes of the shoots that are not healthy, with the most shoots first. A garden does not
// know the roots, so there it groups by reason and seed.
func GroupByCause(layout Layout, shoots []v1alpha1.ShootHealth) []CauseGroup {
	type key struct{ reason, root, name, seed, shoot string }
	groups, index := []CauseGroup{}, map[key]int{}
	for _, shoot := range shoots {
		if HealthOf(shoot.Status) >= Healthy {
			continue
		}
		name, seed, counted := ShortName(shoot.Namespace), shoot.Annotations[AnnotationSeed], map[key]bool{}
		for _, cause := range CausesOf(shoot.Status) {
			k := key{reason: cause.Reason, root: cause.Root}
			switch {
			case layout == Garden, cause.Root != "" && cause.Reason != v1alpha1.CauseImagePullFailed && cause.Reason != v1alpha1.CauseMachineCreationFailed:
				// Group by seed too, because two seeds can have nodes of the same name. Only a registry or a cloud is the same
				// for all seeds.
				k.seed = seed
			case cause.Root == "":
				k.name, k.shoot = cause.Name, name
			}
			i, found := index[k]
			if !found {
				i, index[k] = len(groups), len(groups)
				groups = append(groups, CauseGroup{Reason: k.reason, Root: k.root, Name: k.name, Seed: k.seed})
			}
			group := &groups[i]
			if !counted[k] {
				counted[k], group.Shoots = true, append(group.Shoots, name)
			}
			if !cause.Since.IsZero() && (group.Since == nil || cause.Since.Before(group.Since)) {
				group.Since = cause.Since
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b CauseGroup) int { return len(b.Shoots) - len(a.Shoots) })
	return groups
}

// Causes prints a row for each seed that could not be read, and for each cause.
func (p *Printer) Causes(groups []CauseGroup, unreachable []Unreachable, now time.Time) error {
	var rows [][]span
	for _, seed := range unreachable {
		rows = append(rows, []span{{text: "?"}, {text: "-"}, {"Seed " + seed.Seed + " is unread: " + seed.Error, unsure}})
	}
	for _, group := range groups {
		since, cause := "-", []string{group.Reason, cmp.Or(group.Root, group.Name)}
		if group.Since != nil {
			since = clock(group.Since.Time, now)
		}
		if len(group.Shoots) == 1 {
			cause = append(cause, "in", group.Shoots[0])
		} else if group.Seed != "" {
			cause = append(cause, "in seed", group.Seed)
		}
		rows = append(rows, plainCells(strconv.Itoa(len(group.Shoots)), since, strings.Join(cause, " ")))
	}
	return p.table([]string{"SHOOTS", "SINCE (UTC)", "CAUSE"}, rows...)
}

// clock returns the time of day in UTC, with the date unless that is today's.
func clock(t, now time.Time) string {
	if t.UTC().Format(time.DateOnly) == now.UTC().Format(time.DateOnly) {
		return t.UTC().Format("15:04")
	}
	return t.UTC().Format(dateAndTime)
}

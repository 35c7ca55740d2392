package view

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
)

// Causes prints a row for each seed that could not be read, and for each cause.
func (p *Printer) Causes(causes query.Causes, now time.Time) error {
	var rows [][]span
	for _, seed := range causes.Unreachable {
		rows = append(rows, []span{{text: "?"}, {text: "-"}, {"Seed " + seed.Seed + " is unread: " + seed.Error, unsure}})
	}
	for _, group := range causes.Groups {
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
	if len(rows) == 0 {
		return nil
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

package main

import (
	"fmt"
	"strings"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// reasonsTable lists the reasons of the groups. docs/conditions.md explains the notes.
func reasonsTable(groups []string) (string, error) {
	table := tableHeader("Reason", "Meaning")
	for _, group := range groups {
		rows := reason.In(reason.Group(group))
		if len(rows) == 0 {
			return "", fmt.Errorf("there is no group %q", group)
		}
		for _, row := range rows {
			name := row.Name
			if row.Group == reason.ExtensionReport {
				name = "<Kind>" + name
			}
			table += tableRow("`"+name+"`", row.Meaning+notesOn(row))
		}
	}
	return table, nil
}

func notesOn(row reason.Row) string {
	var notes []string
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	note(row.Status != "", string(row.Status))
	note(row.CopiedFrom != "", string(row.CopiedFrom))
	note(row.MendedBy == reason.Owner, "owner")
	note(row.MendedBy == reason.OwnerOrOperator, "owner or operator")
	note(row.NeedsPerson, "lasting")
	note(row.Shared == reason.WithinSeed, "seed-wide")
	note(row.Shared == reason.AcrossSeeds, "landscape-wide")
	note(row.Deliberate, "deliberate")
	note(row.Outage, "outage")
	if len(notes) == 0 {
		return ""
	}
	return " *(" + strings.Join(notes, ", ") + ")*"
}

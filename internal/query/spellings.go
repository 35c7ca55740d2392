package query

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/samber/lo"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// A shoot is spelled in these ways, and every command takes them all:
//
//	demo/web          PROJECT/NAME, in tables
//	garden-demo/web   the Shoot's namespace and name, in notifications
//	shoot--demo--web  the technical ID, which names the control-plane namespace, in metrics and with -o
//	shoot-demo-web    the technical ID of an old shoot
//	web               the name alone
//
// Only a convention ties a project's namespace to its name, and an old ID does not show where the project's name ends. So the
// Shoot itself decides wherever it can be read.

const (
	idPrefix               = v1beta1constants.TechnicalIDPrefix
	projectNamespacePrefix = v1beta1constants.GardenNamespace + "-"
)

// generatedSuffix ends the namespace of a project that did not ask for one.
var generatedSuffix = regexp.MustCompile(`-[0-9a-f]{5}$`)

// shootLookup returns the namespace and name of the Shoot that has the technical ID, as far as they are known.
type shootLookup func(id string) client.ObjectKey

// spelledAs returns those of the technical IDs that typed stands for.
func spelledAs(typed string, ids []string, lookup shootLookup) []string {
	if slices.Contains(ids, typed) {
		return []string{typed}
	}
	owner, name, qualified := strings.Cut(typed, "/")
	if !qualified {
		owner, name = "", typed
	}
	standsFor := func(id string) bool {
		switch short := summary.ShortName(id); {
		case short == typed, !qualified && strings.HasSuffix(short, "/"+name):
			return true
		case strings.HasPrefix(id, idPrefix) && !strings.HasSuffix(id, "-"+name), short != id && !isProjectNamespace(owner):
			// This saves the lookup, which may be a request.
			return false
		}
		if shoot := lookup(id); shoot.Namespace != "" {
			return shoot.Name == name && (!qualified || shoot.Namespace == owner || id == oldID(owner, name))
		}
		return slices.Contains(conventionalIDs(typed), id)
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !standsFor(id) })
}

// conventionalIDs returns the technical IDs that typed may stand for, by convention alone.
func conventionalIDs(typed string) (ids []string) {
	owner, name, qualified := strings.Cut(typed, "/")
	if !qualified {
		if strings.HasPrefix(typed, idPrefix) {
			return []string{typed}
		}
		return nil
	}
	project := strings.TrimPrefix(owner, projectNamespacePrefix)
	projects := []string{project}
	if project != owner {
		projects = []string{project, generatedSuffix.ReplaceAllString(project, ""), owner}
	}
	for _, project := range slices.Compact(projects) {
		ids = append(ids, newID(project, name), oldID(project, name))
	}
	return ids
}

// qualifiedNames returns each OWNER/NAME that typed may be, where OWNER is a project or its namespace.
func qualifiedNames(typed string) (names []string) {
	if short := summary.ShortName(typed); strings.Contains(short, "/") {
		return []string{short}
	}
	if rest, isID := strings.CutPrefix(typed, idPrefix); isID {
		for i, r := range rest {
			if r == '-' {
				names = append(names, rest[:i]+"/"+rest[i+1:])
			}
		}
	}
	return names
}

// technicalID returns the stored ID or, for a Shoot that has none yet, the one that it would get by convention.
func technicalID(shoot client.ObjectKey, stored string) string {
	return cmp.Or(stored, newID(strings.TrimPrefix(shoot.Namespace, projectNamespacePrefix), shoot.Name))
}

func newID(project, name string) string { return idPrefix + "-" + project + "--" + name }
func oldID(project, name string) string { return idPrefix + project + "-" + name }

func isProjectNamespace(name string) bool {
	return name == v1beta1constants.GardenNamespace || strings.HasPrefix(name, projectNamespacePrefix)
}

func conventionalNamespace(project string) string {
	return lo.Ternary(project == v1beta1constants.GardenNamespace, project, projectNamespacePrefix+project)
}

func noLookup(string) client.ObjectKey { return client.ObjectKey{} }

// isProject reports whether typed stands for a whole project, as demo/ and garden-demo/ do.
func isProject(typed string) bool { return len(typed) > 1 && strings.Index(typed, "/") == len(typed)-1 }

// inProject reports whether the technical ID is one of the project's, which is given as isProject takes it.
func inProject(typed, id string, lookup shootLookup) bool {
	if _, name, isNew := strings.Cut(summary.ShortName(id), "/"); isNew {
		return slices.Contains(conventionalIDs(typed+name), id)
	}
	if shoot := lookup(id); shoot.Namespace != "" {
		return typed == shoot.Namespace+"/" || id == oldID(typed[:len(typed)-1], shoot.Name)
	}
	// An old ID does not show where the project's name ends, so the shoot's is taken to have no dash.
	return slices.Contains(conventionalIDs(typed+id[strings.LastIndex(id, "-")+1:]), id)
}

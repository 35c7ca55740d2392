package customcheck

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// The conventions that most controllers follow in a status. docs/custom-checks.md lists them for users.
var (
	// mainConditions sum up the object. All that it has must be True.
	mainConditions = []string{"Ready", "Available", "Healthy", "Synced"}
	// partConditions are about one part or one stage. They count only for an object without a main condition.
	partConditions = regexp.MustCompile(`(Ready|Healthy)$|^(Accepted|Admitted|Applied|Complete|Completed|Deployed|Established|Installed|Programmed|Reconciled|ResolvedRefs|Succeeded|Successful|Valid)$`)
	// failureConditions fail the object when they are True.
	failureConditions = regexp.MustCompile(`(Degraded|Error|Failed|Failure|Stalled|Unhealthy)$|^(Error|Failed|Invalid)|^(Denied|Rejected)$`)
	// negatedFailures, such as NoError and NotDegraded, only say that a failure is absent. They are not read.
	negatedFailures = regexp.MustCompile(`^No[A-Z].*(Error|Failure)$|Not?(Degraded|Error|Failed|Failure|Stalled|Unhealthy)$`)
	// downConditions are the opposites of main conditions. With a prefix, as in DiskNotReady, they are about a part.
	downConditions = regexp.MustCompile(`(Not(Ready|Available|Healthy|Synced)|Unavailable|Unready)$`)

	// phaseFields are the fields of a status that hold one word for the whole object.
	phaseFields   = [][]string{{"phase"}, {"state"}, {"status"}, {"health"}, {"health", "status"}}
	failedPhases  = regexp.MustCompile(`(backoff|crashed|degraded|denied|error|errored|failed|failure|invalid|rejected|unhealthy)$|^(error|failed|invalid)|^(lost|red)$`)
	healthyPhases = []string{
		"active", "applied", "available", "bound", "complete", "completed", "deployed", "established", "green", "healthy", "installed", "ok",
		"online", "operational", "provisioned", "ready", "reconciled", "running", "succeeded", "success", "successful", "synced", "valid",
	}
	inProgressPhases = []string{
		"creating", "deleting", "deploying", "initializing", "inprogress", "installing", "pending", "progressing", "provisioning",
		"reconciling", "restarting", "scaling", "starting", "stopping", "terminating", "unknown", "updating", "upgrading", "waiting", "yellow",
	}
	downPhases = []string{"down", "missing", "notready", "offline", "unavailable", "unready"}

	// readyFields are booleans in a status.
	readyFields = []string{"ready", "healthy", "readyToUse"}

	wordSeparators = strings.NewReplacer(" ", "", "-", "", "_", "")
)

var errNoSign = errors.New("its status has no known sign of health")

// judgeByConventions collects a verdict (a "sign") from each known field of the object's status. The worst one decides. An object
// without any is not reported as healthy.
func judgeByConventions(object *unstructured.Unstructured, status objectStatus, source statusSource) (verdict, error) {
	suspended := suspensionOf(object, status)
	// Suspending an object raises its generation, and its controller may never report on the new one. So for a suspended object,
	// an outdated status still counts.
	if v := staleStatus(object, status); v.reason != "" && suspended == notSuspended {
		return v, nil
	}
	fieldSigns := status.fieldSigns()
	signs := slices.Concat(status.conditionSigns(object.GetGeneration(), suspended), fieldSigns, builtInSigns(object, status), replicaSigns(object, status))
	for i := range signs {
		signs[i] = suspended.settle(signs[i])
	}
	for _, worst := range []string{reason.CheckFailed, reason.CheckInProgress} {
		if i := slices.IndexFunc(signs, func(v verdict) bool { return v.reason == worst }); i >= 0 {
			return signs[i], nil
		}
	}
	// A phase that we do not know may mean anything, so a healthy condition about one part does not make the object healthy.
	unknownPhase := len(fieldSigns) == 0 && !status.hasMainCondition() && (status.word([]string{"phase"}) != "" || status.word([]string{"state"}) != "")
	switch {
	case len(signs) > 0 && !unknownPhase, isBuiltIn(object), source == noStatus, suspended != notSuspended:
		return verdict{}, nil
	case source == statusDeclared:
		return verdict{}, errors.New(`no controller has written its status; if none is meant to, add the expression failed: "false"`)
	case status.fields == nil:
		return inProgress("it has no status yet"), nil
	}
	return verdict{}, fmt.Errorf("%w; add an expression such as current: %s", errNoSign, status.suggestedExpression())
}

// staleStatus is "in progress" if the status describes an earlier spec.
func staleStatus(object *unstructured.Unstructured, status objectStatus) verdict {
	// No object ever has generation 0, so a controller that writes 0 does not use the field.
	if observed, _ := number(status.fields["observedGeneration"]); observed != 0 && observed < object.GetGeneration() {
		return inProgress(fmt.Sprintf("its status is of generation %d, and its spec of generation %d", observed, object.GetGeneration()))
	}
	return verdict{}
}

func (s objectStatus) hasMainCondition() bool {
	return slices.ContainsFunc(s.conditions, func(c condition) bool { return slices.Contains(mainConditions, c.kind) })
}

// conditionSigns returns a verdict, which may be "healthy", for each condition that says something about health.
func (s objectStatus) conditionSigns(generation int64, suspended suspension) (signs []verdict) {
	hasMain := s.hasMainCondition()
	upToDate := map[string]bool{}
	for _, c := range s.conditions {
		upToDate[c.kind] = upToDate[c.kind] || c.generation >= generation
	}
	for _, c := range s.conditions {
		var sign verdict
		outdated := c.generation != 0 && c.generation < generation
		switch {
		// Skip an outdated condition if there is a current one of the same type. It is left over, for example from a route's
		// former parent.
		case negatedFailures.MatchString(c.kind), outdated && upToDate[c.kind]:
			continue
		case c.isTrue() && failureConditions.MatchString(c.kind), c.kind == "Progressing" && c.reason == "ProgressDeadlineExceeded":
			sign = c.verdict(reason.CheckFailed)
		case c.isTrue() && c.kind == "Reconciling":
			sign = c.verdict(reason.CheckInProgress)
		case downConditions.MatchString(c.kind):
			if isPart := downConditions.FindString(c.kind) != c.kind; !c.isTrue() || isPart && hasMain {
				continue
			}
			sign = c.unmet()
		case slices.Contains(mainConditions, c.kind), !hasMain && partConditions.MatchString(c.kind):
			if !c.isTrue() {
				sign = c.unmet()
			}
		default:
			continue
		}
		if outdated && suspended == notSuspended {
			sign = inProgress(fmt.Sprintf("its condition %s is of generation %d, and its spec of generation %d", c.kind, c.generation, generation))
		}
		signs = append(signs, sign)
	}
	return signs
}

// fieldSigns returns a verdict for each phase field, and for each boolean such as ready.
func (s objectStatus) fieldSigns() (signs []verdict) {
	for _, path := range phaseFields {
		word := s.word(path)
		// Only the word that we know is shown, since the field can hold any text.
		describe := func(known string) string { return fmt.Sprintf("status.%s says %s", strings.Join(path, "."), known) }
		switch {
		case slices.Contains(healthyPhases, word):
			signs = append(signs, verdict{})
		case slices.Contains(inProgressPhases, word):
			signs = append(signs, inProgress(describe(word)))
		case slices.Contains(downPhases, word):
			signs = append(signs, down(describe(word)))
		case failedPhases.MatchString(word) && word != "noerror":
			signs = append(signs, failed(describe(failedPhases.FindString(word))))
		}
	}
	for _, name := range readyFields {
		switch normalized(s.fields[name]) {
		case "true":
			signs = append(signs, verdict{})
		case "false":
			signs = append(signs, down(fmt.Sprintf("status.%s is false", name)))
		}
	}
	return signs
}

// replicaSigns reads the counts of a kind that is modelled on a Deployment.
func replicaSigns(object *unstructured.Unstructured, status objectStatus) []verdict {
	spec, _ := object.Object["spec"].(map[string]any)
	wanted, hasWanted := number(spec["replicas"])
	ready, hasReady := number(status.fields["readyReplicas"])
	if !hasReady {
		ready, hasReady = number(status.fields["availableReplicas"])
	}
	if !hasWanted || !hasReady {
		return nil
	}
	return []verdict{allReady(int(ready), int(wanted))}
}

// notReady returns the first main condition that is not True.
func (s objectStatus) notReady() (condition, bool) {
	return lo.Find(s.conditions, func(c condition) bool { return slices.Contains(mainConditions, c.kind) && !c.isTrue() })
}

// suggestedExpression returns an expression that fits the shape of the status. It quotes none of the status's values.
func (s objectStatus) suggestedExpression() string {
	for _, path := range phaseFields {
		if s.word(path) != "" {
			return fmt.Sprintf("self.status.%s == 'VALUE'", strings.Join(path, "."))
		}
	}
	if list, _ := s.fields["conditions"].([]any); len(list) > 0 {
		return "self.status.conditions.exists(c, c.type == 'TYPE' && c.status == 'True')"
	}
	return "self.status.FIELD == 'VALUE'"
}

func (s objectStatus) word(path []string) string {
	value, _, _ := unstructured.NestedFieldNoCopy(s.fields, path...)
	return normalized(value)
}

// normalized makes "In Progress", "IN_PROGRESS" and "InProgress" the same word.
func normalized(value any) string {
	return strings.ToLower(wordSeparators.Replace(scalar(value)))
}

package customcheck

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// objectStatus is the status of an object of any kind.
type objectStatus struct {
	// fields is nil if the object has no status.
	fields     map[string]any
	conditions []condition
}

type condition struct {
	kind, status, reason, message string
	// generation is the condition's observedGeneration, or 0.
	generation int64
	since      time.Time
}

// condition returns the first condition of that type, or an empty one.
func (s objectStatus) condition(kind string) condition {
	return lo.FindOrElse(s.conditions, condition{}, func(c condition) bool { return c.kind == kind })
}

func (c condition) isTrue() bool  { return c.status == "true" }
func (c condition) isFalse() bool { return c.status == "false" }

// verdict describes the condition, as in "Ready is False: no route to the broker".
func (c condition) verdict(reason string) verdict {
	detail := c.kind + " is " + cmp.Or(map[string]string{"true": "True", "false": "False"}[c.status], "Unknown")
	if why := cmp.Or(c.message, c.reason); why != "" {
		detail += ": " + why
	}
	return verdict{reason: reason, detail: detail, since: c.since}
}

func readStatus(object *unstructured.Unstructured) (objectStatus, error) {
	fields, isMap := object.Object["status"].(map[string]any)
	if !isMap && object.Object["status"] != nil {
		return objectStatus{}, errMalformed
	}
	// The Gateway API's routes and policies have one list of conditions for each object that they are attached to.
	parents, _ := fields["parents"].([]any)
	ancestors, _ := fields["ancestors"].([]any)
	status := objectStatus{fields: fields}
	for _, holder := range slices.Concat([]any{fields}, parents, ancestors) {
		holder, _ := holder.(map[string]any)
		list, isList := holder["conditions"].([]any)
		if !isList && holder["conditions"] != nil {
			return objectStatus{}, errMalformed
		}
		status.conditions = append(status.conditions, readConditions(list)...)
	}
	return status, nil
}

func readConditions(list []any) (conditions []condition) {
	for _, entry := range list {
		entry, _ := entry.(map[string]any)
		since, _ := time.Parse(time.RFC3339, scalar(entry["lastTransitionTime"]))
		generation, _ := number(entry["observedGeneration"])
		conditions = append(conditions, condition{
			kind: scalar(entry["type"]), status: normalized(entry["status"]), reason: scalar(entry["reason"]), message: scalar(entry["message"]),
			generation: generation, since: since,
		})
	}
	return conditions
}

// scalar returns a text, a number or a boolean as text, and anything else as "".
func scalar(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case bool, int64, float64:
		return fmt.Sprint(value)
	}
	return ""
}

// number reads a whole number, also from text: some controllers write observedGeneration as "4".
func number(value any) (int64, bool) {
	n, err := strconv.ParseInt(scalar(value), 10, 64)
	if err != nil {
		return 0, false
	}
	return n, true
}

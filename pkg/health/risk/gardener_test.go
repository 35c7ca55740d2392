package risk_test

import (
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// attempt is a reconciliation in that state, whose attempts began so long ago.
func attempt(state gardencorev1beta1.LastOperationState, trying time.Duration, errors ...gardencorev1beta1.LastError) *fixture.Shoot {
	return healthy().WithOperation(gardencorev1beta1.LastOperationTypeReconcile, state, time.Minute).WithShoot(func(s *gardencorev1beta1.Shoot) {
		s.Status.LastErrors, s.Status.RetryCycleStartTime = errors, new(fixture.Ago(trying))
	})
}

var (
	timeout = gardencorev1beta1.LastError{Description: `task "Waiting until etcd is ready" failed: request id: 4711 timed out`}
	badKey  = gardencorev1beta1.LastError{Description: "AuthFailure in account 12", Codes: []gardencorev1beta1.ErrorCode{"ERR_INFRA_UNAUTHENTICATED"}}
)

func TestOperationFailing(t *testing.T) {
	const failing = "OperationFailing web"
	erringFor := func(d time.Duration) func(*snapshot.Snapshot) {
		return func(s *snapshot.Snapshot) { s.ErrorsSince = fixture.Now.Add(-d) }
	}
	cases{
		"bad credentials":          {attempt("Error", time.Minute, badKey), failing, "Reconcile fails, and is retried: AuthFailure"},
		"one timeout":              {attempt("Error", 9*time.Minute, timeout), "", ""},
		"timeouts that go on":      {attempt("Error", 10*time.Minute, timeout), failing, "request id: … timed out"},
		"a long operation's first": {attempt("Error", time.Hour, timeout).WithSnapshot(erringFor(9 * time.Minute)), "", ""},
		"whose errors go on":       {attempt("Error", time.Hour, timeout).WithSnapshot(erringFor(10 * time.Minute)), failing, ""},
		"tried again by hand":      {after(t, attempt("Failed", time.Hour, badKey), attempt("Processing", 0, badKey)), failing, "is retried: Auth"},
		"given up":                 {attempt("Failed", time.Minute, timeout), failing, "has failed, and is not retried"},
		"no error":                 {attempt("Processing", time.Hour), "", ""},
		"a retry":                  {attempt("Processing", time.Hour, timeout), failing, "timed out"},
		"a retry changes no words": {after(t, attempt("Error", time.Hour, badKey, timeout), attempt("Processing", time.Hour, timeout)), failing, "AuthFailure"},
		"nor does an edit end it":  {after(t, attempt("Error", time.Hour, timeout), attempt("Error", time.Second, timeout)), failing, ""},
		"a success does":           {after(t, attempt("Error", time.Hour, badKey), healthy()), "", ""},
		"in a hibernated shoot":    {attempt("Error", time.Hour, badKey).WithHibernation(), failing, ""},
	}.run(t)

	g := NewWithT(t)
	g.Expect(statusOf(t, attempt("Error", time.Hour, timeout)).Risks[0].Summary).To(BeEmpty())
	g.Expect(statusOf(t, attempt("Error", time.Hour, badKey, timeout)).Risks).To(And(
		Equal(statusOf(t, attempt("Error", time.Hour, timeout, badKey)).Risks),
		ConsistOf(And(HaveField("Codes", Equal(badKey.Codes)), HaveField("Summary", And(ContainSubstring("Reconcile"), Not(ContainSubstring("account"))))))))
}

func constrained(status gardencorev1beta1.ConditionStatus, why, message string, age time.Duration, types ...gardencorev1beta1.ConditionType) *fixture.Shoot {
	return healthy().WithShoot(func(s *gardencorev1beta1.Shoot) {
		s.Status.Constraints = nil
		for _, of := range types {
			c := fixture.Condition(of, status, why, age)
			c.Message = message
			s.Status.Constraints = append(s.Status.Constraints, c)
		}
	})
}

func TestGardenersConstraints(t *testing.T) {
	const (
		ca, hibernation, maintenance = "CACertificateValiditiesAcceptable", "HibernationPossible", "MaintenancePreconditionsSatisfied"
		why, expiring, list          = "ExpiringCACertificates", "ExpiringCACertificates web", `Rotate: "ca" (soon), "ca-etcd" (later)`
	)
	open := constrained("False", why, list, time.Hour, ca)
	noAPI := func(s *snapshot.Snapshot) { s.Inside.Healthz.Value = snapshot.Healthz{Failure: "connection refused"} }
	updatedNow := func(s *gardencorev1beta1.Shoot) { s.Status.Constraints[0].LastUpdateTime = fixture.Ago(0) }
	cases{
		"True":                     {constrained("True", "Fine", "", time.Hour, ca), "", ""},
		"False":                    {constrained("False", why, list, 0, ca), expiring, list},
		"in another order":         {after(t, open, constrained("False", why, `Rotate: "ca-etcd" (later), "ca" (soon)`, 0, ca)), expiring, list},
		"with other words":         {after(t, open, constrained("False", why, `Rotate: "ca" (soon)`, 0, ca)), expiring, `"ca" (soon)`},
		"pardoned":                 {after(t, open, constrained("Progressing", why, list, 0, ca)), expiring, list},
		"Progressing for a moment": {constrained("Progressing", "Migrating", "", time.Minute, "DNSServiceMigrationReady"), "", ""},
		"Unknown keeps it":         {after(t, open, constrained("Unknown", "ConditionCheckError", "", time.Hour, ca)), expiring, list},
		"Unknown for a moment":     {constrained("Unknown", "ConditionCheckError", "", time.Minute, ca), "", ""},
		"Unknown for long":         {constrained("Unknown", "ConditionCheckError", "", time.Hour, ca), "ConditionCheckError web", "cannot check"},
		"Unknown in an outage":     {constrained("Unknown", "ConditionCheckError", "", time.Hour, hibernation).WithSnapshot(noAPI), "", ""},
		"a silent gardenlet":       {constrained("Unknown", "StatusUnknown", "", time.Hour, hibernation), "", ""},
		"after a reconciliation":   {constrained("Progressing", "NoProblematicWebhooks", "", time.Hour, hibernation, maintenance), "", ""},
		"whatever its reason":      {constrained("Progressing", "Fine", "", time.Hour, hibernation).WithShoot(updatedNow), "", ""},
		"not checked":              {constrained("False", "ConstraintNotChecked", "", time.Hour, hibernation), "", ""},
		"two for one webhook":      {constrained("False", "ProblematicWebhooks", "a", 0, maintenance, hibernation), "ProblematicWebhooks web", "a"},
		"our own":                  {constrained("False", "DrainWillBlock", "", time.Hour, "RisksAcceptable"), "", ""},
		"mended":                   {after(t, open, healthy()), "", ""},
	}.run(t)

	g := NewWithT(t)
	g.Expect(statusOf(t, open).Risks[0].Summary).To(Equal(list))
	g.Expect(statusOf(t, constrained("False", "Ignored", "a", 0, "ManagedResourcesHonored")).Risks[0].Summary).To(BeEmpty())
}

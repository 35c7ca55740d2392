package evaluate_test

import (
	"testing"

	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/evaluate"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/fixture"
)

// BenchmarkEvaluateInTurn evaluates one of ten healthy shoots of 501 nodes after another. Together they are as large as
// BenchmarkEvaluate's largest, so neither fits in the processor's cache, as one small shoot does.
func BenchmarkEvaluateInTurn(b *testing.B) {
	var turns [10]func()
	for i := range turns {
		s, settings := fixture.HealthyShootOf(501 / 3).WithPolicy("maxConcurrent: 100%, maxPerHour: 10000").Read(b)
		turns[i] = func() { evaluate.Evaluate(s, settings, testingclock.NewFakeClock(fixture.Now)) }
	}
	for i := 0; b.Loop(); i++ {
		turns[i%len(turns)]()
	}
}

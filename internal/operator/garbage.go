package operator

import (
	"runtime"
	"runtime/debug"
	runtimemetrics "runtime/metrics"
)

const (
	// heapGoal keeps a full seed within the memory that the chart requests.
	heapGoal = 250 << 20
	// The heap is nearly all caches that stay, so even the least leaves room for much work between two collections.
	minGCPercent, maxGCPercent = 20, 100
)

// paceCollector lets garbage take what the caches leave of heapGoal. A fixed GOGC wastes either CPU on a quiet seed or
// memory at its start, and a GOMEMLIMIT would have a seed that outgrows it collect without pause.
func paceCollector() {
	live := []runtimemetrics.Sample{{Name: "/gc/heap/live:bytes"}}
	runtimemetrics.Read(live)
	debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))
	// The next collection finds this object unused.
	runtime.AddCleanup(new([32]byte), func(struct{}) { paceCollector() }, struct{}{})
}

func gcPercent(live uint64) int {
	return min(max(int(100*heapGoal/max(live, 1))-100, minGCPercent), maxGCPercent)
}

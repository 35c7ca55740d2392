package operator

import (
	"runtime"
	"runtime/debug"
	runtimemetrics "runtime/metrics"
)

// memoryGoal, with the binary's 60 MiB, keeps a full seed within the memory that the chart requests.
const memoryGoal = 315 << 20

// paceCollector lets garbage take what the caches leave of memoryGoal. A fixed GOGC wastes either CPU on a quiet seed or
// memory at its start, and a fixed GOMEMLIMIT would have a seed that outgrows it collect without pause.
func paceCollector() {
	live := []runtimemetrics.Sample{{Name: "/gc/heap/live:bytes"}}
	runtimemetrics.Read(live)
	// The limit also covers stacks, metadata and gaps in the heap, which together take nearly half as much as what is live.
	debug.SetMemoryLimit(max(memoryGoal, int64(live[0].Value.Uint64())*7/4))
	// The next collection finds this object unused.
	runtime.AddCleanup(new([32]byte), func(struct{}) { paceCollector() }, struct{}{})
}

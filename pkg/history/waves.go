package history

import (
	"math"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// ShootChange is a change, and the shoot that has had it.
type ShootChange struct {
	// Namespace is the shoot's control-plane namespace.
	Namespace string `json:"namespace"`
	// Seed is set by a reader of live seeds.
	Seed string `json:"seed,omitempty"`
	v1alpha1.Change
}

// Changes returns the history's changes within the span.
func Changes(stored *v1alpha1.ShootHistory, span Span) []ShootChange {
	within := func(c v1alpha1.Change) bool { return span.Contains(c.At.Time) }
	changes := make([]ShootChange, 0, lo.CountBy(stored.Status.Changes, within))
	for _, c := range stored.Status.Changes {
		if within(c) {
			changes = append(changes, ShootChange{Namespace: stored.Namespace, Change: c})
		}
	}
	return changes
}

// InOrderOfTime returns the items, oldest first. Those of one second keep their order. For a landscape's hundred thousand it is
// many times as fast as a stable sort.
func InOrderOfTime[T any](items []T, at func(*T) time.Time) []T {
	// The seconds are in the upper half, and the index in the lower.
	keys := make([]uint64, len(items))
	for i := range items {
		keys[i] = uint64(lo.Clamp(at(&items[i]).Unix(), 0, math.MaxUint32))<<32 | uint64(i)
	}
	if slices.IsSorted(keys) {
		return items
	}
	slices.Sort(keys)
	return lo.Map(keys, func(key uint64, _ int) T { return items[uint32(key)] })
}

const (
	// BatchTime is how long a reconciliation may take to get from its start to the last workload.
	BatchTime = 30 * time.Minute
	// wavePause is the longest time between two shoots of a wave. It is less than a night, so that each evening's hibernations are
	// a wave of their own.
	wavePause = 6 * time.Hour
)

// A Batch is one change of a shoot, with the images that came with it. Those follow a version of Gardener or Kubernetes, or
// another image.
type Batch struct {
	ShootChange
	Images []v1alpha1.Change
}

// Batches takes changes, oldest first, and returns their batches in that order.
func Batches(changes []ShootChange) (batches []Batch) {
	open := map[string]int{}
	for _, c := range changes {
		again := func(other v1alpha1.Change) bool { return other.Name == c.Name && other.Container == c.Container }
		i, isOpen := open[c.Namespace]
		// A second image for the same container, such as a rollback, is news.
		if isOpen && c.Kind == v1alpha1.ChangeImage && c.At.Sub(batches[i].At.Time) <= BatchTime &&
			!again(batches[i].Change) && !slices.ContainsFunc(batches[i].Images, again) {
			batches[i].Images = append(batches[i].Images, c.Change)
			continue
		}
		if c.Kind == v1alpha1.ChangeImage || c.Kind == v1alpha1.ChangeGardener || c.Kind == v1alpha1.ChangeKubernetes && c.Name == "" {
			open[c.Namespace] = len(batches)
		}
		batches = append(batches, Batch{ShootChange: c})
	}
	return batches
}

// A WavePart is what a Wave needs of a Batch.
type WavePart struct {
	ShootChange
	// Last is the time of the last image.
	Last time.Time
	// Workloads are those that got one, on a line each. Most shoots have the same text, and can share it.
	Workloads string
}

// WaveParts returns a part for each batch of one shoot's changes that may reach into the span.
func WaveParts(stored *v1alpha1.ShootHistory, span Span) []WavePart {
	changes := Changes(stored, Span{From: span.From.Add(-BatchTime), To: span.To})
	return lo.Map(Batches(changes), func(b Batch, _ int) WavePart {
		s, workloads := WavePart{ShootChange: b.ShootChange, Last: b.At.Time}, []string{}
		if b.Kind == v1alpha1.ChangeImage && len(b.Images) > 0 {
			s.Change, workloads = v1alpha1.Change{At: b.At, Kind: b.Kind}, []string{b.Name}
		}
		for _, image := range b.Images {
			s.Last, workloads = image.At.Time, append(workloads, image.Name)
		}
		slices.Sort(workloads)
		s.Workloads = unique.Make(strings.Join(slices.Compact(workloads), "\n")).Value()
		return s
	})
}

// Overlaps reports whether any of the part lies in the span.
func (s *WavePart) Overlaps(span Span) bool { return !s.At.After(span.To) && !s.Last.Before(span.From) }

// A Wave is the same change in one shoot after another.
type Wave struct {
	// Change has what the shoots' changes have in common, and the time of the first. It has no To if it stands for several images.
	v1alpha1.Change
	// Seed is set if all the shoots are in one, and its name is known.
	Seed       string
	Last       time.Time
	Namespaces []string
	// Workloads are those whose images have changed in it, sorted.
	Workloads []string

	lastWorkloads string
}

// Waves returns the waves of many shoots' parts, oldest first.
func Waves(parts []*WavePart) (waves []Wave) {
	type likeness struct {
		kind     v1alpha1.ChangeKind
		to, what string
	}
	type openWave struct {
		index  int
		shoots map[string]bool
	}
	open := map[likeness]openWave{}
	for _, s := range InOrderOfTime(parts, func(s **WavePart) time.Time { return (*s).At.Time }) {
		like := likeness{kind: s.Kind, to: s.To, what: strings.Join(s.Fields, " ")}
		switch s.Kind {
		case v1alpha1.ChangeImage, v1alpha1.ChangePause, v1alpha1.ChangeMute, v1alpha1.ChangeRepairRequest:
			like.what = strings.Join([]string{s.Name, s.Container, s.By}, " ")
		}
		o, isOpen := open[like]
		known := o.shoots[s.Namespace]
		// One shoot's pools get their versions together. Any later change of it is another wave.
		if !isOpen || s.At.Sub(waves[o.index].Last) > wavePause || known && s.At.After(waves[o.index].Last) {
			o, known = openWave{len(waves), map[string]bool{}}, false
			open[like], waves = o, append(waves, Wave{Change: s.Change, Seed: s.Seed})
		}
		w := &waves[o.index]
		if w.add(s); !known {
			o.shoots[s.Namespace], w.Namespaces = true, append(w.Namespaces, s.Namespace)
		}
	}
	return waves
}

func (w *Wave) add(s *WavePart) {
	common := func(known *string, other string) {
		if *known != other {
			*known = ""
		}
	}
	common(&w.Seed, s.Seed)
	common(&w.Name, s.Name)
	common(&w.From, s.From)
	common(&w.By, s.By)
	if w.Last = s.At.Time; s.Workloads == w.lastWorkloads || s.Workloads == "" {
		return
	}
	w.lastWorkloads = s.Workloads
	for workload := range strings.SplitSeq(s.Workloads, "\n") {
		if i, found := slices.BinarySearch(w.Workloads, workload); !found {
			w.Workloads = slices.Insert(w.Workloads, i, workload)
		}
	}
}

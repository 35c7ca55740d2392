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

// likeness is what the parts of one wave have in common.
type likeness struct {
	kind     v1alpha1.ChangeKind
	to, what string
}

func (s *WavePart) likeness() likeness {
	switch s.Kind {
	case v1alpha1.ChangeImage, v1alpha1.ChangePause, v1alpha1.ChangeMute, v1alpha1.ChangeRepairRequest:
		return likeness{s.Kind, s.To, s.Name + " " + s.Container + " " + s.By}
	}
	return likeness{s.Kind, s.To, strings.Join(s.Fields, " ")}
}

// numbers gives each distinct value the next number.
type numbers[T comparable] map[T]int

func (n numbers[T]) of(value T) int {
	number, known := n[value]
	if !known {
		number, n[value] = len(n), len(n)
	}
	return number
}

// Waves returns the waves of many shoots' parts, oldest first. A landscape's parts lie all over the memory, so only their numbers
// are walked in the order of time.
func Waves(parts []*WavePart) (waves []Wave) {
	type numbered struct {
		at                time.Time
		part, like, shoot int
	}
	type openWave struct {
		index  int
		shoots map[int]bool
	}
	likes, shoots := numbers[likeness]{}, numbers[string]{}
	all := lo.Map(parts, func(s *WavePart, i int) numbered {
		return numbered{s.At.Time, i, likes.of(s.likeness()), shoots.of(s.Namespace)}
	})
	open, namespaces, waveOf := make([]openWave, len(likes)), lo.Invert(shoots), make([]int, len(parts))
	for _, n := range InOrderOfTime(all, func(n *numbered) time.Time { return n.at }) {
		o := &open[n.like]
		// One shoot's pools get their versions together. Any later change of it is another wave.
		if o.shoots == nil || n.at.Sub(waves[o.index].Last) > wavePause || o.shoots[n.shoot] && n.at.After(waves[o.index].Last) {
			*o, waves = openWave{len(waves), map[int]bool{}}, append(waves, Wave{Change: parts[n.part].Change, Seed: parts[n.part].Seed})
		}
		w := &waves[o.index]
		if w.Last, waveOf[n.part] = n.at, o.index; !o.shoots[n.shoot] {
			o.shoots[n.shoot], w.Namespaces = true, append(w.Namespaces, namespaces[n.shoot])
		}
	}
	for i, s := range parts {
		waves[waveOf[i]].add(s)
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
	if s.Workloads == w.lastWorkloads || s.Workloads == "" {
		return
	}
	w.lastWorkloads = s.Workloads
	for workload := range strings.SplitSeq(s.Workloads, "\n") {
		if i, found := slices.BinarySearch(w.Workloads, workload); !found {
			w.Workloads = slices.Insert(w.Workloads, i, workload)
		}
	}
}

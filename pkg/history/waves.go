package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// ShootChange is a change, and the shoot that has had it.
type ShootChange struct {
	// Namespace is the shoot's control-plane namespace.
	Namespace string `json:"namespace"`
	v1alpha1.Change
}

// ChangesIn returns the history's changes within the span.
func ChangesIn(stored *v1alpha1.ShootHistory, span Span) (changes []ShootChange) {
	for _, c := range stored.Status.Changes {
		if overlaps(c.At, &c.At, span) {
			changes = append(changes, ShootChange{Namespace: stored.Namespace, Change: c})
		}
	}
	return changes
}

// SortChanges puts the oldest first.
func SortChanges(changes []ShootChange) {
	slices.SortStableFunc(changes, func(a, b ShootChange) int {
		return cmp.Or(a.At.Compare(b.At.Time), strings.Compare(a.Namespace, b.Namespace))
	})
}

const (
	// reconciliation is how long one may take to get from its start to the last workload.
	reconciliation = 30 * time.Minute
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
		if isOpen && c.Kind == v1alpha1.ChangeImage && c.At.Sub(batches[i].At.Time) <= reconciliation &&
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

// A Wave is the same change in one shoot after another.
type Wave struct {
	// Change has what the shoots' changes have in common, and the time of the first. It has no To if it stands for several images.
	v1alpha1.Change
	Last       time.Time
	Namespaces []string
	// Workloads are those whose images have changed in it, sorted.
	Workloads []string
}

// Waves takes the batches of many shoots, oldest first, and returns their waves in that order.
func Waves(batches []Batch) (waves []Wave) {
	type likeness struct {
		kind     v1alpha1.ChangeKind
		to, what string
	}
	open := map[likeness]int{}
	for _, b := range batches {
		c, images := b.Change, b.Images
		like := likeness{kind: c.Kind, to: c.To, what: strings.Join(c.Fields, " ")}
		switch {
		case c.Kind == v1alpha1.ChangeImage && len(images) > 0:
			c, images = v1alpha1.Change{At: c.At, Kind: c.Kind}, append([]v1alpha1.Change{c}, images...)
			like.to = ""
		case c.Kind == v1alpha1.ChangeImage, c.Kind == v1alpha1.ChangePause, c.Kind == v1alpha1.ChangeMute,
			c.Kind == v1alpha1.ChangeRepairRequest:
			like.what = strings.Join([]string{c.Name, c.Container, c.By}, " ")
		}
		i, isOpen := open[like]
		// One shoot's pools get their versions together. Any later change of it is another wave.
		if !isOpen || c.At.Sub(waves[i].Last) > wavePause || slices.Contains(waves[i].Namespaces, b.Namespace) && c.At.After(waves[i].Last) {
			i, open[like], waves = len(waves), len(waves), append(waves, Wave{Change: c})
		}
		waves[i].add(b.Namespace, c, images)
	}
	return waves
}

func (w *Wave) add(namespace string, c v1alpha1.Change, images []v1alpha1.Change) {
	common := func(known *string, other string) {
		if *known != other {
			*known = ""
		}
	}
	common(&w.Name, c.Name)
	common(&w.From, c.From)
	common(&w.By, c.By)
	if w.Last = c.At.Time; !slices.Contains(w.Namespaces, namespace) {
		w.Namespaces = append(w.Namespaces, namespace)
	}
	for _, image := range images {
		if i, found := slices.BinarySearch(w.Workloads, image.Name); !found {
			w.Workloads = slices.Insert(w.Workloads, i, image.Name)
		}
	}
}

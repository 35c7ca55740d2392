// Package query answers questions about one shoot, a seed, many seeds or a garden, from live clusters or from saved objects.
// Each question is a method of Source:
//
//	shoot, notes, err := source.Describe(ctx, "demo/web")
//
// An answer is data, and its JSON form is what -o json prints. The notes say what the answer lacks or what is in doubt, and
// should be shown also with an error. An output only formats the two, so this package knows no terminal and no writer. What a
// status means is for pkg/summary to say.
package query

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
)

// Source says where questions are asked. A question does not change it, so several may be asked at the same time.
type Source struct {
	// Main is the seed or the garden. Shoot and Garden may be left out.
	Main, Shoot, Garden Kubeconfig
	// Namespace narrows a question. Without it, the context's namespace may stand in, unless AllNamespaces is true.
	Namespace     string
	AllNamespaces bool
	// Timeout limits the wait for each answer of a cluster.
	Timeout time.Duration
	// Slow is called once with those of many seeds that keep a question waiting. It may be nil.
	Slow func(seeds []string)

	// Saved are paths of a seed's objects, to be read in place of the clusters. The path "-" is Stdin.
	Saved []string
	Stdin io.Reader
	// Now is when the saved objects are judged. If it is nil, that is when they were saved.
	Now When
}

// When is a time that may be relative to another, as "12:04" and "5m ago" are.
type When func(reference time.Time) time.Time

// Notes are whole sentences for a person. They may quote text from a cluster.
type Notes []string

// Addf adds a note.
func (n *Notes) Addf(format string, args ...any) { *n = append(*n, fmt.Sprintf(format, args...)) }

// Timestamp is how a note or an error gives a time.
func Timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// ErrNowIsForDumps is the error for a Now without saved objects.
var ErrNowIsForDumps = errors.New("--now is for dumps; live clusters are judged at the present time")

// origin is a seed or a garden at one time.
type origin struct {
	client.Reader
	// One of live and saved is nil.
	live  *Cluster
	saved *dump.Store
	// contextName is empty for saved objects, unless they are those of several seeds.
	contextName string
	// now is zero for saved objects, until a question has chosen its time.
	now time.Time
}

func (o origin) isGarden() bool { return o.live != nil && o.live.IsGarden }

// present returns the live cluster as it is now.
func (c *Cluster) present() origin {
	return origin{Reader: c, live: c, contextName: c.Context, now: time.Now()}
}

func (s Source) readsSaved() bool { return len(s.Saved) > 0 || s.Now != nil }

// open returns the saved objects or, without any, the cluster that ConnectEither returns.
func (s Source) open(seedKind schema.GroupVersionKind, notes *Notes) (origin, error) {
	switch {
	case !s.readsSaved():
		live, err := s.ConnectEither(seedKind)
		if err != nil {
			return origin{}, err
		}
		return live.present(), nil
	case len(s.Saved) == 0:
		return origin{}, ErrNowIsForDumps
	case s.NamesCluster():
		return origin{}, errors.New("give either --seed or kubeconfigs and contexts, not both")
	}
	store, err := s.Load(s.Saved, notes)
	return origin{Reader: store, saved: store}, err
}

// openHealths is open for a question about ShootHealths. The result always has a time.
func (s Source) openHealths(ctx context.Context, notes *Notes) (origin, error) {
	from, err := s.open(HealthKind, notes)
	if err != nil || from.saved == nil {
		return from, err
	}
	if !from.saved.Has(HealthKind.GroupKind(), "") {
		return from, fmt.Errorf("%s: there is no ShootHealth; shootcare check works one out", dump.Name(s.Saved[0]))
	}
	from.now, _ = s.JudgedAt(ctx, from.saved, nil, notes)
	return from, nil
}

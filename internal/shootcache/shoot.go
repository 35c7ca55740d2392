package shootcache

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	// requestTimeout is how long a shoot has for a small request, and listTimeout for all pages of a list.
	requestTimeout = 10 * time.Second
	listTimeout    = 30 * time.Second
	// accessGrace is how long new rights, or the first token, may take before their absence is a finding.
	accessGrace = 30 * time.Second
)

// Shoot is one shoot's inside, as last seen.
type Shoot struct {
	cache     *Cache
	namespace string
	log       logr.Logger
	link      *link
	ctx       context.Context
	cancel    context.CancelFunc
	// These are the polls that can be brought forward.
	vitals, remediators, operatorChecks, ownerChecks *trigger
	hasPatients                                      atomic.Bool

	mutex sync.Mutex
	// asked is the key of the latest wants, and askedAt when they were first seen.
	asked   string
	askedAt time.Time
	// active is the key of the wants that are being read, since activeAt. stopReading ends those goroutines.
	active      string
	activeAt    time.Time
	stopReading context.CancelFunc

	// answeredAt is when /healthz last succeeded.
	answeredAt time.Time
	healthz    reading[snapshot.Healthz]
	leases     reading[snapshot.Leases]
	osConfigs  reading[map[string]string]
	rivals     reading[[]string]
	medik8s    reading[snapshot.Medik8s]
	findings   map[string]*reading[[]v1alpha1.Finding]
	nodes      nodeStore
}

func newShoot(cache *Cache, namespace string) *Shoot {
	s := &Shoot{
		cache: cache, namespace: namespace, log: cache.Log.WithValues("namespace", namespace),
		link:   &link{clusters: cache.Clusters, seed: cache.Seed, namespace: namespace},
		vitals: newTrigger(), remediators: newTrigger(), operatorChecks: newTrigger(), ownerChecks: newTrigger(),
		findings: map[string]*reading[[]v1alpha1.Finding]{},
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

func (s *Shoot) stop() {
	s.cancel()
	s.link.close()
}

// Want says what is to be read. New wants take effect once our RBAC in the shoot has caught up with them, so that we
// make no forbidden request, or when that has taken too long. It returns how long that leaves at most, or zero.
func (s *Shoot) Want(wants source.Wants, granted bool) time.Duration {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	key, now := wants.Key(), time.Now()
	if key != s.asked {
		s.asked, s.askedAt = key, now
	}
	if key == s.active {
		return 0
	}
	if left := s.askedAt.Add(accessGrace).Sub(now); !granted && left > 0 {
		return left
	}

	if s.stopReading != nil {
		s.stopReading()
	}
	var ctx context.Context
	ctx, s.stopReading = context.WithCancel(s.ctx)
	s.active, s.activeAt = key, now
	if !granted {
		s.activeAt = s.askedAt
	}
	findings := map[string]*reading[[]v1alpha1.Finding]{}
	for _, check := range wants.Checks {
		if findings[check.Key()] = s.findings[check.Key()]; findings[check.Key()] == nil {
			findings[check.Key()] = &reading[[]v1alpha1.Finding]{}
		}
	}
	s.findings = findings
	s.startReading(ctx, wants)
	return 0
}

// Attend says whether any node is unhealthy or under repair. Only then do others' claims on nodes matter, and are polled.
func (s *Shoot) Attend(patients bool) {
	if had := s.hasPatients.Swap(patients); patients && !had {
		s.vitals.pull()
	}
}

// View returns what is known, at once. What the wants ask for and has not been tried yet is pending.
func (s *Shoot) View(wants source.Wants) snapshot.Inside {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	period := s.cache.Period
	in := snapshot.Inside{
		Healthz:   s.healthz.view("", period),
		Leases:    s.leases.view(leasesKey(wants), period),
		OSConfigs: s.osConfigs.view(osConfigsKey(wants), period),
	}
	if wants.Remediation {
		in.Rivals = s.rivals.view("", rivalsEvery*period)
	}
	if len(wants.Templates) > 0 {
		in.Medik8s = s.medik8s.view(medik8sKey(wants), period)
	}
	if wants.Nodes {
		in.Nodes = s.nodes.view(period)
		in.Leases.Value.Outdated = s.nodes.readySince(in.Leases.Value.ReadAt)
	}
	in.Checks.Value = map[string][]v1alpha1.Finding{}
	for _, check := range wants.Checks {
		if r := s.findings[check.Key()]; r != nil {
			if judged := r.view("", period); judged.Err == nil {
				in.Checks.Value[check.Key()] = judged.Value
			} else if !snapshot.Pending(judged.Err) {
				in.Checks.Value[check.Key()] = check.Unreadable(judged.Err)
			}
		}
	}
	return in
}

// Live reads afresh whatever a repair depends on, and hides no error behind an earlier answer. Of the nodes it reads
// the named ones, last of all, and the others too if asked.
func (s *Shoot) Live(ctx context.Context, wants source.Wants, named sets.Set[string], allNodes bool) snapshot.Inside {
	connection, err := s.Connection(ctx)
	if err != nil {
		return snapshot.Unread(source.Explain(err))
	}
	in := snapshot.Inside{Healthz: s.readHealthz(ctx), Nodes: s.View(wants).Nodes}
	if in.Healthz.Err != nil || in.Healthz.Value.Failure != "" {
		return snapshot.Unread(errors.New("its /healthz does not answer"))
	}
	in.Rivals, in.Medik8s, in.Leases = s.readRivals(ctx, wants), s.readMedik8s(ctx, wants), s.readLeases(ctx, wants, true)

	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	if allNodes {
		in.Nodes.Value, _, in.Nodes.Err = source.ReadNodes(ctx, connection)
	}
	if in.Nodes.Err == nil {
		in.Nodes.Value, in.Nodes.Err = reread(ctx, connection, slices.Clone(in.Nodes.Value), named)
	}
	in.Nodes.Err = source.Explain(in.Nodes.Err)
	return in
}

// Connection returns the client for the shoot. Whoever uses it may have to wait for the shoot.
func (s *Shoot) Connection(ctx context.Context) (*source.Connection, error) {
	return s.link.connect(ctx)
}

// Established returns the client if there is one, without reading credentials. It is nil for a nil Shoot.
func (s *Shoot) Established() *source.Connection {
	if s == nil {
		return nil
	}
	return s.link.current.Load()
}

// NeedsToken reports whether our access Secret is gone, or the shoot rejects the token in it.
func (s *Shoot) NeedsToken() bool {
	return s != nil && s.link.needsToken.Load()
}

// Uses reports whether the token is the one that our requests carry.
func (s *Shoot) Uses(token string) bool {
	if s == nil {
		return false
	}
	current := s.link.token.Load()
	return current != nil && *current == token
}

// Answers reports whether the API server was there at the last look.
func (s *Shoot) Answers() bool {
	if s == nil {
		return false
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.healthz.err == nil && !s.healthz.at.IsZero() && s.healthz.value.Failure == ""
}

// LastRead returns when /healthz, the nodes and their Leases had last all been read, or when it was first asked for.
func (s *Shoot) LastRead(wants source.Wants) time.Time {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	last := s.answeredAt
	if wants.Nodes {
		last = slices.MinFunc([]time.Time{last, s.leases.at, s.nodes.at}, time.Time.Compare)
	}
	if last.IsZero() {
		return s.askedAt
	}
	return last
}

func (s *Shoot) observe(err error) {
	s.link.observe(err)
	if NoAccess(err) {
		s.cache.announce(&s.cache.refusals, s.namespace)
	}
}

func (s *Shoot) reader(connection *source.Connection) source.Shoot {
	return source.Shoot{Reader: connection, Seed: s.cache.Seed, Namespace: s.namespace, Clock: clock.RealClock{}}
}

func leasesKey(w source.Wants) string    { return fmt.Sprint(w.Nodes, w.Remediation || w.Remediators) }
func osConfigsKey(w source.Wants) string { return fmt.Sprint(w.OSConfigSecrets) }
func medik8sKey(w source.Wants) string   { return fmt.Sprint(w.Templates) }

package shootcache

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	// rivalsEvery spaces out the search for other remediators, in polls. It is also made before every step.
	rivalsEvery = 10
	// eagerPeriod is the pause between polls while a change is expected: a missing template, a node that has just come up.
	eagerPeriod = 5 * time.Second
	eagerFor    = 30 * time.Second
)

// startReading starts one goroutine for each thing that could be slow, so that none delays another.
func (s *Shoot) startReading(ctx context.Context, wants source.Wants) {
	period := s.cache.Period
	go s.loop(ctx, "vitals", s.vitals, func() (time.Duration, error) { return s.pollVitals(ctx, wants) })
	if wants.Nodes {
		go s.loop(ctx, "nodes", nil, func() (time.Duration, error) { return 0, s.followNodes(ctx) })
	}
	if wants.Remediation {
		go s.loop(ctx, "rivals", nil, func() (time.Duration, error) {
			rivals := s.readRivals(ctx, wants)
			if len(rivals.Value) > 0 {
				return period, nil
			}
			return rivalsEvery * period, rivals.Err
		})
	}
	if len(wants.Templates) > 0 {
		go s.loop(ctx, "remediators", s.remediators, func() (time.Duration, error) {
			state := s.readMedik8s(ctx, wants)
			if len(state.Value.Unusable) > 0 {
				return min(eagerPeriod, period), nil
			}
			return period, state.Err
		})
	}
	watched := map[v1alpha1.TemplateReference]bool{}
	for _, template := range wants.Templates {
		if template.Name = ""; !watched[template] {
			watched[template] = true
			go s.loop(ctx, source.RequestKind(template).Kind, nil, func() (time.Duration, error) { return eagerPeriod, s.watchRequests(ctx, template) })
		}
	}
	s.startChecks(ctx, wants, v1alpha1.OriginOperator, s.operatorChecks)
	s.startChecks(ctx, wants, v1alpha1.OriginOwner, s.ownerChecks)
}

func (s *Shoot) pollVitals(ctx context.Context, wants source.Wants) (time.Duration, error) {
	healthz := s.readHealthz(ctx)
	err := cmp.Or(healthz.Err, s.readLeases(ctx, wants, s.hasPatients.Load()).Err, s.readOSConfigs(ctx, wants).Err)
	if failure := healthz.Value.Failure; failure != "" {
		err = errors.New(failure)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if time.Since(s.nodes.stirredAt) < eagerFor {
		return min(eagerPeriod, s.cache.Period), err
	}
	return s.cache.Period, err
}

func (s *Shoot) readHealthz(ctx context.Context) snapshot.Part[snapshot.Healthz] {
	was := s.Answers()
	answer := read(ctx, s, &s.healthz, "", requestTimeout, equal, func(ctx context.Context, c *source.Connection) snapshot.Part[snapshot.Healthz] {
		answer := c.Healthz(ctx)
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			s.link.redial()
		}
		return answer
	})
	if answer.Err == nil && answer.Value.Failure == "" {
		s.mutex.Lock()
		again := !was && !s.answeredAt.IsZero()
		s.answeredAt = time.Now()
		s.mutex.Unlock()
		s.link.needsToken.Store(false)
		if again {
			s.remediators.pull()
			s.operatorChecks.pull()
			s.ownerChecks.pull()
		}
	}
	return answer
}

// readLeases reads the heartbeats, and other remediators' claims on nodes if asked or if we make some too.
func (s *Shoot) readLeases(ctx context.Context, wants source.Wants, claims bool) snapshot.Part[snapshot.Leases] {
	same := func(a, b snapshot.Leases) bool {
		return slices.Equal(a.Kubelet, b.Kubelet) && slices.Equal(a.Agent, b.Agent) && len(s.nodes.readySince(a.ReadAt)) == 0 &&
			a.MaintenanceSkipped == b.MaintenanceSkipped && maps.EqualFunc(a.Maintenance, b.Maintenance, func(x, y snapshot.MaintenanceLease) bool {
			return x.Holder == y.Holder && x.Expires.After(a.ReadAt) == y.Expires.After(b.ReadAt)
		})
	}
	key, skip := leasesKey(wants), !claims && wants.Remediation && !wants.Remediators
	wants.Remediation = wants.Remediation && !skip
	return read(ctx, s, &s.leases, key, listTimeout, same, func(ctx context.Context, c *source.Connection) snapshot.Part[snapshot.Leases] {
		leases := s.reader(c).Leases(ctx, wants)
		leases.Value.MaintenanceSkipped = skip
		return leases
	})
}

func (s *Shoot) readOSConfigs(ctx context.Context, wants source.Wants) snapshot.Part[map[string]string] {
	return read(ctx, s, &s.osConfigs, osConfigsKey(wants), requestTimeout, equal, func(ctx context.Context, c *source.Connection) snapshot.Part[map[string]string] {
		return s.reader(c).OSConfigs(ctx, wants)
	})
}

func (s *Shoot) readRivals(ctx context.Context, wants source.Wants) snapshot.Part[[]string] {
	return read(ctx, s, &s.rivals, "", requestTimeout, equal, func(ctx context.Context, c *source.Connection) snapshot.Part[[]string] {
		return s.reader(c).Rivals(ctx, wants)
	})
}

func (s *Shoot) readMedik8s(ctx context.Context, wants source.Wants) snapshot.Part[snapshot.Medik8s] {
	return read(ctx, s, &s.medik8s, medik8sKey(wants), listTimeout, equal, func(ctx context.Context, c *source.Connection) snapshot.Part[snapshot.Medik8s] {
		return s.reader(c).Medik8s(ctx, wants)
	})
}

// watchRequests brings the next poll forward whenever a remediator's object changes.
func (s *Shoot) watchRequests(ctx context.Context, template v1alpha1.TemplateReference) error {
	const lifetime = 5 * time.Minute
	connection, err := s.Connection(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, lifetime)
	defer cancel()
	kind := source.RequestKind(template)
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	watcher, err := connection.Watch(ctx, list, client.InNamespace(template.Namespace))
	if source.Absent(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		if event.Type != watch.Error {
			s.remediators.pull()
		}
	}
	return nil
}

// read asks one question, stores the outcome, and tells the controllers if it is news. The shoot's mutex is held for same.
func read[T any](ctx context.Context, s *Shoot, into *reading[T], key string, timeout time.Duration, same func(a, b T) bool,
	ask func(context.Context, *source.Connection) snapshot.Part[T],
) snapshot.Part[T] {
	began := time.Now()
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var outcome snapshot.Part[T]
	// A panic is an outcome too, or the question would stay pending and its last verdict stand.
	if err := s.survive(func() error {
		connection, err := s.Connection(bounded)
		if err == nil {
			outcome = ask(bounded, connection)
		}
		return err
	}); err != nil {
		outcome.Err = source.Explain(err)
	}
	if ctx.Err() != nil {
		// We gave up, which says nothing about the shoot.
		return snapshot.Part[T]{Err: ctx.Err()}
	}
	s.observe(outcome.Err)

	s.mutex.Lock()
	news := outcome.Err != nil || into.err != nil || !into.answered(key) || !same(into.value, outcome.Value)
	if !s.awaitsAccess(into.answered(key), outcome.Err) {
		into.note(key, began, outcome)
	}
	s.mutex.Unlock()
	if news {
		s.cache.announce(&s.cache.changes, s.namespace)
	}
	return outcome
}

// awaitsAccess reports whether a first request has only come before the token or the rights. It needs the mutex.
func (s *Shoot) awaitsAccess(answeredBefore bool, err error) bool {
	return !answeredBefore && (source.Denied(err) || errors.Is(err, errNoToken)) && time.Since(s.activeAt) < accessGrace
}

func (s *Shoot) inAccessGrace() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return time.Since(s.activeAt) < accessGrace
}

func equal[T any](a, b T) bool {
	return reflect.DeepEqual(a, b)
}

package shootcache

import (
	"maps"
	"slices"
	"time"

	nodeagentconfigv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// clockTolerance is how far a node's clock may lag before we date its changes by our own clock.
const clockTolerance = time.Minute

// nodeStore holds a shoot's nodes. The value of the embedded reading is their sorted list, which view builds on demand.
type nodeStore struct {
	reading[[]*snapshot.Node]
	byName  map[string]*snapshot.Node
	budget  shootclient.NodeBudget
	version string
	// readyAt is when each node was seen to become ready. An entry is dropped once the Leases have been read after that time.
	readyAt map[string]time.Time
	// lastNodeChange is when a node last changed in a way that makes the polled parts out of date.
	lastNodeChange time.Time
}

func (s *nodeStore) view(period time.Duration) snapshot.Part[[]*snapshot.Node] {
	if s.value == nil {
		s.value = snapshot.SortByName(slices.Collect(maps.Values(s.byName)))
	}
	return s.reading.view("", period)
}

// replace takes a whole list. It treats every difference as an event, so a change during a broken watch is not missed.
func (s *nodeStore) replace(nodes []*snapshot.Node, version string, at time.Time) (changed bool) {
	if s.byName == nil {
		s.byName, s.readyAt = make(map[string]*snapshot.Node, len(nodes)), map[string]time.Time{}
	}
	for name := range s.byName {
		if snapshot.Named(nodes, name) == nil {
			changed = s.remove(name)
		}
	}
	for _, node := range nodes {
		// Ignore the error: the whole list has already been checked against the limits.
		differs, _ := s.put(node)
		changed = changed || differs
	}
	s.version = version
	return s.confirm(at) || changed
}

// confirm records that the store was complete at the given time. It reports whether the store was unread or failing before.
func (s *nodeStore) confirm(at time.Time) bool {
	news := s.err != nil || s.at.IsZero()
	s.at, s.tried, s.err = at, time.Now(), nil
	return news
}

func (s *nodeStore) fail(err error) {
	s.note("", time.Now(), snapshot.Part[[]*snapshot.Node]{Err: err})
	if s.at.IsZero() {
		s.byName, s.budget, s.version = nil, shootclient.NodeBudget{}, ""
	}
}

// take applies an event of the watch.
func (s *nodeStore) take(event shootclient.NodeEvent) (changed bool, err error) {
	switch old := s.byName[event.Name]; {
	case event.Type == watch.Deleted:
		changed = s.remove(event.Name)
	case event.Type != watch.Bookmark && (old == nil || old.Digest != event.Digest):
		node, err := event.Decode()
		if err != nil {
			return false, err
		}
		node.ShareState(maps.Values(s.byName))
		if changed, err = s.put(node); err != nil {
			return changed, err
		}
	}
	s.version = event.Version
	return changed, nil
}

// put stores the node, and reports whether it differs from the stored one. It fails if the shoot's nodes then exceed a limit.
func (s *nodeStore) put(node *snapshot.Node) (bool, error) {
	old := s.byName[node.Name]
	if old != nil && old.UID == node.UID {
		s.correctClock(old, node)
	}
	if old != nil && old.Same(node) {
		// Nothing that we judge has changed. Store the new node for its digest, and reuse the old NodeState.
		node.NodeState, s.byName[node.Name] = old.NodeState, node
		return false, nil
	}
	if !s.at.IsZero() {
		const checksum = nodeagentconfigv1alpha1.AnnotationKeyChecksumAppliedOperatingSystemConfig
		if node.Is(corev1.NodeReady) && (old == nil || old.UID != node.UID || !old.Is(corev1.NodeReady)) {
			s.lastNodeChange = time.Now()
			s.readyAt[node.Name] = s.lastNodeChange
		} else if old != nil && old.Annotations[checksum] != node.Annotations[checksum] {
			s.lastNodeChange = time.Now()
		}
	}
	if old != nil {
		s.budget.Remove(old)
	}
	s.byName[node.Name], s.value = node, nil
	return true, s.budget.Add(node)
}

// correctClock replaces a transition time that cannot be true, because we saw the old status after that time. Otherwise
// a node whose clock is hours behind would be due for repair the moment that it is not ready.
func (s *nodeStore) correctClock(old, node *snapshot.Node) {
	for i := range node.Conditions {
		condition, _ := node.Condition(node.Conditions[i].Type)
		switch before, known := old.Condition(condition.Type); {
		case known && before.Status == condition.Status:
			if condition.LastTransitionTime.Before(&before.LastTransitionTime) && before.LastTransitionTime.Time.Before(time.Now()) {
				node.Redate(condition.Type, before.LastTransitionTime.Time)
			}
		case condition.LastTransitionTime.Time.Before(s.at.Add(-clockTolerance)):
			node.Redate(condition.Type, time.Now())
		}
	}
}

func (s *nodeStore) remove(name string) bool {
	old := s.byName[name]
	if old == nil {
		return false
	}
	s.budget.Remove(old)
	delete(s.byName, name)
	delete(s.readyAt, name)
	s.value = nil
	return true
}

// readySince returns the nodes that have become ready after the instant, and forgets the others.
func (s *nodeStore) readySince(instant time.Time) sets.Set[string] {
	maps.DeleteFunc(s.readyAt, func(_ string, at time.Time) bool { return at.Before(instant) })
	if len(s.readyAt) == 0 {
		return nil
	}
	return sets.KeySet(s.readyAt)
}

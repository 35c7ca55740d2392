package notify

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

const (
	// ConfigMapName is the ConfigMap in each control-plane namespace that holds the shoot's delivery state.
	ConfigMapName = "shoot-care-notifications"
	ledgerKey     = "ledger.json"
)

// A store holds every shoot's ledger. The leader works from memory, so notifications go out even while the seed refuses
// writes. The ConfigMap is a copy for the next leader: it is read once, and written after each change.
type store struct {
	live   client.Reader
	writer client.Writer
	// channels are those that have a sender.
	channels []string

	// mutex guards the map and the ledgers in it. It is never held during a request.
	mutex   sync.Mutex
	ledgers map[string]*storedLedger
}

// A storedLedger is a ledger and what is known about its ConfigMap.
type storedLedger struct {
	ledger *notify.Ledger
	// counted is, by channel, what the ledger has added to the metric of pending changes.
	counted map[string]int

	// writing keeps the writes of one ConfigMap in order, and guards the fields below.
	writing sync.Mutex
	saved   string
	// absent is true from a read that found no ConfigMap until the first write.
	absent bool
	closed bool
}

func newStore(live client.Reader, writer client.Writer) *store {
	return &store{live: live, writer: writer, ledgers: map[string]*storedLedger{}}
}

// open makes sure that the namespace's ledger is in memory: the stored one, or else a new one for that ShootHealth.
func (s *store) open(ctx context.Context, namespace string, health types.UID) error {
	if s.get(namespace) != nil {
		return nil
	}
	configMap := configMapIn(namespace)
	err := s.live.Get(ctx, client.ObjectKeyFromObject(configMap), configMap)
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading the delivery state: %w", err)
	}
	opened := &storedLedger{
		ledger: notify.NewLedger(health, time.Now()), counted: map[string]int{},
		saved: configMap.Data[ledgerKey], absent: apierrors.IsNotFound(err),
	}
	if opened.saved != "" {
		if stored, err := notify.DecodeLedger([]byte(opened.saved)); err != nil {
			log.FromContext(ctx).Error(err, "The delivery state is damaged, so open failures are announced again", "configMap", ConfigMapName)
		} else {
			opened.ledger = stored
		}
	}
	if opened.ledger.OwesMessages() && len(configMap.OwnerReferences) > 0 {
		// Have it saved again, without its owner.
		opened.saved = ""
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.ledgers[namespace] = opened
	s.count(opened)
	return nil
}

// edit changes a ledger in memory, if it is open.
func (s *store) edit(namespace string, change func(*notify.Ledger)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if entry := s.ledgers[namespace]; entry != nil {
		change(entry.ledger)
		s.count(entry)
	}
}

// count updates the metric of pending changes from one ledger. The caller holds the mutex.
func (s *store) count(entry *storedLedger) {
	for _, channel := range s.channels {
		waiting := lo.CountBy(entry.ledger.Outbox, func(e notify.Entry) bool { return slices.Contains(e.Pending, channel) })
		pending.WithLabelValues(channel).Add(float64(waiting - entry.counted[channel]))
		entry.counted[channel] = waiting
	}
}

// pending returns the changes that the channel has not received: the oldest first, and in order for each shoot even if a clock
// jumped. It also returns the shoots that, at the same instant, fail for a shared cause.
func (s *store) pending(channel string) ([]notify.Change, notify.Affected) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var queues [][]notify.Change
	affected := notify.Affected{}
	for namespace, entry := range s.ledgers {
		affected.Add(namespace, entry.ledger, channel)
		if queue := entry.ledger.Pending(channel); len(queue) > 0 {
			queues = append(queues, queue)
		}
	}
	slices.SortFunc(queues, func(a, b []notify.Change) int { return notify.CompareAge(a[0], b[0]) })
	return slices.Concat(queues...), affected
}

// firing returns the latest change of all that is open for the channel.
func (s *store) firing(channel v1alpha1.Notification) (changes []notify.Change) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, entry := range s.ledgers {
		changes = append(changes, entry.ledger.Firing(channel)...)
	}
	return changes
}

// othersHoldOpen reports whether the change ends a key under which another shoot's outage is open. The last of them ends it.
func (s *store) othersHoldOpen(channel string, change notify.Change) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for namespace, entry := range s.ledgers {
		if change.Ends() && namespace != change.Shoot.ControlPlaneNamespace && entry.ledger.HoldsOpen(channel, change.Key) {
			return true
		}
	}
	return false
}

// save writes the ledger if it has changed.
func (s *store) save(ctx context.Context, namespace string) error {
	entry := s.get(namespace)
	if entry == nil {
		return nil
	}
	entry.writing.Lock()
	defer entry.writing.Unlock()
	s.mutex.Lock()
	encoded, err := entry.ledger.Encode()
	owner, owes := entry.ledger.Owner, entry.ledger.OwesMessages()
	s.mutex.Unlock()
	if err != nil || entry.closed || entry.saved == encoded {
		return err
	}

	configMap := configMapIn(namespace)
	configMap.Data = map[string]string{ledgerKey: encoded}
	if !owes {
		// With an owner, the ConfigMap goes with the ShootHealth even if no channel is configured by then. One that owes a message
		// must outlive it.
		configMap.OwnerReferences = []metav1.OwnerReference{{
			APIVersion: v1alpha1.SchemeGroupVersion.String(), Kind: "ShootHealth", Name: v1alpha1.ShootHealthName, UID: owner,
		}}
	}
	if !entry.absent {
		err = s.writer.Update(ctx, configMap)
	}
	if entry.absent || apierrors.IsNotFound(err) {
		err = s.writer.Create(ctx, configMap)
	}
	entry.absent = false
	// In a namespace that is being deleted, nothing can be saved. What is left is sent from memory.
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		// The write may have succeeded despite the error, so the ConfigMap's content is unknown.
		entry.saved = ""
		return fmt.Errorf("saving the delivery state: %w", err)
	}
	entry.saved = encoded
	return nil
}

// remove forgets a shoot, and deletes its ConfigMap if it may have one. No sender writes that afterwards.
func (s *store) remove(ctx context.Context, namespace string) error {
	s.mutex.Lock()
	entry := s.ledgers[namespace]
	delete(s.ledgers, namespace)
	s.mutex.Unlock()
	if entry != nil {
		entry.writing.Lock()
		defer entry.writing.Unlock()
		if entry.closed = true; entry.absent {
			return nil
		}
	}
	return observe.Wrap(client.IgnoreNotFound(s.writer.Delete(ctx, configMapIn(namespace))), "deleting the delivery state")
}

func (s *store) get(namespace string) *storedLedger {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.ledgers[namespace]
}

func configMapIn(namespace string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: ConfigMapName}}
}

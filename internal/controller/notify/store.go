package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	// ConfigMapName is the ConfigMap in each control-plane namespace that holds the shoot's delivery state.
	ConfigMapName = "shoot-care-notifications"
	ledgerKey     = "ledger.json"
)

// A store holds every shoot's ledger. The leader's memory is the truth, and the ConfigMap is its copy for the next
// leader: read once, and written behind each change. So a seed that refuses writes stops no notification.
type store struct {
	live   client.Reader
	writer client.Writer

	// mutex guards books and their ledgers. It is never held during a request.
	mutex sync.Mutex
	books map[string]*book
}

// A book is a ledger and what is known about its ConfigMap.
type book struct {
	ledger *notify.Ledger

	// writing keeps the writes of one ConfigMap in order, and guards the fields below.
	writing sync.Mutex
	saved   string
	closed  bool
}

func newStore(live client.Reader, writer client.Writer) *store {
	return &store{live: live, writer: writer, books: map[string]*book{}}
}

// open makes sure that the ledger of this very ShootHealth is in memory.
func (s *store) open(ctx context.Context, health *v1alpha1.ShootHealth) error {
	if known := s.book(health.Namespace); known != nil && known.ledger.Owner == health.UID {
		return nil
	}
	s.close(health.Namespace)
	configMap := configMapIn(health.Namespace)
	if err := s.live.Get(ctx, client.ObjectKeyFromObject(configMap), configMap); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading the delivery state: %w", err)
	}
	opened := &book{ledger: notify.NewLedger(health.UID, time.Now()), saved: configMap.Data[ledgerKey]}
	if opened.saved != "" {
		if stored, err := notify.DecodeLedger([]byte(opened.saved)); err != nil {
			log.FromContext(ctx).Error(err, "The delivery state is damaged, so open failures are announced again", "configMap", ConfigMapName)
		} else if stored.Owner == health.UID {
			opened.ledger = stored
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.books[health.Namespace] = opened
	return nil
}

// edit changes a ledger in memory, if it is open.
func (s *store) edit(namespace string, change func(*notify.Ledger)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if b := s.books[namespace]; b != nil {
		change(b.ledger)
	}
}

// pending returns what the channel has yet to get: the oldest first, and in order for each shoot even if a clock jumped.
func (s *store) pending(channel string) []notify.Change {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var queues [][]notify.Change
	for _, b := range s.books {
		if queue := b.ledger.Pending(channel); len(queue) > 0 {
			queues = append(queues, queue)
		}
	}
	slices.SortFunc(queues, func(a, b []notify.Change) int { return notify.CompareAge(a[0], b[0]) })
	return slices.Concat(queues...)
}

// save writes the ledger if it has changed.
func (s *store) save(ctx context.Context, namespace string) error {
	b := s.book(namespace)
	if b == nil {
		return nil
	}
	b.writing.Lock()
	defer b.writing.Unlock()
	s.mutex.Lock()
	encoded, err := json.Marshal(b.ledger)
	s.mutex.Unlock()
	if err != nil || b.closed || b.saved == string(encoded) {
		return err
	}

	configMap := configMapIn(namespace)
	configMap.Data = map[string]string{ledgerKey: string(encoded)}
	configMap.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: v1alpha1.SchemeGroupVersion.String(), Kind: "ShootHealth", Name: v1alpha1.ShootHealthName, UID: b.ledger.Owner,
	}}
	if err = s.writer.Update(ctx, configMap); apierrors.IsNotFound(err) {
		err = s.writer.Create(ctx, configMap)
	}
	if err != nil {
		// The write may have gone through all the same.
		b.saved = ""
		return fmt.Errorf("saving the delivery state: %w", err)
	}
	b.saved = string(encoded)
	return nil
}

// remove forgets a shoot, with whatever was still to be said about it.
func (s *store) remove(ctx context.Context, namespace string) error {
	s.close(namespace)
	return client.IgnoreNotFound(s.writer.Delete(ctx, configMapIn(namespace)))
}

// close returns when no sender can write the namespace's ConfigMap any more.
func (s *store) close(namespace string) {
	s.mutex.Lock()
	b := s.books[namespace]
	delete(s.books, namespace)
	s.mutex.Unlock()
	if b != nil {
		b.writing.Lock()
		defer b.writing.Unlock()
		b.closed = true
	}
}

func (s *store) book(namespace string) *book {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.books[namespace]
}

func configMapIn(namespace string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: ConfigMapName}}
}

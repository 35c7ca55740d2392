package seeds

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// kube-apiserver compresses answers of more than 128 KiB, at the fastest level.
const gzipThreshold = 128 << 10

var (
	quiet     = log.New(io.Discard, "", 0)
	groupPath = "/apis/" + v1alpha1.SchemeGroupVersion.String()
	kinds     = map[string]string{"shoothealths": "ShootHealth", "shoothistories": "ShootHistory", "noderemediations": "NodeRemediation"}
)

// State says how a seed answers.
type State int

// The states.
const (
	Answering State = iota
	// Failing ends the watches, and answers each request with 503.
	Failing
	// Hanging keeps every connection open, and sends nothing.
	Hanging
)

// Seed is one API server. Its operator runs, and has done so for 90 days but for its updates.
type Seed struct {
	Name    string
	server  *httptest.Server
	started time.Time

	mutex sync.Mutex
	state State
	// objects are by kind, and by namespace and name.
	objects  map[string]map[string][]byte
	version  int
	events   []event
	pages    map[string]page
	requests int
	// changed is closed and replaced with each change.
	changed chan struct{}
}

type event struct {
	version         int
	kind, namespace string
	encoded         []byte
}

type page struct {
	body       []byte
	compressed bool
}

func (s *Seed) change(do func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	do()
	close(s.changed)
	s.changed, s.pages = make(chan struct{}), map[string]page{}
}

// SetState changes how the seed answers.
func (s *Seed) SetState(state State) { s.change(func() { s.state = state }) }

// Requests counts those for verdicts, histories and repairs.
func (s *Seed) Requests() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.requests
}

// Put creates or replaces a ShootHealth, a ShootHistory or a NodeRemediation.
func (s *Seed) Put(object client.Object) { s.write(object, watch.Modified) }

// Delete removes one.
func (s *Seed) Delete(object client.Object) { s.write(object, watch.Deleted) }

func (s *Seed) write(object client.Object, what watch.EventType) {
	s.change(func() {
		kind, key := reflect.TypeOf(object).Elem().Name(), client.ObjectKeyFromObject(object).String()
		s.version++
		object.SetResourceVersion(strconv.Itoa(s.version))
		object.GetObjectKind().SetGroupVersionKind(v1alpha1.SchemeGroupVersion.WithKind(kind))
		encoded := lo.Must(json.Marshal(object))
		if s.objects[kind] == nil {
			s.objects[kind] = map[string][]byte{}
		}
		if s.objects[kind][key] = encoded; what == watch.Deleted {
			delete(s.objects[kind], key)
		}
		s.events = append(s.events, event{s.version, kind, object.GetNamespace(), fmt.Appendf(nil, "{\"type\":%q,\"object\":%s}\n", what, encoded)})
	})
}

// awake waits while the seed hangs, and reports whether it answers. It returns what is closed by the next change.
func (s *Seed) awake(r *http.Request) (bool, <-chan struct{}) {
	for {
		s.mutex.Lock()
		state, changed := s.state, s.changed
		s.mutex.Unlock()
		if state != Hanging {
			return state == Answering, changed
		}
		select {
		case <-changed:
		case <-r.Context().Done():
			return false, changed
		}
	}
}

func (s *Seed) serve(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	namespace, resource := "", path.Base(r.URL.Path)
	if rest, namespaced := strings.CutPrefix(r.URL.Path, groupPath+"/namespaces/"); namespaced {
		namespace, resource, _ = strings.Cut(rest, "/")
	}
	resource, name, _ := strings.Cut(resource, "/")
	switch answers, _ := s.awake(r); {
	case !answers:
		fail(w, http.StatusServiceUnavailable, metav1.StatusReasonServiceUnavailable)
	case r.URL.Path == groupPath:
		_ = json.NewEncoder(w).Encode(metav1.APIResourceList{
			GroupVersion: v1alpha1.SchemeGroupVersion.String(),
			APIResources: lo.MapToSlice(kinds, func(name, kind string) metav1.APIResource {
				return metav1.APIResource{Name: name, Kind: kind, Namespaced: true}
			}),
		})
	case resource == "leases":
		_ = json.NewEncoder(w).Encode(s.leases(strings.TrimPrefix(r.FormValue("fieldSelector"), metav1.ObjectNameField+"=")))
	case kinds[resource] == "":
		fail(w, http.StatusNotFound, metav1.StatusReasonNotFound)
	case r.FormValue("watch") == "true":
		s.watch(w, r, kinds[resource], namespace)
	default:
		answer := s.page(r, kinds[resource], namespace, name)
		if answer.compressed {
			w.Header().Set("Content-Encoding", "gzip")
		} else if answer.body == nil {
			fail(w, http.StatusNotFound, metav1.StatusReasonNotFound)
		}
		_, _ = w.Write(answer.body)
	}
}

func fail(w http.ResponseWriter, code int32, reason metav1.StatusReason) {
	w.WriteHeader(int(code))
	_ = json.NewEncoder(w).Encode(metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure,
		Code: code, Reason: reason, Message: strings.ToLower(http.StatusText(int(code))),
	})
}

// leases returns the operator's Lease of that name, just renewed.
func (s *Seed) leases(name string) coordinationv1.LeaseList {
	var coverage history.Coverage
	for from := history.OldestDay(s.started); from.Before(s.started); from = from.Add(updatePeriod) {
		until := lo.Ternary(from.Add(updatePeriod).Before(s.started), from.Add(updatePeriod-updateTime), time.Now())
		coverage = coverage.Renewed(from, 2*updatePeriod).Renewed(until, 30*time.Second)
	}
	lease := coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: "extension-shoot-care", Name: name}}
	lo.Must0(coverage.StoreIn(&lease))
	lease.Spec.HolderIdentity = new(v1alpha1.ExtensionType)
	return coordinationv1.LeaseList{
		TypeMeta: metav1.TypeMeta{APIVersion: "coordination.k8s.io/v1", Kind: "LeaseList"}, Items: []coordinationv1.Lease{lease},
	}
}

func (s *Seed) page(r *http.Request, kind, namespace, name string) page {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.requests++; name != "" {
		return page{body: s.objects[kind][namespace+"/"+name]}
	}
	onlyMetadata := strings.Contains(r.Header.Get("Accept"), "PartialObjectMetadata")
	id := fmt.Sprint(r.URL.Path, r.FormValue("limit"), "/", r.FormValue("continue"), onlyMetadata)
	if known, found := s.pages[id]; found {
		return known
	}
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(s.objects[kind])), func(key string) bool {
		return key <= r.FormValue("continue") || namespace != "" && !strings.HasPrefix(key, namespace+"/")
	})
	next, listKind := "", fmt.Sprintf(`"apiVersion":%q,"kind":"%sList"`, v1alpha1.SchemeGroupVersion, kind)
	if limit, _ := strconv.Atoi(r.FormValue("limit")); limit > 0 && limit < len(keys) {
		keys, next = keys[:limit], keys[limit-1]
	}
	items := lo.Map(keys, func(key string, _ int) []byte { return s.objects[kind][key] })
	if onlyMetadata {
		listKind = `"apiVersion":"meta.k8s.io/v1","kind":"PartialObjectMetadataList"`
		for i, item := range items {
			var object metav1.PartialObjectMetadata
			lo.Must0(json.Unmarshal(item, &object))
			items[i] = lo.Must(json.Marshal(object))
		}
	}
	answer := page{body: fmt.Appendf(nil, `{%s,"items":[%s],"metadata":{"continue":%q,"resourceVersion":"%d"}}`,
		listKind, bytes.Join(items, []byte(",")), next, s.version)}
	if len(answer.body) > gzipThreshold {
		var compressed bytes.Buffer
		writer := lo.Must(gzip.NewWriterLevel(&compressed, gzip.BestSpeed))
		lo.Must(writer.Write(answer.body))
		lo.Must0(writer.Close())
		answer = page{compressed.Bytes(), true}
	}
	s.pages[id] = answer
	return answer
}

func (s *Seed) watch(w http.ResponseWriter, r *http.Request, kind, namespace string) {
	s.mutex.Lock()
	s.requests++
	s.mutex.Unlock()
	sent, _ := strconv.Atoi(r.FormValue("resourceVersion"))
	seconds, _ := strconv.Atoi(r.FormValue("timeoutSeconds"))
	for end := time.After(time.Duration(seconds) * time.Second); ; {
		answers, changed := s.awake(r)
		if !answers {
			return
		}
		s.mutex.Lock()
		events := s.events
		s.mutex.Unlock()
		for _, e := range events {
			if e.version > sent && e.kind == kind && (namespace == "" || e.namespace == namespace) {
				sent = e.version
				_, _ = w.Write(e.encoded)
			}
		}
		_ = http.NewResponseController(w).Flush()
		select {
		case <-changed:
		case <-end:
			return
		case <-r.Context().Done():
			return
		}
	}
}

package watchguard

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// server has one Deployment, whose generation and resource version count its changes.
type server struct {
	mutex sync.Mutex
	// version is the present, and oldest the first from which a watch can resume.
	version, oldest int
	// err is the answer to every request. A silent server accepts watches, and never sends on them or ends them.
	err            error
	silent         bool
	streams        bool
	lists, watches int
}

func (s *server) set(change func(*server)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change(s)
}

func deployment(version int) *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "a", Generation: int64(version), ResourceVersion: strconv.Itoa(version)}}
}

func (s *server) list(context.Context, metav1.ListOptions) (runtime.Object, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.lists++
	return &appsv1.DeploymentList{ListMeta: metav1.ListMeta{ResourceVersion: strconv.Itoa(s.version)}, Items: []appsv1.Deployment{*deployment(s.version)}}, s.err
}

func (s *server) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.watches++
	sent, _ := strconv.Atoi(options.ResourceVersion)
	events := watch.NewRaceFreeFake()
	switch initial := options.SendInitialEvents != nil; {
	case s.err != nil:
		return nil, s.err
	case initial && !s.streams:
		return nil, apierrors.NewBadRequest("this server cannot stream lists")
	case initial:
		sent = s.version
		end := deployment(sent)
		end.Annotations = map[string]string{metav1.InitialEventsAnnotationKey: "true"}
		events.Add(deployment(sent))
		events.Action(watch.Bookmark, end)
	case sent < s.oldest && !s.silent:
		events.Error(&apierrors.NewResourceExpired("too old").ErrStatus)
	}
	silenced, end := s.silent, time.Now().Add(time.Duration(*options.TimeoutSeconds)*time.Second)
	go func() {
		defer events.Stop()
		for over := false; !over; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(100 * time.Millisecond):
			}
			s.set(func(s *server) {
				if silenced = silenced || s.silent; silenced {
					return
				}
				if over = s.err != nil || !time.Now().Before(end); !over && sent < s.version {
					sent = s.version
					events.Modify(deployment(sent))
				} else if !over && time.Until(end) == 2*time.Second {
					events.Action(watch.Bookmark, deployment(sent))
				}
			})
		}
	}()
	return events, nil
}

// named is a reader that only says who it is.
type named struct {
	client.Reader
	name string
}

func (n named) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	into.SetName(n.name)
	return nil
}

// start returns a guard for an informer of the server, and a function that gives the version in its store.
func start(t *testing.T, s *server, period time.Duration) (*Guard, func() int) {
	guard := &Guard{Period: period}
	informer := guard.Informers(toolscache.NewSharedIndexInformer)(&toolscache.ListWatch{ListWithContextFunc: s.list, WatchFuncWithContext: s.watch}, &appsv1.Deployment{}, 0, nil)
	go informer.RunWithContext(t.Context())
	time.Sleep(time.Second)
	return guard, func() int { return int(informer.GetStore().List()[0].(*appsv1.Deployment).Generation) }
}

var faults = map[string]func(*server){
	"silent":             func(s *server) { s.silent = true },
	"connection refused": func(s *server) { s.err = syscall.ECONNREFUSED },
	"401":                func(s *server) { s.err = apierrors.NewUnauthorized("") },
	"403": func(s *server) {
		s.err = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("our ServiceAccount"))
	},
	"429": func(s *server) { s.err = apierrors.NewTooManyRequests("", 0) },
	"500": func(s *server) { s.err = apierrors.NewInternalError(io.ErrNoProgress) },
	"503": func(s *server) { s.err = apierrors.NewServiceUnavailable("") },
}

func mend(s *server) { s.err, s.silent = nil, false }

func TestAQuietKindStaysCurrentForOneRequestAPeriod(t *testing.T) {
	for _, streams := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			g, s := NewWithT(t), &server{version: 1, streams: streams}
			guard, stored := start(t, s, 30*time.Second)
			guard.OnChange(func() { t.Error("The kind became stale.") })
			time.Sleep(10 * time.Minute)
			s.set(func(s *server) { s.version++ })
			time.Sleep(time.Second)
			g.Expect(stored()).To(Equal(2))
			s.set(func(s *server) {
				g.Expect(s.watches).To(Equal(22), "the attempt to stream, and one in each period")
				g.Expect(s.lists == 0).To(Equal(streams))
				g.Expect(s.lists).To(BeNumerically("<=", 1))
			})
		})
	}
}

func TestAKindIsUnreadAfterThreePeriodsWithoutConfirmation(t *testing.T) {
	const period = 30 * time.Second
	for reason, fault := range faults {
		t.Run(reason, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g, s := NewWithT(t), &server{version: 1}
				guard, _ := start(t, s, period)
				readFrom := func(object client.Object, essential ...client.Object) (string, error) {
					err := guard.Reader(named{name: "cache"}, named{name: "live"}, essential...).Get(t.Context(), client.ObjectKey{}, object)
					return object.GetName(), err
				}
				s.set(fault)
				time.Sleep(3*period - 2*time.Second)
				g.Expect(readFrom(&appsv1.Deployment{})).To(Equal("cache"))

				time.Sleep(2 * time.Second)
				g.Expect(readFrom(&appsv1.Deployment{})).Error().To(MatchError(And(ContainSubstring(reason), Not(ContainSubstring("ServiceAccount")))))
				g.Expect(guard.Reader(nil, nil).List(t.Context(), &appsv1.DeploymentList{})).To(MatchError(guard.Stale()))
				g.Expect(readFrom(&appsv1.Deployment{}, &appsv1.Deployment{})).To(Equal("live"))
				g.Expect(readFrom(&appsv1.StatefulSet{})).To(Equal("cache"))
			})
		})
	}
}

// The clock is the test's own, so the guarantee gets no allowance: two periods, which is 4 s for the shortest.
func TestTheCacheIsCurrentWithinTwoPeriodsOfAFaultsEnd(t *testing.T) {
	for _, period := range []time.Duration{2 * time.Second, 10 * time.Second, 30 * time.Second} {
		for name, fault := range faults {
			if name == "silent" && period < 10*time.Second {
				// A silent watch is given up only after minLifetime and slack.
				continue
			}
			for _, lasts := range []time.Duration{period / 4, period, 3 * period, 20 * period} {
				for _, expires := range []bool{false, true} {
					t.Run(fmt.Sprint(name, " for ", lasts, " at ", period, ", expired ", expires), func(t *testing.T) {
						synctest.Test(t, func(t *testing.T) {
							g, s := NewWithT(t), &server{version: 1}
							guard, stored := start(t, s, period)
							s.set(func(s *server) {
								fault(s)
								if s.version++; expires {
									s.oldest = s.version
								}
							})
							time.Sleep(lasts)
							g.Expect(stored()).To(Equal(1))
							s.set(mend)
							time.Sleep(2 * period)
							g.Expect(stored()).To(Equal(2))
							g.Expect(guard.Stale()).To(Succeed())
							s.set(func(s *server) {
								g.Expect(s.lists > 1).To(Equal(expires), "a list is made only if the watch cannot resume")
							})
						})
					})
				}
			}
		}
	}
}

func TestAStaleKindResumesWithinTheStatedTime(t *testing.T) {
	for _, period := range []time.Duration{2 * time.Second, 30 * time.Second} {
		for name, fault := range faults {
			t.Run(fmt.Sprint(name, " at ", period), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					g, s := NewWithT(t), &server{version: 1}
					guard, _ := start(t, s, period)
					// Each fault ends at another point of the watcher's attempts and pauses.
					for longer := range 20 {
						s.set(fault)
						time.Sleep(guard.staleAfter() + time.Duration(1+longer)*time.Second)
						g.Expect(guard.Stale()).NotTo(Succeed())
						s.set(mend)
						time.Sleep(guard.ResumesWithin())
						g.Expect(guard.Stale()).To(Succeed())
					}
				})
			})
		}
	}
}

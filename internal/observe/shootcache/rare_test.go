package shootcache

import (
	"net/http"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
)

// scrapes notes when /metrics is asked for.
type scrapes struct {
	fixture.APIServer
	mutex sync.Mutex
	at    []time.Time
}

func (s *scrapes) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Path == "/metrics" {
		s.mutex.Lock()
		s.at = append(s.at, time.Now())
		s.mutex.Unlock()
	}
	return s.APIServer.RoundTrip(request)
}

func (s *scrapes) take() (at []time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	at, s.at = s.at, nil
	return at
}

func TestTheShootsMetricsAreReadAtDifferentTimes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, server := NewWithT(t), &scrapes{}
		for range 200 {
			follow(t, server, 30*time.Second, shoot.Wants{})
		}
		time.Sleep(10 * time.Minute)
		at := server.take()
		g.Expect(at).To(HaveLen(200))
		g.Expect(lo.CountValuesBy(at, time.Time.Minute)).To(HaveEach(BeNumerically("<", 60)))
	})
}

func TestNothingHurriesARareRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, server := NewWithT(t), &scrapes{}
		s := follow(t, server, 30*time.Second, shoot.Wants{})
		for minute := range 60 {
			s.Want(shoot.Wants{OSConfigSecrets: []string{strconv.Itoa(minute)}}, true)
			server.Set(lo.Ternary(minute%2 == 0, fixture.Down, fixture.Well), "/healthz")
			time.Sleep(time.Minute)
		}
		g.Expect(len(server.take())).To(BeElementOf(5, 6), "new Wants and an API server that comes back")

		server.Set(http.StatusForbidden, "/metrics")
		time.Sleep(time.Hour)
		g.Expect(len(server.take())).To(BeNumerically("~", 26, 4), "a failure")
		g.Expect(s.View(shoot.Wants{}).Metrics.Err).To(HaveOccurred())

		server.Set(fixture.Down, "")
		time.Sleep(time.Minute)
		server.Set(fixture.Well, "")
		g.Eventually(s.Answers, time.Minute, time.Second).Should(BeTrue())
		synctest.Wait()
		g.Expect(s.View(shoot.Wants{}).Metrics.Err).To(Succeed(), "but for the end of an outage")
	})
}

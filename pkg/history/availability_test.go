package history_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

func TestAvailabilityEqualsACountOfEachSecond(t *testing.T) {
	march := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	capped := 0
	for seed := range uint64(16) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, w := rand.New(rand.NewPCG(seed, 0)), newWorld(t).because("CrashLoop", "api")
			var seconds []look
			for step := range 300 + random.IntN(3000) {
				l, length := look(random.IntN(int(off)+1)), 1+random.IntN([]int{5, 600, 3000}[random.IntN(3)])
				if step == 0 || random.IntN(4) == 0 {
					l = healthy
				}
				if l == off {
					length += int(tolerance.Seconds())
				}
				w.spend(l, time.Duration(length)*time.Second)
				seconds = append(seconds, slices.Repeat([]look{l}, length)...)
			}
			if w.status.DroppedBefore != nil {
				capped++
				w.Expect(w.status.Incidents).To(HaveLen(200))
			}
			for _, month := range []history.Span{{From: start, To: march}, {From: march, To: march.AddDate(0, 1, 0)}} {
				from, to := min(int(month.From.Sub(start).Seconds()), len(seconds)), min(int(month.To.Sub(start).Seconds()), len(seconds))
				want, unobserved := count(seconds, from, to)
				w.Expect(w.availability(month)).To(And(HaveField("Sums", want), HaveField("UnobservedSeconds", unobserved)))
			}
		})
	}
	NewWithT(t).Expect(capped).To(BeNumerically(">", 2), "some histories must reach the cap")
}

// count applies the rules of docs/history.md to each second from the start, and sums up those in [from, to).
func count(seconds []look, from, to int) (sums v1alpha1.Sums, unobserved int64) {
	type incident struct {
		start, end int
		recovered  bool
	}
	var (
		incidents []incident
		open      bool
		counted   = slices.Clone(seconds)
		previous  look
		undecided []int
	)
	for second, l := range seconds {
		switch {
		case l == off:
			continue
		case open && l == rollingOut && previous == failedByOwner:
			l = failedByOwner
		case open && (l == rollingOut || l == withinThreshold):
			l = failed
		case l == rollingOut:
			l = healthy
		}
		if counted[second], previous = l, l; l == withinThreshold {
			undecided = append(undecided, second)
			continue
		}
		last := len(incidents) - 1
		if fails := l == failed || l == failedByOwner; fails && !open {
			began := append(undecided, second)[0]
			if open = true; last >= 0 && incidents[last].recovered && began-incidents[last].end < 600 {
				incidents[last].recovered = false
			} else {
				incidents = append(incidents, incident{start: began})
			}
		} else if open && (l == healthy || l == hibernated) {
			open, incidents[last].end, incidents[last].recovered = false, second, l == healthy
		}
		for _, earlier := range undecided {
			if l != hibernated {
				counted[earlier] = l
			}
		}
		undecided = nil
	}

	var by [off + 1]int64
	for _, l := range counted[from:to] {
		by[l]++
	}
	sums = v1alpha1.Sums{GoodSeconds: by[healthy], DownSeconds: by[failed], OwnerSeconds: by[failedByOwner], HibernatedSeconds: by[hibernated]}
	for _, incident := range incidents {
		if incident.start >= from && incident.start < to {
			sums.Incidents++
			if incident.recovered {
				sums.Recoveries++
				sums.RecoverySeconds += int64(incident.end - incident.start)
			}
		}
	}
	return sums, by[off] + by[unknown] + by[withinThreshold]
}

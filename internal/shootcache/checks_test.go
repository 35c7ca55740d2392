package shootcache

import (
	"errors"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/customcheck"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
)

func TestOnlyACheckThatPassedALimitRests(t *testing.T) {
	for err, want := range map[error]int{fmt.Errorf("too many objects%w", &source.LimitError{}): 2, errors.New("unreachable"): 2 * (pausedPolls + 1)} {
		g, findings := NewWithT(t), new(customcheck.Check).Unreadable(err)
		var r pause
		runs := 0
		for range 2 * (pausedPolls + 1) {
			g.Expect(r.judge(func() judgement { runs++; return judgement{Value: findings} }).Value).To(Equal(findings))
		}
		g.Expect(runs).To(Equal(want))
	}
}

package observe

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheSameFaultGivesTheSameText(t *testing.T) {
	NewWithT(t).Expect(Explain(errors.New("read tcp 127.0.0.1:50123->127.0.0.1:443: no route"))).To(MatchError("read tcp no route"))
}

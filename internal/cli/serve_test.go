package cli

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestServeListensOnLoopbackOnly(t *testing.T) {
	g := NewWithT(t)
	taken, err := listenOnLoopback("localhost:0")
	g.Expect(err).NotTo(HaveOccurred())
	defer taken.Close()
	g.Expect(taken.Addr().String()).To(HavePrefix("127.0.0.1:"))
	for address, problem := range map[string]string{
		taken.Addr().String(): "is in use", ":0": "no login", "0.0.0.0:0": "no login", "[::]:0": "no login", "7420": "with a port",
	} {
		_, err := listenOnLoopback(address)
		g.Expect(err).To(MatchError(ContainSubstring(problem)), address)
	}
}

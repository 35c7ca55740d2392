package proxy_test

import (
	"io"
	"net"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/proxy"
)

const patience = time.Minute

// start returns a proxy in front of an echo server, and a connection through it that has worked.
func start(t *testing.T) (*WithT, *proxy.Proxy, net.Conn) {
	t.Parallel()
	g := NewWithT(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() { _, _ = io.Copy(conn, conn); _ = conn.Close() }()
		}
	}()
	p, err := proxy.Start(listener.Addr().String())
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(p.Refuse)
	conn := dial(g, p)
	g.Expect(echo(conn)).To(Succeed())
	return g, p, conn
}

func dial(g *WithT, p *proxy.Proxy) net.Conn {
	conn, err := net.Dial("tcp", p.Address)
	g.Expect(err).NotTo(HaveOccurred())
	return conn
}

func echo(conn net.Conn) error {
	if _, err := conn.Write([]byte("x")); err != nil {
		return err
	}
	return receive(conn)
}

func receive(conn net.Conn) error {
	_ = conn.SetReadDeadline(time.Now().Add(patience))
	_, err := conn.Read(make([]byte, 1))
	return err
}

func TestCountsBytesAndConnections(t *testing.T) {
	g, p, conn := start(t)
	g.Expect(p.BytesToClients()).To(BeEquivalentTo(1))
	g.Expect(p.Connections()).To(Equal(1))
	g.Expect(conn.Close()).To(Succeed())
	g.Eventually(p.Connections, patience).Should(BeZero())
}

func TestHangHoldsBytesUntilPass(t *testing.T) {
	g, p, old := start(t)
	g.Expect(p.Hang()).To(Succeed())
	fresh := dial(g, p)
	g.Expect(old.Write([]byte("x"))).To(Equal(1))
	g.Expect(fresh.Write([]byte("x"))).To(Equal(1))
	g.Eventually(p.Held, patience).Should(Equal(2))
	g.Expect(p.BytesToClients()).To(BeEquivalentTo(1), "only the echo from before")
	g.Expect(p.Pass()).To(Succeed())
	g.Expect(receive(old)).To(Succeed())
	g.Expect(receive(fresh)).To(Succeed())
}

func TestRefuseClosesThePortUntilPass(t *testing.T) {
	g, p, old := start(t)
	p.Refuse()
	g.Expect(receive(old)).To(MatchError(io.EOF))
	g.Expect(net.Dial("tcp", p.Address)).Error().To(MatchError(syscall.ECONNREFUSED))
	g.Expect(p.Pass()).To(Succeed())
	g.Expect(echo(dial(g, p))).To(Succeed())
}

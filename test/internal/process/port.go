package process

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
)

// Below the range from which kernels give ports to outgoing connections, so that none takes a port between our choice
// and the server's start, or while the server restarts.
const firstPort, lastPort = 10300, 32700

// reservations has a UDP socket for each port that FreePort has returned. It tells the tests of other packages, which run
// in other processes, that the TCP port of that number is taken, even while its server is down.
var reservations sync.Map

// FreePort returns a loopback port on which nothing listens. No caller gets it again while this process lives.
func FreePort() (port int, err error) {
	for range 1000 {
		port = firstPort + rand.IntN(lastPort-firstPort)
		var reservation net.PacketConn
		if reservation, err = net.ListenPacket("udp", Loopback(port)); err != nil {
			continue
		}
		reservations.Store(port, reservation)
		var listener net.Listener
		if listener, err = net.Listen("tcp", Loopback(port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, fmt.Errorf("no free loopback port: %w", err)
}

// Loopback returns the address of a port on this machine.
func Loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

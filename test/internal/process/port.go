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

var givenPorts sync.Map

// FreePort returns a loopback port on which nothing listens, and never the same one twice.
func FreePort() (port int, err error) {
	for range 1000 {
		port = firstPort + rand.IntN(lastPort-firstPort)
		if _, given := givenPorts.LoadOrStore(port, true); given {
			continue
		}
		var listener net.Listener
		if listener, err = net.Listen("tcp", Loopback(port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, fmt.Errorf("no free loopback port: %w", err)
}

// Loopback returns the address of a port on this machine.
func Loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

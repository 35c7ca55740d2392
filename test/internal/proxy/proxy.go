// Package proxy is a loopback TCP proxy that fails on demand. It does not look into the bytes, so TLS stays end to end.
package proxy

import (
	"net"
	"sync"
	"sync/atomic"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/process"
)

// Proxy forwards connections to one address.
type Proxy struct {
	// Address is where clients connect. It never changes.
	Address string

	target   string
	received atomic.Int64

	mu       sync.Mutex
	changed  *sync.Cond
	listener net.Listener
	hanging  bool
	held     int
	links    map[*link]struct{}
}

// link is one client's connection.
type link struct{ client, server net.Conn }

// Start returns a proxy that passes everything on to target. End it with Refuse.
func Start(target string) (*Proxy, error) {
	port, err := process.FreePort()
	if err != nil {
		return nil, err
	}
	p := &Proxy{Address: process.Loopback(port), target: target, links: map[*link]struct{}{}}
	p.changed = sync.NewCond(&p.mu)
	return p, p.Pass()
}

// Pass ends Hang and Refuse. Bytes that were held are delivered.
func (p *Proxy) Pass() error { return p.listen(false) }

// Hang accepts connections but holds every byte, on old connections too.
func (p *Proxy) Hang() error { return p.listen(true) }

// Refuse closes the port and every connection.
func (p *Proxy) Refuse() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.listener != nil {
		_ = p.listener.Close()
		p.listener = nil
	}
	for l := range p.links {
		p.drop(l)
	}
}

// Connections counts the open client connections.
func (p *Proxy) Connections() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.links)
}

// Held counts the reads that wait for a Hang to end.
func (p *Proxy) Held() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.held
}

// BytesToClients counts what clients have been sent so far.
func (p *Proxy) BytesToClients() int64 { return p.received.Load() }

func (p *Proxy) listen(hanging bool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hanging = hanging
	p.changed.Broadcast()
	if p.listener != nil {
		return nil
	}
	listener, err := net.Listen("tcp", p.Address)
	if err != nil {
		return err
	}
	p.listener = listener
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(listener, client)
		}
	}()
	return nil
}

func (p *Proxy) serve(from net.Listener, client net.Conn) {
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		_ = client.Close()
		return
	}
	l := &link{client: client, server: server}

	p.mu.Lock()
	defer p.mu.Unlock()
	if p.listener != from {
		p.drop(l)
		return
	}
	p.links[l] = struct{}{}
	go p.forward(l, client, server)
	go p.forward(l, server, client)
}

func (p *Proxy) forward(l *link, from, to net.Conn) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if clientLeft := err != nil && from == l.client; !clientLeft {
			p.waitWhileHanging(l)
		}
		if err == nil {
			if to == l.client {
				p.received.Add(int64(n))
			}
			_, err = to.Write(buffer[:n])
		}
		if err != nil {
			p.mu.Lock()
			p.drop(l)
			p.mu.Unlock()
			return
		}
	}
}

// waitWhileHanging also returns when the link is closed.
func (p *Proxy) waitWhileHanging(l *link) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		if _, open := p.links[l]; !open || !p.hanging {
			return
		}
		p.held++
		p.changed.Wait()
		p.held--
	}
}

// drop needs the mutex.
func (p *Proxy) drop(l *link) {
	_ = l.client.Close()
	_ = l.server.Close()
	delete(p.links, l)
	p.changed.Broadcast()
}

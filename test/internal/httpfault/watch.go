package httpfault

import (
	"context"
	"io"
	"slices"
)

// Silence keeps back all that the server sends on matching watches, open or new, and their end too. Release delivers it.
func (p *Proxy) Silence(match Match) *Fault { return p.add(&Fault{silences: match}) }

// Expire cuts the matching open watches, loses what Silence has kept back of them, and answers the attempt to resume
// each with 410, so that the caller has to list again. It returns how many there were.
func (p *Proxy) Expire(match Match) (count int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for body := range p.watches {
		if match(body.request) {
			count++
			p.expired[body.request.subject()]++
			delete(p.watches, body)
			body.cut()
		}
	}
	return count
}

// watchBody is the server's stream of events, as the faults let it through.
type watchBody struct {
	proxy   *Proxy
	request Request
	server  io.ReadCloser
	life    context.Context
	cut     context.CancelFunc
}

func (p *Proxy) follow(ctx context.Context, request Request, server io.ReadCloser) io.ReadCloser {
	body := &watchBody{proxy: p, request: request, server: server}
	body.life, body.cut = context.WithCancel(ctx)
	context.AfterFunc(body.life, func() { _ = server.Close() })
	p.mu.Lock()
	defer p.mu.Unlock()
	p.watches[body] = struct{}{}
	return body
}

func (b *watchBody) Read(buffer []byte) (int, error) {
	n, err := b.server.Read(buffer)
	for b.life.Err() == nil {
		fault := b.silencer()
		if fault == nil {
			return n, err
		}
		select {
		case <-fault.released:
		case <-b.life.Done():
		}
	}
	// A clean end makes a client resume the watch, which is how it meets the 410.
	return 0, io.EOF
}

func (b *watchBody) silencer() *Fault {
	b.proxy.mu.Lock()
	defer b.proxy.mu.Unlock()
	if i := slices.IndexFunc(b.proxy.faults, func(f *Fault) bool { return f.silences != nil && f.silences(b.request) }); i >= 0 {
		return b.proxy.faults[i]
	}
	return nil
}

func (b *watchBody) Close() error {
	b.cut()
	b.proxy.mu.Lock()
	defer b.proxy.mu.Unlock()
	delete(b.proxy.watches, b)
	return nil
}

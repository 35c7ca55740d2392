// Package services stands in for a seed's DNS and Services. It is an HTTP proxy that connects the host names it has
// been given to ports on loopback, and refuses every other name. A process uses it through the standard proxy variables.
package services

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
)

// Network is a running proxy.
type Network struct {
	server *httptest.Server
	routes sync.Map // from a Service's host and port to a loopback address
}

// Start returns a network without Services.
func Start() *Network {
	n := &Network{}
	n.server = httptest.NewServer(http.HandlerFunc(n.connect))
	return n
}

// Close stops accepting connections. An established one ends when either side closes it.
func (n *Network) Close() { n.server.Close() }

// Route sends new connections for https://host to the address.
func (n *Network) Route(host, address string) { n.routes.Store(net.JoinHostPort(host, "443"), address) }

// Env puts a process in the network. Go never sends connections to loopback through a proxy.
func (n *Network) Env() []string {
	return []string{"HTTPS_PROXY=" + n.server.URL, "NO_PROXY=", "no_proxy="}
}

func (n *Network) connect(w http.ResponseWriter, r *http.Request) {
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer func() { _ = client.Close() }()
	server, err := n.dial(r)
	if err != nil {
		// Go's client makes the words after the status code its error, so it reports what a direct connection would.
		_, _ = io.WriteString(client, "HTTP/1.1 502 "+err.Error()+"\r\nContent-Length: 0\r\n\r\n")
		return
	}
	defer func() { _ = server.Close() }()
	if _, err := io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

func (n *Network) dial(r *http.Request) (net.Conn, error) {
	address, known := n.routes.Load(r.Host)
	if !known || r.Method != http.MethodConnect {
		return nil, errors.New("no such host")
	}
	server, err := net.Dial("tcp", address.(string))
	if err != nil {
		return nil, errors.New("connection refused")
	}
	return server, nil
}

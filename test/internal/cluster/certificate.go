package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"k8s.io/client-go/rest"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/pki"
)

// The CA's certificate is also the aggregator's client certificate, and its key also signs tokens.
func (c *Cluster) caFile() string   { return filepath.Join(c.dir, "ca.crt") }
func (c *Cluster) keyFile() string  { return filepath.Join(c.dir, "tls.key") }
func (c *Cluster) certFile() string { return filepath.Join(c.dir, "tls.crt") }

func (c *Cluster) writeCertificates() (err error) {
	if c.authority, err = pki.New(); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(c.caFile(), c.authority.CertPEM, 0o600),
		os.WriteFile(c.keyFile(), c.authority.KeyPEM, 0o600),
		c.addToCertificate("localhost", gardenerService+".kube-system.svc"),
	)
}

func (c *Cluster) addToCertificate(names ...string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.serverNames = append(c.serverNames, names...)
	cert, err := c.authority.Issue(c.serverNames...)
	if err != nil {
		return err
	}
	// The server watches the file, and must never read half of it.
	if err := os.WriteFile(c.certFile()+".new", cert, 0o600); err != nil {
		return err
	}
	return os.Rename(c.certFile()+".new", c.certFile())
}

// StandInTLS is for a server that answers in the API server's place, under whatever name a client asks for.
func (c *Cluster) StandInTLS() (*tls.Config, error) {
	byAddress, err := tls.LoadX509KeyPair(c.certFile(), c.keyFile())
	config := c.authority.ServerConfig()
	config.Certificates = []tls.Certificate{byAddress}
	return config, err
}

// AddServerName makes the server's certificate valid for another host name, and waits until it is served.
func (c *Cluster) AddServerName(ctx context.Context, name string) error {
	if err := c.addToCertificate(name); err != nil {
		return fmt.Errorf("issuing a certificate for %s: %w", name, err)
	}
	config, err := rest.TLSConfigFor(c.Config)
	if err != nil {
		return err
	}
	config.ServerName = name
	return c.processes[0].WaitUntil(ctx, func(ctx context.Context) error {
		connection, err := (&tls.Dialer{Config: config}).DialContext(ctx, "tcp", c.Address)
		if err != nil {
			return err
		}
		return connection.Close()
	})
}

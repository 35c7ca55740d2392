// Package seeds serves a landscape that is too large for real API servers on one machine: many seeds, each with the verdicts and
// histories of its shoots. A seed answers as kube-apiserver does: over TLS and HTTP/2, in pages, with gzip for large answers, and
// with watches. It encodes each page once, since a real seed does that on its own machine.
package seeds

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"github.com/samber/lo/parallel"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Options say how large the landscape is.
type Options struct {
	Seeds int
	// Shoots is how many each seed has at the start.
	Shoots int
}

// Landscape is running seeds, whose contexts are named seed-01, seed-02 and so on.
type Landscape struct {
	Kubeconfig string
	Seeds      []*Seed
}

// Start makes the same shoots in each run, with 90 days of history up to now.
func Start(o Options) (*Landscape, error) {
	directory, err := os.MkdirTemp("", "seeds")
	if err != nil {
		return nil, err
	}
	now, config := time.Now().UTC().Truncate(time.Second), clientcmdapi.NewConfig()
	l := &Landscape{Kubeconfig: filepath.Join(directory, "kubeconfig"), Seeds: parallel.Times(o.Seeds, func(i int) *Seed {
		seed := &Seed{Name: fmt.Sprintf("seed-%02d", i+1), started: now, changed: make(chan struct{})}
		seed.objects, seed.pages = map[string]map[string][]byte{}, map[string]page{}
		for j := range o.Shoots {
			for _, object := range newShoot(seed.Name, i, j, o.Shoots, now) {
				seed.Put(object)
			}
		}
		seed.events = nil
		seed.server = httptest.NewUnstartedServer(http.HandlerFunc(seed.serve))
		seed.server.EnableHTTP2, seed.server.Config.ErrorLog = true, quiet
		seed.server.StartTLS()
		return seed
	})}
	for _, seed := range l.Seeds {
		authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: seed.server.Certificate().Raw})
		config.Clusters[seed.Name] = &clientcmdapi.Cluster{Server: seed.server.URL, CertificateAuthorityData: authority}
		config.Contexts[seed.Name] = &clientcmdapi.Context{Cluster: seed.Name}
	}
	config.CurrentContext = l.Seeds[0].Name
	return l, clientcmd.WriteToFile(*config, l.Kubeconfig)
}

// Stop ends the servers, and removes the kubeconfig.
func (l *Landscape) Stop() {
	for _, seed := range l.Seeds {
		seed.SetState(Failing)
		seed.server.CloseClientConnections()
		seed.server.Close()
	}
	_ = os.RemoveAll(filepath.Dir(l.Kubeconfig))
}

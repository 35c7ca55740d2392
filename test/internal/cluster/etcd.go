package cluster

import (
	"context"
	"net"
	"os/exec"
	"path/filepath"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/process"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

// Etcd stores any number of clusters, each under its own prefix: one process idles more cheaply than many.
type Etcd struct {
	group *process.Group
	url   string
}

// StartEtcd starts etcd in the group. The clusters on it run in that group too.
func StartEtcd(ctx context.Context, group *process.Group) (*Etcd, error) {
	clientPort, err := process.FreePort()
	if err != nil {
		return nil, err
	}
	peerPort, err := process.FreePort()
	if err != nil {
		return nil, err
	}
	e := &Etcd{group: group, url: "http://" + process.Loopback(clientPort)}
	p, err := e.startTool("etcd", "etcd",
		"--data-dir="+filepath.Join(group.Dir, "etcd"),
		"--listen-client-urls="+e.url,
		"--advertise-client-urls="+e.url,
		"--listen-peer-urls=http://"+process.Loopback(peerPort),
		"--unsafe-no-fsync",
	)
	if err != nil {
		return nil, err
	}
	return e, p.WaitUntil(ctx, func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", process.Loopback(clientPort))
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// EtcdURL is where the cluster's objects are stored, below /<name>/.
func (c *Cluster) EtcdURL() string { return c.etcd.url }

func (e *Etcd) startTool(logName, tool string, args ...string) (*process.Process, error) {
	path, err := repo.Tool(tool)
	if err != nil {
		return nil, err
	}
	return e.group.Start(logName, exec.Command(path, args...))
}

package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"

	"github.com/Masterminds/semver/v3"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/process"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

// Etcd stores any number of clusters, each under its own prefix: one process idles more cheaply than many.
type Etcd struct {
	group   *process.Group
	process *process.Process
	url     string
	// streams is true if API servers on it can stream lists, as those of real seeds do.
	streams bool
}

// StartEtcd starts etcd in the group. The clusters on it run in that group too.
func StartEtcd(ctx context.Context, group *process.Group) (*Etcd, error) {
	return startEtcd(ctx, group, "etcd")
}

// StartSmallEtcd starts a further etcd in the group, which refuses writes once its database has grown to the quota. It logs as
// Gardener's does.
func StartSmallEtcd(ctx context.Context, group *process.Group, quotaBytes int) (*Etcd, error) {
	return startEtcd(ctx, group, "small-etcd", "--logger=zap", fmt.Sprint("--quota-backend-bytes=", quotaBytes))
}

func startEtcd(ctx context.Context, group *process.Group, name string, flags ...string) (*Etcd, error) {
	clientPort, err := process.FreePort()
	if err != nil {
		return nil, err
	}
	peerPort, err := process.FreePort()
	if err != nil {
		return nil, err
	}
	e := &Etcd{group: group, url: "http://" + process.Loopback(clientPort)}
	e.process, err = e.startTool(name, "etcd", append(flags,
		"--data-dir="+filepath.Join(group.Dir, name),
		"--listen-client-urls="+e.url,
		"--advertise-client-urls="+e.url,
		"--listen-peer-urls=http://"+process.Loopback(peerPort),
		"--unsafe-no-fsync",
	)...)
	if err != nil {
		return nil, err
	}
	return e, e.process.WaitUntil(ctx, e.readVersion)
}

func (e *Etcd) readVersion(ctx context.Context) error {
	answer, err := process.Get(ctx, http.DefaultClient, e.url+"/version")
	if err != nil {
		return err
	}
	var version struct {
		Server semver.Version `json:"etcdserver"`
	}
	if err := json.Unmarshal(answer, &version); err != nil {
		return err
	}
	e.streams = version.Server.GreaterThanEqual(semver.MustParse("3.5.13"))
	return nil
}

// DefragmentEtcd compacts and defragments the cluster's etcd, and disarms its alarms.
func (c *Cluster) DefragmentEtcd(ctx context.Context) (err error) {
	url := c.EtcdURL()
	etcd, err := clientv3.New(clientv3.Config{Endpoints: []string{url}, Logger: zap.NewNop()})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, etcd.Close()) }()
	status, err := etcd.Status(ctx, url)
	if err != nil {
		return err
	}
	if _, err := etcd.Compact(ctx, status.Header.Revision, clientv3.WithCompactPhysical()); err != nil {
		return err
	}
	if _, err := etcd.Defragment(ctx, url); err != nil {
		return err
	}
	_, err = etcd.AlarmDisarm(ctx, &clientv3.AlarmMember{})
	return err
}

// EtcdURL is where the cluster's objects are stored, below /<name>/.
func (c *Cluster) EtcdURL() string { return c.etcd.url }

// Logs returns what the cluster's etcd and its kube-apiserver have printed so far.
func (c *Cluster) Logs() (etcd, apiServer string) { return c.etcd.process.Log(), c.processes[0].Log() }

func (e *Etcd) startTool(logName, tool string, args ...string) (*process.Process, error) {
	path, err := repo.Tool(tool)
	if err != nil {
		return nil, err
	}
	return e.group.Start(logName, exec.Command(path, args...))
}

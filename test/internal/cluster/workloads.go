package cluster

import "time"

// StartWorkloadControllers starts kube-controller-manager with the controllers that create Pods, count quotas, and mark
// the Pods of a node that has been silent for the grace period.
func (c *Cluster) StartWorkloadControllers(grace time.Duration) error {
	return c.startComponent("kube-controller-manager",
		"--controllers=deployment-controller,replicaset-controller,statefulset-controller,resourcequota-controller,node-lifecycle-controller",
		"--node-monitor-period=1s", "--node-monitor-grace-period="+grace.String())
}

// StartStatusControllers starts kube-controller-manager with the controllers that write PodDisruptionBudgets' status, and
// EndpointSlices.
func (c *Cluster) StartStatusControllers() error {
	return c.startComponent("kube-controller-manager", "--controllers=disruption-controller,endpointslice-controller")
}

// StartScheduler starts kube-scheduler.
func (c *Cluster) StartScheduler() error {
	return c.startComponent("kube-scheduler")
}

func (c *Cluster) startComponent(tool string, flags ...string) error {
	p, err := c.etcd.startTool(c.name+"-"+tool, tool,
		append(flags, "--kubeconfig="+c.Kubeconfig, "--leader-elect=false", "--secure-port=0", "--feature-gates=WatchListClient=false")...)
	if err == nil {
		c.processes = append(c.processes, p)
	}
	return err
}

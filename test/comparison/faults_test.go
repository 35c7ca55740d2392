package comparison_test

import (
	"context"
	"errors"
	"math/rand/v2"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

const (
	apiServer     = gardencorev1beta1.ShootAPIServerAvailable
	controlPlane  = gardencorev1beta1.ShootControlPlaneHealthy
	observability = gardencorev1beta1.ShootObservabilityComponentsHealthy
	system        = gardencorev1beta1.ShootSystemComponentsHealthy
	everyNode     = gardencorev1beta1.ShootEveryNodeReady
)

// fault is one thing that goes wrong in both shoots.
type fault struct {
	name string
	// condition is the one that gardenlet fails for it, with that code if there is one.
	condition gardencorev1beta1.ConditionType
	code      gardencorev1beta1.ErrorCode
	// hides are the conditions that cannot be checked while it lasts.
	hides []gardencorev1beta1.ConditionType
	// failsWorker is true if the provider extension reports it on the Worker.
	failsWorker bool
	set         lever
}

// lever breaks or heals something.
type lever func(ctx context.Context, healthy bool) error

// inBoth is for what each shoot has one of. They share their nodes and their tunnel.
func (p *pair) inBoth(set func(*landscape.Shoot, context.Context, bool) error) lever {
	return func(ctx context.Context, healthy bool) error {
		return errors.Join(set(p.with, ctx, healthy), set(p.without, ctx, healthy))
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// faults returns three faults for each condition that extensions may report on, in random order.
func (p *pair) faults(random *rand.Rand) [][]fault {
	anyNode := func() string {
		return pick(random, "general-1", "general-2", "general-3", "general-4", "gpu-1", "gpu-2")
	}
	anyDeployment := func() string {
		return pick(random, "kube-scheduler", "kube-controller-manager", "cluster-autoscaler", "machine-controller-manager", "vpa-updater")
	}
	all := [][]fault{{
		p.deploymentDown(controlPlane, anyDeployment()),
		p.resourceUnhealthy(controlPlane, "kube-scheduler"),
		{name: "failing backup", condition: controlPlane, set: p.inBoth((*landscape.Shoot).SetBackupHealthy)},
	}, {
		p.deploymentDown(observability, "kube-state-metrics"),
		p.deploymentDown(observability, "event-logger"),
		p.resourceUnhealthy(observability, "plutono"),
	}, {
		p.resourceUnhealthy(system, "shoot-core-coredns"),
		p.resourceUnhealthy(system, "shoot-core-kube-proxy"),
		{name: "broken tunnel", condition: system, set: p.with.SetTunnelHealthy},
	}, {
		p.deadNode(anyNode()), p.fullDisk(anyNode()), p.quotaExceeded(anyNode()),
	}}
	for _, faults := range all {
		random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	}
	return all
}

func (p *pair) deploymentDown(condition gardencorev1beta1.ConditionType, name string) fault {
	return fault{name: name + " down", condition: condition, set: p.inBoth(func(s *landscape.Shoot, ctx context.Context, healthy bool) error {
		return s.SetDeploymentHealthy(ctx, name, healthy)
	})}
}

func (p *pair) resourceUnhealthy(condition gardencorev1beta1.ConditionType, name string) fault {
	return fault{name: "ManagedResource " + name, condition: condition, set: p.inBoth(func(s *landscape.Shoot, ctx context.Context, healthy bool) error {
		return s.SetManagedResourceHealthy(ctx, name, healthy)
	})}
}

func (p *pair) apiServerUnreachable() fault {
	return fault{
		name: "unreachable API server", condition: apiServer, hides: []gardencorev1beta1.ConditionType{system, everyNode}, failsWorker: true,
		set: p.inBoth(func(s *landscape.Shoot, _ context.Context, healthy bool) error {
			if healthy {
				return s.Proxy.Pass()
			}
			s.Proxy.Refuse()
			return nil
		}),
	}
}

func (p *pair) deadNode(name string) fault {
	return fault{name: name + " dead", condition: everyNode, set: func(ctx context.Context, healthy bool) error {
		if healthy {
			return p.with.Nodes.SetFault(ctx, name, fleet.None)
		}
		return p.with.Nodes.SetFault(ctx, name, fleet.Dead)
	}}
}

func (p *pair) fullDisk(name string) fault {
	return fault{name: name + " full", condition: everyNode, code: gardencorev1beta1.ErrorConfigurationProblem, set: func(ctx context.Context, healthy bool) error {
		pressure := corev1.NodeCondition{Type: corev1.NodeDiskPressure, Status: corev1.ConditionTrue, Reason: "KubeletHasDiskPressure"}
		if healthy {
			pressure.Status, pressure.Reason = corev1.ConditionFalse, "KubeletHasNoDiskPressure"
		}
		return p.with.Nodes.SetCondition(ctx, name, pressure)
	}}
}

// quotaExceeded takes a node away, and records as MCM would that the cloud refuses its replacement.
func (p *pair) quotaExceeded(name string) fault {
	node := &corev1.Node{}
	report := p.inBoth(func(s *landscape.Shoot, ctx context.Context, healthy bool) error {
		deployments := &machinev1alpha1.MachineDeploymentList{}
		pool := client.MatchingLabels{v1beta1constants.LabelWorkerPool: node.Labels[v1beta1constants.LabelWorkerPool]}
		if err := p.land.Seed.Client.List(ctx, deployments, client.InNamespace(s.Namespace), pool); err != nil {
			return err
		}
		deployment := &deployments.Items[0]
		deployment.Status.FailedMachines = nil
		if !healthy {
			deployment.Status.FailedMachines = []*machinev1alpha1.MachineSummary{{Name: "machine-" + name, LastOperation: machinev1alpha1.LastOperation{
				Type: machinev1alpha1.MachineOperationCreate, State: machinev1alpha1.MachineStateFailed, Description: "The quota for vCPUs is used up.", LastUpdateTime: metav1.Now(),
			}}}
		}
		return p.land.Seed.Client.Status().Update(ctx, deployment)
	})
	return fault{
		name: name + " missing for quota", condition: everyNode, code: gardencorev1beta1.ErrorInfraQuotaExceeded, failsWorker: true,
		set: func(ctx context.Context, healthy bool) error {
			if healthy {
				node.ResourceVersion, node.UID = "", ""
				return errors.Join(p.with.Nodes.Boot(ctx, node), report(ctx, true))
			}
			if err := p.with.API.Client.Get(ctx, client.ObjectKey{Name: name}, node); err != nil {
				return err
			}
			return errors.Join(p.with.Nodes.Destroy(name), p.with.API.Client.Delete(ctx, node.DeepCopy()), report(ctx, false))
		},
	}
}

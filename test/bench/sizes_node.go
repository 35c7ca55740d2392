package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Every node has the images of the DaemonSets, and some of the shoot's workloads. A kubelet lists 50 at most.
const (
	daemonImages   = 15
	workloadImages = 25
	imagesInShoot  = 200
)

// digest is as hard to compress as a real checksum or ID.
func digest(of ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, of...)))
}

// nodeName turns the landscape's <pool>-<number> into a cloud's name.
func nodeName(short string) string {
	pool, number, _ := strings.Cut(short, "-")
	n, _ := strconv.Atoi(number)
	if pool == memoryPool {
		n += 100 << 8
	}
	return fmt.Sprintf("ip-10-250-%d-%d.eu-west-1.compute.internal", 10+n>>8, n&0xff)
}

func poolLabels() map[string]string {
	return map[string]string{
		"node.kubernetes.io/role":                          "node",
		"networking.gardener.cloud/node-local-dns-enabled": "true",
		"worker.garden.sapcloud.io/group":                  "workers",
		"worker.gardener.cloud/cri-name":                   "containerd",
		"worker.gardener.cloud/image-name":                 "gardenlinux",
		"worker.gardener.cloud/image-version":              "1877.4.0",
		"worker.gardener.cloud/system-components":          "true",
		corev1.LabelArchStable:                             "amd64",
	}
}

func addresses(node string) []corev1.NodeAddress {
	host, _, _ := strings.Cut(strings.TrimPrefix(node, "ip-"), ".")
	return []corev1.NodeAddress{
		{Type: corev1.NodeInternalIP, Address: strings.ReplaceAll(host, "-", ".")},
		{Type: corev1.NodeInternalDNS, Address: node},
		{Type: corev1.NodeHostName, Address: node},
	}
}

func realNode(node *corev1.Node) {
	node.Name = nodeName(node.Name)
	id, zone := digest(node.Name), node.Labels[corev1.LabelTopologyZone]
	maps.Copy(node.Labels, poolLabels())
	maps.Copy(node.Labels, map[string]string{
		corev1.LabelHostname: node.Name, corev1.LabelOSStable: "linux", corev1.LabelTopologyRegion: "eu-west-1",
		corev1.LabelInstanceTypeStable: "m5.large", corev1.LabelInstanceType: "m5.large",
		corev1.LabelFailureDomainBetaRegion: "eu-west-1", corev1.LabelFailureDomainBetaZone: zone,
		"beta.kubernetes.io/arch": "amd64", "beta.kubernetes.io/os": "linux", "topology.ebs.csi.aws.com/zone": zone,
		"node.gardener.cloud/machine-name": "machine-" + id[:40],
	})
	maps.Copy(node.Annotations, map[string]string{
		"csi.volume.kubernetes.io/nodeid":                          `{"ebs.csi.aws.com":"i-` + id[:17] + `"}`,
		"node.alpha.kubernetes.io/ttl":                             "0",
		"node.machine.sapcloud.io/last-applied-anno-labels-taints": fmt.Sprint(poolLabels()),
		"projectcalico.org/IPv4Address":                            addresses(node.Name)[0].Address + "/19",
		"volumes.kubernetes.io/controller-managed-attach-detach":   "true",
	})
	node.Spec.PodCIDR = "100.96.0.0/24"

	status := &node.Status
	status.Addresses = addresses(node.Name)
	status.Capacity = corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("2"), corev1.ResourceMemory: resource.MustParse("7841384Ki"), corev1.ResourcePods: resource.MustParse("110"),
		corev1.ResourceEphemeralStorage: resource.MustParse("50620216Ki"), "hugepages-1Gi": {}, "hugepages-2Mi": {},
	}
	status.Allocatable = status.Capacity
	status.DaemonEndpoints.KubeletEndpoint.Port = 10250
	status.NodeInfo = corev1.NodeSystemInfo{
		MachineID: id[:32], SystemUUID: id[28:], BootID: digest(id)[:36], KernelVersion: "6.12.44-cloud-amd64", OSImage: "Garden Linux 1877.4",
		ContainerRuntimeVersion: "containerd://2.1.4", KubeletVersion: status.NodeInfo.KubeletVersion, OperatingSystem: "linux", Architecture: "amd64",
	}
	workloads := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(node.Name)))).Perm(imagesInShoot)[:workloadImages]
	for i := range daemonImages {
		status.Images = append(status.Images, image("system", i))
	}
	for _, i := range workloads {
		status.Images = append(status.Images, image("workloads", i))
	}
}

func image(project string, number int) corev1.ContainerImage {
	repository := fmt.Sprintf("registry.example/releases/%s/component-%d", project, number)
	return corev1.ContainerImage{
		Names:     []string{repository + "@sha256:" + digest(repository), fmt.Sprintf("%s:v1.%d.0", repository, number)},
		SizeBytes: int64(20_000_000 + 1_234_567*number),
	}
}

// problemConditions bring the fleet's 6 conditions to 12, as a network plugin and node-problem-detector do.
func problemConditions() []corev1.NodeCondition {
	var all []corev1.NodeCondition
	for _, kind := range []string{
		"NetworkUnavailable", "ReadonlyFilesystem", "FrequentKubeletRestart", "FrequentContainerdRestart", "FrequentUnregisterNetDevice", "ClusterNetworkProblem",
	} {
		all = append(all, corev1.NodeCondition{Type: corev1.NodeConditionType(kind), Status: corev1.ConditionFalse, Reason: "No" + kind, Message: "There is no sign of " + kind})
	}
	return all
}

// realMachine includes the copy of the node's conditions that MCM keeps.
func realMachine(machine *machinev1alpha1.Machine) {
	node := nodeName(machine.Labels[machinev1alpha1.NodeLabelKey])
	machine.Name = machine.OwnerReferences[0].Name + "-" + digest(node)[:8]
	machine.Labels[machinev1alpha1.NodeLabelKey] = node
	machine.Annotations = map[string]string{"machinepriority.machine.sapcloud.io": "3"}
	maps.Copy(machine.Spec.NodeTemplateSpec.Labels, poolLabels())
	machine.Status.Addresses = addresses(node)
	for _, condition := range append(problemConditions(), problemConditions()...) {
		condition.LastHeartbeatTime, condition.LastTransitionTime = metav1.Now(), metav1.Now()
		machine.Status.Conditions = append(machine.Status.Conditions, condition)
	}
}

package text_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

func TestTyposAndDifferentNames(t *testing.T) {
	const pool = "worker.gardener.cloud/pool"
	same := func(names [2]string) bool { return text.SameButForTypos(text.Words(names[0]), text.Words(names[1])) }
	for _, names := range [][2]string{
		{"worker.gardner.cloud/pool", pool}, {"workers.gardener.cloud/pools", pool}, {"worker.garden.cloud/pool", pool},
		{"worker.gardener.cloud/Pool", pool}, {"worker.gardener.cloud.pool", pool}, {"workergardener.cloud/pool", pool},
		{"worker.gardener.cloud/pol", pool}, {"topology.kuberentes.oi/zone", "topology.kubernetes.io/zone"}, {"gup", "gpu"}, {"node_type", "nodeType"},
	} {
		NewWithT(t).Expect(names).To(Satisfy(same))
	}
	for _, names := range [][2]string{
		{"team-a", "team-b"}, {"example.com/gpu", "example.com/tpu"}, {"disk-ssd", "disk-hdd"}, {"tier1", "tier2"}, {"cpuid.AVX", "cpuid.AVX2"},
		{"managed", "unmanaged"}, {"internal", "external"}, {"worker.gardener.cloud/role", pool}, {"example.com/pool", pool},
		{"beta.kubernetes.io/os", "kubernetes.io/os"}, {"topology.gke.io/zone", "topology.kubernetes.io/zone"}, {"", "a"},
	} {
		NewWithT(t).Expect(names).NotTo(Satisfy(same))
	}
}

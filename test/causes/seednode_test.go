package causes_test

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// This also takes a replica of kube-apiserver from ha, whose test would wait for it if it ran later.
func TestADeadSeedNode(t *testing.T) {
	s, etcd := begin(t), &corev1.Pod{}
	s.Expect(seed.Get(s.ctx, client.ObjectKey{Namespace: web.Namespace, Name: "etcd-main-0"}, etcd)).To(Succeed())
	pods.SetNodeDead(etcd.Spec.NodeName, true)
	defer pods.SetNodeDead(etcd.Spec.NodeName, false)
	s.expectOnly("NodeDown "+etcd.Spec.NodeName, "A node of the seed is down", controlPlane)
	s.Expect(json.Marshal(s.onShoot(s))).NotTo(ContainSubstring(etcd.Spec.NodeName))
}

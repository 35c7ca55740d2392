//go:build kubelet

package kubelet_test

// This file has the ways to break a control plane. Each has the test's clean-up mend what it broke.

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"golang.org/x/sys/unix"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/components"
)

func (s *scene) patch(name string, mutate func(workload)) {
	w, err := s.workload(s.ctx, land.Seed.Client, name)
	s.Expect(err).NotTo(HaveOccurred())
	patch := client.MergeFrom(w.DeepCopyObject().(client.Object))
	mutate(w)
	s.Expect(land.Seed.Client.Patch(s.ctx, w.Object, patch)).To(Succeed())
}

// replacePods gives the workload other Pods.
func (s *scene) replacePods(name string, mutate func(*corev1.PodSpec)) {
	replace := func(mutate func(*corev1.PodSpec)) {
		s.patch(name, func(w workload) {
			*w.pod = s.podSpec(name)
			mutate(w.pod)
		})
		// A StatefulSet does not replace a Pod that is not ready. etcd-druid deletes it.
		if name == etcdMain || name == etcdEvents {
			s.deletePods(name)
		}
	}
	replace(mutate)
	s.t.Cleanup(func() { replace(func(*corev1.PodSpec) {}) })
}

func (s *scene) deletePods(name string) {
	w, err := s.workload(s.ctx, land.Seed.Client, name)
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(land.Seed.Client.DeleteAllOf(s.ctx, &corev1.Pod{}, client.InNamespace(s.namespace), client.MatchingLabels(w.selector.MatchLabels))).To(Succeed())
}

// setFlags puts each flag in place of the one of its name.
func setFlags(spec *corev1.PodSpec, flags ...string) {
	container := &spec.Containers[0]
	for _, flag := range flags {
		name, _, _ := strings.Cut(flag, "=")
		removeFlag(spec, name)
		container.Args = append(container.Args, flag)
	}
}

func removeFlag(spec *corev1.PodSpec, name string) {
	container := &spec.Containers[0]
	container.Args = slices.DeleteFunc(container.Args, func(arg string) bool { return strings.HasPrefix(arg, name+"=") })
}

func withFlags(name string, flags ...string) func(*scene) {
	return func(s *scene) { s.replacePods(name, func(spec *corev1.PodSpec) { setFlags(spec, flags...) }) }
}

// withConfigFile gives kube-apiserver a flag that names a file with that content, and takes other flags away.
func withConfigFile(flag, content string, without ...string) func(*scene) {
	return func(s *scene) {
		secret := s.createSecret(files{"config.yaml": content})
		s.replacePods(apiServer, func(spec *corev1.PodSpec) {
			mountSecret(spec, secret, "/etc/kubernetes/structured")
			setFlags(spec, flag+"=/etc/kubernetes/structured/config.yaml")
			for _, name := range without {
				removeFlag(spec, name)
			}
		})
	}
}

func (s *scene) createSecret(content files) (name string) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, GenerateName: "secret-"}, StringData: content}
	s.Expect(land.Seed.Client.Create(s.ctx, secret)).To(Succeed())
	return secret.Name
}

// replaceSecret has the workload mount a new Secret in place of one of its own, as Gardener does when a Secret changes.
func (s *scene) replaceSecret(name, volume string, content files) {
	secret := s.createSecret(content)
	s.replacePods(name, func(spec *corev1.PodSpec) {
		i := slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == volume })
		spec.Volumes[i].Secret.SecretName = secret
	})
}

// rollAsGardener has kube-apiserver keep its old Pod until the new one is available.
func (s *scene) rollAsGardener(mutate func(*appsv1.DeploymentSpec)) {
	var before appsv1.DeploymentSpec
	s.patch(apiServer, func(w workload) {
		spec := &w.Object.(*appsv1.Deployment).Spec
		before = *spec.DeepCopy()
		spec.Strategy = components.APIServerStrategy()
		mutate(spec)
	})
	s.t.Cleanup(func() { s.patch(apiServer, func(w workload) { w.Object.(*appsv1.Deployment).Spec = before }) })
}

// whileStopped ends etcd-main, does something to its volume, and starts it again.
func (s *scene) whileStopped(do func()) {
	s.patch(etcdMain, func(w workload) { *w.replicas = 0 })
	s.Eventually(func() ([]corev1.Pod, error) { return s.podsOf(s.ctx, etcdMain) }).Should(BeEmpty())
	do()
	s.patch(etcdMain, func(w workload) { *w.replicas = 1 })
}

// damaged overwrites a part of the first of etcd-main's files that match the pattern.
func damaged(pattern string, offset, length int) func(*scene) {
	return func(s *scene) {
		s.whileStopped(func() {
			paths, err := filepath.Glob(filepath.Join(s.volume(etcdMain), etcdDataDir, pattern))
			s.Expect(paths, err).NotTo(BeEmpty())
			intact, err := os.ReadFile(paths[0])
			s.Expect(err).NotTo(HaveOccurred())
			broken := slices.Clone(intact)
			copy(broken[offset:], bytes.Repeat([]byte{'X'}, length))
			s.Expect(os.WriteFile(paths[0], broken, 0o600)).To(Succeed())
			s.t.Cleanup(func() { s.whileStopped(func() { s.Expect(os.WriteFile(paths[0], intact, 0o600)).To(Succeed()) }) })
		})
	}
}

// fill takes all but that many bytes of the file system that has the directory, and returns how to give them back.
func (s *scene) fill(dir string, leave int64) (free func()) {
	file, err := os.CreateTemp(dir, "filler-")
	s.Expect(err).NotTo(HaveOccurred())
	defer file.Close()
	// Others write meanwhile, so there may be less space than a moment ago.
	s.Eventually(func() error {
		var space unix.Statfs_t
		s.Expect(file.Truncate(0)).To(Succeed())
		s.Expect(unix.Statfs(dir, &space)).To(Succeed())
		return unix.Fallocate(int(file.Fd()), 0, 0, int64(space.Bavail)*space.Bsize-leave)
	}).Should(Succeed())
	return func() { s.Expect(os.Remove(file.Name())).To(Succeed()) }
}

// writeUntilRefused changes a large ConfigMap in the shoot until etcd takes no more. The clean-up frees the space.
func (s *scene) writeUntilRefused() {
	ballast := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, GenerateName: "ballast-"}}
	s.Expect(s.API.Client.Create(s.ctx, ballast)).To(Succeed())
	s.t.Cleanup(func() {
		s.shrinkEtcd()
		s.Eventually(func() error { return client.IgnoreNotFound(s.API.Client.Delete(s.ctx, ballast)) }).Should(Succeed())
	})
	s.Eventually(func() error {
		// If etcd ends, the request hangs.
		ctx, cancel := context.WithTimeout(s.ctx, 10*time.Second)
		defer cancel()
		ballast.Data = map[string]string{"content": ballast.ResourceVersion + strings.Repeat(" ", 1e6)}
		return s.API.Client.Update(ctx, ballast)
	}).WithPolling(pollPeriod / 10).ShouldNot(Succeed())
}

// shrinkEtcd does what an operator does about a full etcd: compact, defragment, and disarm the alarm.
func (s *scene) shrinkEtcd() {
	ctx, cancel := context.WithTimeout(s.ctx, patience)
	defer cancel()
	s.Eventually(func() error { return s.API.Client.List(ctx, &corev1.NamespaceList{}) }).Should(Succeed())
	pair, address := certificate(s.ca), s.services[etcdMain].address()
	etcd, err := clientv3.New(clientv3.Config{Endpoints: []string{address}, Logger: zap.NewNop(), TLS: &tls.Config{
		// This client would check the certificate against the Service's address, and not against its name.
		InsecureSkipVerify: true,
		Certificates:       []tls.Certificate{lo.Must(tls.X509KeyPair([]byte(pair["tls.crt"]), []byte(pair["tls.key"])))},
	}})
	s.Expect(err).NotTo(HaveOccurred())
	defer etcd.Close()
	status, err := etcd.Status(ctx, address)
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(etcd.Compact(ctx, status.Header.Revision, clientv3.WithCompactPhysical())).Error().NotTo(HaveOccurred())
	s.Expect(etcd.Defragment(ctx, address)).Error().NotTo(HaveOccurred())
	s.Expect(etcd.AlarmDisarm(ctx, &clientv3.AlarmMember{})).Error().NotTo(HaveOccurred())
}

// processOf returns the id of the workload's one process, which it finds in the container's cgroup.
func (s *scene) processOf(name string) int {
	pods, err := s.podsOf(s.ctx, name)
	s.Expect(pods, err).To(HaveLen(1))
	id := strings.TrimPrefix(pods[0].Status.ContainerStatuses[0].ContainerID, "containerd://")
	processes, err := os.ReadFile(fmt.Sprintf("/sys/fs/cgroup/memory/kubepods/besteffort/pod%s/%s/cgroup.procs", pods[0].UID, id))
	s.Expect(err).NotTo(HaveOccurred())
	pid, err := strconv.Atoi(strings.TrimSpace(string(processes)))
	s.Expect(err).NotTo(HaveOccurred())
	return pid
}

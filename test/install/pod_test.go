package install

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

func (l *gardener) deployment(ctx context.Context, g Gomega, namespace string) *appsv1.Deployment {
	deployment := &appsv1.Deployment{ObjectMeta: named(namespace, name)}
	g.Expect(refresh(ctx, l.Seed, deployment)()).To(Succeed())
	return deployment
}

// startPod stands in for a kubelet. It runs the real binary with the Deployment's arguments, environment, volumes and
// ServiceAccount. Only the ports differ, and the mount paths, which move into a directory.
func (l *gardener) startPod(t *testing.T, namespace string) *landscape.Operator {
	g, ctx, dir := newGomega(t), l.test.Context(), l.test.TempDir()
	pod := l.deployment(ctx, g, namespace).Spec.Template.Spec
	g.Expect(pod.Containers).To(HaveExactElements(HaveField("Command", BeEmpty())))
	container := pod.Containers[0]

	var moves []string
	for _, mount := range container.VolumeMounts {
		moves = append(moves, mount.MountPath, filepath.Join(dir, mount.MountPath))
	}
	move := strings.NewReplacer(moves...).Replace
	for _, mount := range container.VolumeMounts {
		volume := pod.Volumes[slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]
		for file, content := range l.volumeFiles(ctx, g, namespace, volume) {
			writeFile(g, move(mount.MountPath), file, move(content))
		}
	}

	token := must(l.Seed.ServiceAccountToken(ctx, namespace, pod.ServiceAccountName))(g)
	options := landscape.OperatorOptions{
		LeaderElection: true, SeedKubeconfig: must(l.Seed.WriteKubeconfig(l.Seed.Address, token))(g),
		// What the landscape would set must come from the pod.
		Env: []string{"GARDEN_KUBECONFIG=", "SEED_NAME=", "LEADER_ELECTION_NAMESPACE="},
	}
	for _, arg := range container.Args {
		options.Args = append(options.Args, move(arg))
	}
	for _, env := range container.Env {
		if from := env.ValueFrom; from != nil && from.SecretKeyRef != nil {
			g.Expect(refresh(ctx, l.Seed, &corev1.Secret{ObjectMeta: named(namespace, from.SecretKeyRef.Name)})()).To(beNotFound())
			g.Expect(from.SecretKeyRef.Optional).To(HaveValue(BeTrue()), "without the Secret, a kubelet would not start the container")
			continue
		}
		if env.ValueFrom != nil {
			g.Expect(env.ValueFrom.FieldRef).To(HaveField("FieldPath", "metadata.namespace"))
			env.Value = namespace
		}
		options.Env = append(options.Env, env.Name+"="+move(env.Value))
	}
	operator := must(l.StartOperator(ctx, options))(g)
	l.test.Cleanup(func() {
		operator.Kill()
		if l.test.Failed() {
			l.test.Logf("An operator's log ends:\n%s", operator.Tail())
		}
	})
	return operator
}

func (l *gardener) volumeFiles(ctx context.Context, g Gomega, namespace string, volume corev1.Volume) map[string]string {
	files := map[string]string{}
	addSecret := func(name string, items []corev1.KeyToPath) {
		secret := &corev1.Secret{ObjectMeta: named(namespace, name)}
		g.Expect(refresh(ctx, l.Seed, secret)()).To(Succeed())
		for _, item := range items {
			files[item.Path] = string(secret.Data[item.Key])
		}
		if len(items) == 0 {
			for key, value := range secret.Data {
				files[key] = string(value)
			}
		}
	}
	switch {
	case volume.ConfigMap != nil:
		configMap := &corev1.ConfigMap{ObjectMeta: named(namespace, volume.ConfigMap.Name)}
		g.Expect(refresh(ctx, l.Seed, configMap)()).To(Succeed())
		maps.Copy(files, configMap.Data)
	case volume.Secret != nil:
		addSecret(volume.Secret.SecretName, volume.Secret.Items)
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			addSecret(source.Secret.Name, source.Secret.Items)
		}
	}
	g.Expect(files).NotTo(BeEmpty(), "volume %q", volume.Name)
	return files
}

package evidence

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// This file keeps what tells a workload's new Pods from its old ones: images, flags and volumes.

const (
	maxFlags      = 200
	maxImageBytes = 320
)

// flagName matches a flag up to its value. With one dash it needs "=", because "-phunter2" may be a flag and its value.
var flagName = regexp.MustCompile(`^(?:(--[a-z][a-zA-Z0-9_.-]{0,62})(?:=|$)|(-[a-z][a-z_.-]{0,62})=[^=])`)

// flagKey is new in each process and is saved nowhere, so a digest in a dump shows only whether two values are the same.
var flagKey = []byte(rand.Text())

// outlineFlags returns each flag once, as NAME=DIGEST. The digest covers its values, and the words up to the next flag.
func outlineFlags(c *corev1.Container) []string {
	var (
		names  []string
		name   string
		values = map[string][]string{}
	)
	for _, word := range slices.Concat(c.Command, c.Args) {
		if match := flagName.FindStringSubmatch(word); match != nil {
			name = match[1] + match[2]
			if values[name] == nil {
				names = append(names, name)
			}
		}
		values[name] = append(values[name], word)
	}
	return lo.Map(lo.Slice(names, 0, maxFlags), func(name string, _ int) string {
		mac := hmac.New(sha256.New, flagKey)
		mac.Write(fmt.Appendf(nil, "%q", values[name]))
		return fmt.Sprintf("%s=%.4x", name, mac.Sum(nil))
	})
}

func outlineContainers(containers []corev1.Container) []corev1.Container {
	return lo.Map(containers, func(c corev1.Container, _ int) corev1.Container {
		return corev1.Container{Name: c.Name, Image: text.Clip(c.Image, maxImageBytes), Args: outlineFlags(&c)}
	})
}

// outlineVolume keeps the names of the Secrets and ConfigMaps behind a volume. Gardener gives one a new name when it changes.
func outlineVolume(volume corev1.Volume) corev1.Volume {
	kept := corev1.Volume{Name: volume.Name}
	switch {
	case volume.Secret != nil:
		kept.Secret = &corev1.SecretVolumeSource{SecretName: volume.Secret.SecretName}
	case volume.ConfigMap != nil:
		kept.ConfigMap = &corev1.ConfigMapVolumeSource{LocalObjectReference: volume.ConfigMap.LocalObjectReference}
	case volume.Projected != nil:
		kept.Projected = &corev1.ProjectedVolumeSource{}
		for _, source := range volume.Projected.Sources {
			var named corev1.VolumeProjection
			if source.Secret != nil {
				named.Secret = &corev1.SecretProjection{LocalObjectReference: source.Secret.LocalObjectReference}
			} else if source.ConfigMap != nil {
				named.ConfigMap = &corev1.ConfigMapProjection{LocalObjectReference: source.ConfigMap.LocalObjectReference}
			}
			kept.Projected.Sources = append(kept.Projected.Sources, named)
		}
	}
	return kept
}

func outline(pod *corev1.PodSpec) corev1.PodSpec {
	return corev1.PodSpec{
		InitContainers: outlineContainers(pod.InitContainers), Containers: outlineContainers(pod.Containers),
		Volumes: lo.Map(pod.Volumes, func(volume corev1.Volume, _ int) corev1.Volume { return outlineVolume(volume) }),
	}
}

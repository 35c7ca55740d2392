package change

import (
	"cmp"
	"slices"
	"strings"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// The limits of a baseline.
const (
	maxValues     = 300
	maxRequests   = 100
	maxValueBytes = 320
	maxUserBytes  = 128
)

// State is what can change about a shoot, as it was seen at one time. It shares its parts, so nobody may change them.
type State struct {
	values []v1alpha1.PresentValue
	// requests have no time.
	requests []v1alpha1.Change
	// incomplete are the kinds of which a value or a request that is missing here may still exist, or come back.
	incomplete []v1alpha1.ChangeKind
	spec       specDigests
	// maintained is when maintenance last updated the Shoot, and maintenance its own account of that.
	maintained  time.Time
	maintenance string
}

// An Observer reads the states of one shoot. The zero value is ready.
type Observer struct {
	// spec is that of the cluster. It takes longer to compute than all the rest, and rarely changes.
	cluster snapshot.Cluster
	spec    specDigests
}

// Observe returns the shoot's state. The spec is the Cluster resource's: an edit in the garden does nothing to the shoot until
// gardenlet takes it up, which may be in the next maintenance window.
func (o *Observer) Observe(s *snapshot.Snapshot, pauses []v1alpha1.Pause) State {
	shoot := s.Cluster.Shoot
	if o.cluster != s.Cluster {
		o.cluster, o.spec = s.Cluster, digestSpec(&shoot.Spec, string(s.Cluster.UID))
	}
	state := State{spec: o.spec}
	if last := shoot.Status.LastMaintenance; last != nil && last.LastUpdateTime != nil {
		state.maintained, state.maintenance = last.LastUpdateTime.Time, last.Description
	}
	// Without the garden, the snapshot falls back on the Cluster's older copies. Going back to those would be no change.
	if s.Garden.Err == nil {
		state.add(v1alpha1.ChangeGardener, "", "", s.Shoot.Status.Gardener.Version)
		state.addPauses(pauses)
	} else {
		state.incomplete = append(state.incomplete, v1alpha1.ChangePause)
	}
	state.incomplete = append(state.incomplete, v1alpha1.ChangeGardener, v1alpha1.ChangeMigration)
	state.add(v1alpha1.ChangeMigration, "", "", ptr.Deref(shoot.Spec.SeedName, ""))
	state.add(v1alpha1.ChangeHibernation, "", "",
		lo.Ternary(v1beta1helper.HibernationIsEnabled(shoot), v1alpha1.StateHibernated, v1alpha1.StateAwake))
	state.addVersions(&shoot.Spec)
	state.addImages(s)
	state.addRepairRequests(s)
	return state
}

// add leaves out a value that is not set.
func (s *State) add(kind v1alpha1.ChangeKind, name, container, value string) {
	v := v1alpha1.PresentValue{Kind: kind, Name: name, Container: container, Value: value}
	if len(value) > maxValueBytes {
		v.Value = text.Clip(value, maxValueBytes)
	}
	if value != "" && len(s.values) < maxValues && indexOf(s.values, v) < 0 {
		s.values = append(s.values, v)
	}
}

func indexOf(values []v1alpha1.PresentValue, like v1alpha1.PresentValue) int {
	return slices.IndexFunc(values, func(v v1alpha1.PresentValue) bool {
		return v.Name == like.Name && v.Container == like.Container && v.Kind == like.Kind
	})
}

// maxPools leaves room for the images.
const maxPools = 100

func (s *State) addVersions(spec *gardencorev1beta1.ShootSpec) {
	s.add(v1alpha1.ChangeKubernetes, "", "", spec.Kubernetes.Version)
	for _, pool := range lo.Slice(spec.Provider.Workers, 0, maxPools) {
		s.add(v1alpha1.ChangeKubernetes, pool.Name, "", ptr.Deref(lo.FromPtr(pool.Kubernetes).Version, spec.Kubernetes.Version))
		if image := pool.Machine.Image; image != nil {
			s.add(v1alpha1.ChangeMachineImage, pool.Name, "", strings.TrimSpace(image.Name+" "+ptr.Deref(image.Version, "")))
		}
	}
}

func (s *State) addImages(from *snapshot.Snapshot) {
	add := func(workload string, pod *corev1.PodSpec) {
		for _, containers := range [][]corev1.Container{pod.Containers, pod.InitContainers} {
			for i := range containers {
				s.add(v1alpha1.ChangeImage, workload, containers[i].Name, containers[i].Image)
			}
		}
	}
	for _, deployment := range from.Deployments.Value {
		add(deployment.Name, &deployment.Spec.Template.Spec)
	}
	for _, set := range from.StatefulSets.Value {
		add(set.Name, &set.Spec.Template.Spec)
	}
	// A hibernation or a migration removes workloads, and the next operation brings them back, perhaps with other images.
	settled := lo.FromPtr(from.Shoot.Status.LastOperation).State == gardencorev1beta1.LastOperationStateSucceeded
	if !settled || from.Hibernated() || from.Migrating() || cmp.Or(from.Deployments.Err, from.StatefulSets.Err) != nil {
		s.incomplete = append(s.incomplete, v1alpha1.ChangeImage)
	}
}

// addPauses leaves out the reasons, which are free text.
func (s *State) addPauses(pauses []v1alpha1.Pause) {
	for _, pause := range pauses {
		s.addRequest(v1alpha1.Change{
			Kind: v1alpha1.ChangePause, Name: string(pause.Source), To: v1alpha1.StatePaused, By: pause.By,
			// An operator can annotate the Shoot too.
			OwnersOwn: pause.Source == v1alpha1.PauseInCareConfig,
		})
	}
}

// WithMutes returns the state with the mutes in force. None is the owner's own, so no owner is shown one.
func (s State) WithMutes(mutes []v1alpha1.Pause) State {
	s.requests = slices.Clip(s.requests)
	for _, mute := range mutes {
		to := lo.Ternary(mute.Planned, v1alpha1.StatePlanned, v1alpha1.StateMuted)
		s.addRequest(v1alpha1.Change{Kind: v1alpha1.ChangeMute, Name: string(mute.Source), To: to, By: mute.By})
	}
	return s
}

func (s *State) addRepairRequests(from *snapshot.Snapshot) {
	if from.Inside.Nodes.Err != nil {
		s.incomplete = append(s.incomplete, v1alpha1.ChangeRepairRequest)
		return
	}
	for _, node := range from.Inside.Nodes.Value {
		step, asked := node.Annotations[v1alpha1.AnnotationRepair]
		if !asked || !slices.Contains(v1alpha1.StepKinds(), v1alpha1.StepKind(step)) {
			continue
		}
		by := node.Annotations[v1alpha1.AnnotationRepairBy]
		if by == v1alpha1.ByOperator && from.Health != nil {
			if name, found := strings.CutPrefix(from.Health.Annotations[v1alpha1.AnnotationRepairBy], node.Name+" "); found {
				by = name
			}
		}
		s.addRequest(v1alpha1.Change{Kind: v1alpha1.ChangeRepairRequest, Name: node.Name, To: step, By: by})
	}
}

func (s *State) addRequest(request v1alpha1.Change) {
	request.By = text.Line(request.By, maxUserBytes)
	if len(s.requests) < maxRequests && !hasRequest(s.requests, request) {
		s.requests = append(s.requests, request)
	}
}

// hasRequest tells pauses and mutes apart by their users, too. A node has only one request, whoever's name is on it.
func hasRequest(requests []v1alpha1.Change, like v1alpha1.Change) bool {
	return slices.ContainsFunc(requests, func(r v1alpha1.Change) bool {
		return r.Kind == like.Kind && r.Name == like.Name && r.To == like.To && (r.By == like.By || r.Kind == v1alpha1.ChangeRepairRequest)
	})
}

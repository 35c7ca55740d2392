package shoot

import (
	"cmp"
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/expression"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/customcheck"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// These bound one check's objects, as JSON and once decoded. Ordinary objects meet both limits at about the same point.
const (
	maxCheckBytes  = 64 << 20
	maxCheckWeight = 256 << 20
)

// Checks reads the objects of each custom check and judges them at once, so that only findings are kept. A check that cannot be
// read says so in its own findings, and does not affect the others.
func (r Reader) Checks(ctx context.Context, wants Wants) snapshot.Part[map[string][]v1alpha1.Finding] {
	findings := make(map[string][]v1alpha1.Finding, len(wants.Checks))
	for _, check := range wants.Checks {
		judged, _ := r.Check(ctx, check)
		findings[check.Key()] = judged.Value
	}
	return observe.Part(findings, nil)
}

// Check runs one custom check. If its objects could not be read, or it exceeded a limit, the findings say so and the error is set
// too. The cost is how long the check has used a core or held a slot for big reads. Waiting for a small answer costs nothing.
func (r Reader) Check(ctx context.Context, check *customcheck.Check) (judged snapshot.Part[[]v1alpha1.Finding], cost time.Duration) {
	ctx, meter := shootclient.CustomReads.Enter(ctx)
	defer meter.Release()
	objects, err := r.checkedObjects(ctx, check)
	if err == nil && check.DependsOnKind(objects) {
		reader, _ := r.source(check)
		var hasStatus bool
		if hasStatus, err = shootclient.HasStatus(ctx, reader, check.Kind()); hasStatus {
			check = check.ForKindWithStatus()
		}
	}
	began := cmp.Or(meter.AdmittedAt, time.Now())
	if err == nil {
		if judged.Value, err = check.Judge(ctx, objects, r.Clock.Now()); err != nil {
			err = snapshot.Limitf("%v", err)
		}
	}
	switch {
	case observe.Absent(err):
		judged.Value = check.NotInstalled()
	case err != nil:
		judged = observe.Part(check.Unreadable(observe.Explain(err)), err)
	}
	return judged, time.Since(began)
}

// source returns the cluster and the namespace that the check reads.
func (r Reader) source(check *customcheck.Check) (client.Reader, string) {
	if check.Spec.Cluster == v1alpha1.CheckClusterSeed {
		return r.Seed, r.Namespace
	}
	return r.Cluster, check.Spec.Resources.Namespace
}

func (r Reader) checkedObjects(ctx context.Context, check *customcheck.Check) ([]unstructured.Unstructured, error) {
	reader, namespace := r.source(check)
	selector, err := metav1.LabelSelectorAsSelector(&check.Spec.Resources.Selector)
	if err != nil {
		return nil, err
	}
	var (
		objects             []unstructured.Unstructured
		seen, bytes, weight int
	)
	const advice = "narrow the check with a namespace or a selector"
	keep := func(object *unstructured.Unstructured) error {
		object.SetManagedFields(nil)
		encoded, err := object.MarshalJSON()
		seen, bytes, weight = seen+1, bytes+len(encoded), weight+shootclient.JSONWeight(encoded)
		switch {
		case err != nil:
			return err
		case seen > expression.MaxObjects:
			return snapshot.Limitf("more than the limit of %d objects match; %s", expression.MaxObjects, advice)
		case bytes > maxCheckBytes:
			return snapshot.Limitf("the objects take more than the limit of %d MiB; %s", maxCheckBytes>>20, advice)
		case weight > maxCheckWeight:
			return snapshot.Limitf("the objects take more than the limit of %d MiB of memory; %s", maxCheckWeight>>20, advice)
		}
		// A check of the seed sees only the shoot's own namespace. Listing a cluster-scoped kind would otherwise show it
		// objects of the whole seed.
		if check.Spec.Cluster != v1alpha1.CheckClusterSeed || object.GetNamespace() == namespace {
			objects = append(objects, *object)
		}
		return nil
	}
	_, err = observe.EachItem(ctx, reader, shootclient.UnstructuredList(check.Kind()), observe.PageSize, keep,
		client.InNamespace(namespace), client.MatchingLabelsSelector{Selector: selector})
	return objects, err
}

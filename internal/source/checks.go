package source

import (
	"cmp"
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/customcheck"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// maxCheckWeight bounds one check's objects, once decoded. Ordinary ones meet the limit on their JSON at about that point.
const maxCheckWeight = 256 << 20

// Checks reads the objects of each custom check and has it judge them on the spot, so that only findings are kept. A
// check that cannot be read says so in its own findings, and does not affect the others.
func (s Shoot) Checks(ctx context.Context, wants Wants) snapshot.Part[map[string][]v1alpha1.Finding] {
	findings := make(map[string][]v1alpha1.Finding, len(wants.Checks))
	for _, check := range wants.Checks {
		judged, _ := s.Check(ctx, check)
		findings[check.Key()] = judged.Value
	}
	return part(findings, nil)
}

// Check runs one custom check. If its objects could not be read, the findings say so and the error is set too. The cost is
// the time for which it has kept others from a core or from a place in the lane, which a wait for a small answer has not.
func (s Shoot) Check(ctx context.Context, check *customcheck.Check) (judged snapshot.Part[[]v1alpha1.Finding], cost time.Duration) {
	ctx, meter := checkLane.enter(ctx)
	defer meter.release()
	objects, err := s.checkedObjects(ctx, check)
	began := cmp.Or(meter.placedAt, time.Now())
	switch {
	case Absent(err):
		judged.Value = check.NotInstalled()
	case err != nil:
		judged = part(check.Unreadable(Explain(err)), err)
	default:
		judged.Value = check.Judge(ctx, objects, s.Clock.Now())
	}
	return judged, time.Since(began)
}

func (s Shoot) checkedObjects(ctx context.Context, check *customcheck.Check) ([]unstructured.Unstructured, error) {
	reader, namespace := s.Reader, check.Spec.Resources.Namespace
	if check.Spec.Cluster == v1alpha1.CheckClusterSeed {
		reader, namespace = s.Seed, s.Namespace
	}
	selector, err := metav1.LabelSelectorAsSelector(&check.Spec.Resources.Selector)
	if err != nil {
		return nil, err
	}
	var (
		objects             []unstructured.Unstructured
		seen, bytes, weight int
	)
	err = paginate(ctx, reader, UnstructuredList(CheckKind(check)), func(page *unstructured.UnstructuredList) error {
		for _, object := range page.Items {
			object.SetManagedFields(nil)
			encoded, err := object.MarshalJSON()
			if err != nil {
				return err
			}
			if seen++; seen > customcheck.MaxObjects {
				return &LimitError{fmt.Sprintf("more than the limit of %d objects match; narrow the check with a namespace or a selector", customcheck.MaxObjects)}
			}
			if bytes += len(encoded); bytes > customcheck.MaxBytes {
				return &LimitError{fmt.Sprintf("the objects take more than the limit of %d MiB; narrow the check with a namespace or a selector", customcheck.MaxBytes>>20)}
			}
			if weight += jsonWeight(encoded); weight > maxCheckWeight {
				return &LimitError{fmt.Sprintf("the objects take more than the limit of %d MiB of memory; narrow the check with a namespace or a selector", maxCheckWeight>>20)}
			}
			// A kind without namespaces would otherwise show a shoot what belongs to the whole seed.
			if check.Spec.Cluster != v1alpha1.CheckClusterSeed || object.GetNamespace() == namespace {
				objects = append(objects, object)
			}
		}
		return nil
	}, client.InNamespace(namespace), client.MatchingLabelsSelector{Selector: selector})
	return objects, err
}

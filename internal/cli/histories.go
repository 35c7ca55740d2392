package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// historyPageSize keeps an answer small even if every history is full.
const historyPageSize = 20

var historyKind = v1alpha1.SchemeGroupVersion.WithKind("ShootHistory")

// histories reads the ShootHistories of a seed, or of one of its shoots.
type histories struct {
	clusterView
	// namespace is empty for the whole seed.
	namespace string
	coverage  history.Coverage
}

// openHistories reads the histories as of now, or saved ones as of the Lease's last renewal.
func (a *access) openHistories(cmd *cobra.Command, args []string) (h histories, err error) {
	if len(a.main.contexts) > 1 {
		// Taking the last, as other commands do, would pass one seed's report off as that of them all.
		return h, fmt.Errorf("%s reads one seed, so give --context once; only status reads many", cmd.Name())
	}
	switch h.clusterView, err = a.open(cmd, historyKind); {
	case err != nil:
		return h, err
	case h.isGarden:
		return h, errors.New("this is a garden, and histories are kept in the seeds; an owner sees the last incidents with shootcare describe --shoot-kubeconfig")
	case h.saved != nil && !h.saved.Has(historyKind.GroupKind(), ""):
		return h, errors.New("the saved objects have no ShootHistory; save them with kubectl get shoothistories -A -o yaml")
	case len(args) > 0 || a.namespace != "":
		if h.namespace, err = a.findNamespace(cmd.Context(), h.clusterView, historyKind, args); err != nil {
			return h, err
		}
	}
	if h.coverage, err = readCoverage(cmd.Context(), h); err != nil {
		note(cmd, "It is not known when the extension ran, so some time counts as unobserved: %v", h.live.advise(err))
	}
	h.now = cmp.Or(h.now, h.coverage.LastRenewal(), time.Now()).UTC().Truncate(time.Second)
	return h, nil
}

// each visits the histories one page at a time. It fails if there is none.
func (h histories) each(ctx context.Context, visit func(*v1alpha1.ShootHistory)) error {
	for next, count := "", 0; ; {
		page := &v1alpha1.ShootHistoryList{}
		if err := h.List(ctx, page, client.InNamespace(h.namespace), client.Limit(historyPageSize), client.Continue(next)); err != nil {
			return h.live.advise(fmt.Errorf("listing ShootHistories: %w", err))
		}
		for i := range page.Items {
			visit(&page.Items[i])
		}
		if count, next = count+len(page.Items), page.Continue; next == "" && count == 0 {
			return fmt.Errorf("there is no ShootHistory; check that a Shoot enables %s", v1alpha1.ExtensionType)
		} else if next == "" {
			return nil
		}
	}
}

// readCoverage takes the Lease that was renewed last: an earlier installation may have left one in another namespace. If that
// Lease is damaged, it returns what could be read along with the error.
func readCoverage(ctx context.Context, seed client.Reader) (newest history.Coverage, problem error) {
	leases := &coordinationv1.LeaseList{}
	if err := seed.List(ctx, leases, client.MatchingFields{metav1.ObjectNameField: history.LeaseName}); err != nil {
		return newest, fmt.Errorf("listing Leases: %w", err)
	}
	problem = fmt.Errorf("there is no Lease %s", history.LeaseName)
	for i := range leases.Items {
		if coverage, err := history.CoverageOf(&leases.Items[i]); coverage.LastRenewal().After(newest.LastRenewal()) {
			newest, problem = coverage, err
		}
	}
	return newest, problem
}

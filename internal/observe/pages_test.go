package observe_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// pagedPods serves one Pod a page, and logs each request. Page n has the token n.
type pagedPods struct {
	client.Reader
	pages, expiresAt int
	log              []string
}

func (p *pagedPods) List(_ context.Context, list client.ObjectList, options ...client.ListOption) error {
	asked, page := (&client.ListOptions{}).ApplyOptions(options), 1
	_, _ = fmt.Sscan(asked.Continue, &page)
	p.log = append(p.log, fmt.Sprintf("ask %s for %d from %q", asked.Namespace, asked.Limit, asked.Continue))
	if page == p.expiresAt {
		return apierrors.NewResourceExpired("too old")
	}
	pods := list.(*corev1.PodList)
	pods.ResourceVersion, pods.Items = "7", append(pods.Items, corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(page)}})
	if page != p.pages {
		pods.Continue = fmt.Sprint(page + 1)
	}
	return nil
}

func TestAListIsReadOnePageAtATime(t *testing.T) {
	errEnough := errors.New("enough")
	const first, second = `ask a for 5 from ""`, `ask a for 5 from "2"`
	for name, c := range map[string]struct {
		server  pagedPods
		stopAt  string
		wantErr OmegaMatcher
		wantLog OmegaMatcher
	}{
		"to its end":         {pagedPods{pages: 2}, "", Succeed(), HaveExactElements(first, "visit 1", second, "visit 2")},
		"until visit fails":  {pagedPods{pages: 2}, "1", MatchError(errEnough), HaveExactElements(first, "visit 1")},
		"up to a page limit": {pagedPods{}, "", MatchError(snapshot.IsLimit, "a limit"), HaveLen(2 * 1000)},
		"and not again whole when it expires": {
			pagedPods{pages: 3, expiresAt: 2}, "", MatchError(apierrors.IsResourceExpired, "expired"), HaveExactElements(first, "visit 1", second),
		},
	} {
		t.Run(name, func(t *testing.T) {
			version, err := observe.EachItem(t.Context(), &c.server, &corev1.PodList{}, 5, func(pod *corev1.Pod) error {
				if c.server.log = append(c.server.log, "visit "+pod.Name); pod.Name == c.stopAt {
					return errEnough
				}
				return nil
			}, client.InNamespace("a"))
			g := NewWithT(t)
			g.Expect(err).To(c.wantErr)
			g.Expect(c.server.log).To(c.wantLog)
			g.Expect(version).To(Equal("7"))
		})
	}
}

package cli

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"os"
	"os/user"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

// pauser is the user who makes a pause or a mute, or takes one back.
//
// A Shoot's owner reads its annotations, so an operator's request there is masked: it has digests in place of the reason and
// the name, as in "operator's request 91be20aa [by operator 3fa9c2d1, since …]". By those, resume finds it again.
type pauser struct {
	// name is in the form in which a request stores it. It is empty if it could not be learned.
	name string
	// key keeps an owner from testing guesses against a digest, and from recognising one on another Shoot.
	key string
}

func newPauser(ctx context.Context, target *pausable) (pauser, error) {
	u := pauser{name: config.PauseUser(whoAmI(ctx, target.cluster))}
	if target.source != v1alpha1.PauseInShoot {
		return u, nil
	}
	// Gardener lets its administrators and viewers read this namespace, and no project's members.
	system := &corev1.Namespace{}
	if err := target.cluster.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, system); err != nil && !apierrors.IsForbidden(err) {
		return u, target.cluster.Advise(err)
	}
	u.key = string(system.UID + target.object.GetUID())
	return u, nil
}

// owns reports whether the request is the user's. One that names no user is nobody's.
func (u pauser) owns(pause v1alpha1.Pause) bool {
	return u.name != "" && (pause.By == u.name || pause.By == u.maskedName())
}

// hasReason reports whether the request has this reason, masked or not.
func (u pauser) hasReason(pause v1alpha1.Pause, reason string) bool {
	return pause.Reason == reason || pause.Reason == u.maskedReason(reason)
}

func (u pauser) maskedName() string {
	if u.name == "" {
		return ""
	}
	return "operator " + u.digest("user "+u.name)
}

func (u pauser) maskedReason(reason string) string {
	return "operator's request " + u.digest("reason "+reason)
}

func (u pauser) digest(text string) string {
	mac := hmac.New(sha256.New, []byte(u.key))
	mac.Write([]byte(text))
	return fmt.Sprintf("%.4x", mac.Sum(nil))
}

// whose says who has made the request.
func (u pauser) whose(pause v1alpha1.Pause) string {
	switch {
	case u.owns(pause):
		return "yours"
	case pause.By == "":
		return "no user recorded"
	}
	return "by " + pause.By
}

// whoAmI returns the name that the cluster knows the user by, or else that of the local account. The latter includes the host,
// because many people are "root" or "ubuntu".
func whoAmI(ctx context.Context, c *query.Cluster) string {
	review := &unstructured.Unstructured{}
	review.SetGroupVersionKind(authenticationv1.SchemeGroupVersion.WithKind("SelfSubjectReview"))
	if c.Create(ctx, review) == nil {
		if username, _, _ := unstructured.NestedString(review.Object, "status", "userInfo", "username"); username != "" {
			return username
		}
	}
	local, userErr := user.Current()
	host, hostErr := os.Hostname()
	if userErr != nil || hostErr != nil {
		return ""
	}
	return "local user " + local.Username + "@" + host
}

// isTenant reports whether the garden confirms that the user may not read the Shoots of every project, as an operator may.
func isTenant(ctx context.Context, garden *query.Cluster) bool {
	allowed, answered := garden.May(ctx, "get", "shoots")
	return answered && !allowed
}

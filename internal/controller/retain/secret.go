package retain

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	secretsmanager "github.com/gardener/gardener/pkg/utils/secrets/manager"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// SecretName is the name of the Secret in each control-plane namespace.
const SecretName = "shoot-care-retained"

const dataKey = "state.json"

func secretIn(namespace string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: SecretName}}
}

// load returns an empty state if there is no Secret. If the Secret cannot be decoded, or holds a repair that Keep cannot have
// written, load returns a pause request, since the Secret may have held one.
func load(ctx context.Context, seed client.Reader, namespace string) (state, error) {
	var kept state
	secret := secretIn(namespace)
	if err := seed.Get(ctx, client.ObjectKeyFromObject(secret), secret); apierrors.IsNotFound(err) {
		return kept, nil
	} else if err != nil {
		return kept, fmt.Errorf("reading Secret %s: %w", SecretName, err)
	}
	err := json.Unmarshal(secret.Data[dataKey], &kept)
	if slices.ContainsFunc(kept.Repairs, func(r v1alpha1.NodeRemediation) bool { return !r.Finished() || r.Status.CompletedAt == nil }) {
		err = errors.New("it holds a repair that has not ended")
	}
	if err != nil {
		logf.FromContext(ctx).Error(err, "Pausing remediation, because the Secret with the kept pause requests is damaged", "secret", SecretName)
		return state{Pauses: Pauses{Requests: []string{"Secret " + SecretName + " was damaged, and may have held a pause request"}}}, nil
	}
	return kept, nil
}

// save deletes the Secret if there is nothing to keep.
func save(ctx context.Context, seed client.Client, namespace string, kept state) error {
	secret := secretIn(namespace)
	if kept.empty() {
		return observe.Wrap(client.IgnoreNotFound(seed.Delete(ctx, secret)), "deleting Secret %s", SecretName)
	}
	_, err := controllerutil.CreateOrUpdate(ctx, seed, secret, func() error {
		data, err := json.Marshal(kept)
		secret.Data = map[string][]byte{dataKey: data}
		metav1.SetMetaDataLabel(&secret.ObjectMeta, secretsmanager.LabelKeyPersist, secretsmanager.LabelValueTrue)
		return err
	})
	if err != nil && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return fmt.Errorf("writing Secret %s: %w", SecretName, err)
	}
	return nil
}

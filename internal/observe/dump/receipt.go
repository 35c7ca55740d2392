package dump

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

var receiptKind = v1alpha1.SchemeGroupVersion.WithKind("DumpReceipt")

// Receipt holds what the objects of a dump cannot say, such as the time and the requests that failed. With it, a dump gives the verdict that the cluster gave.
type Receipt struct {
	metav1.TypeMeta `json:",inline"`

	// TakenAt is when the cluster was read.
	TakenAt metav1.MicroTime `json:"takenAt"`
	// Healthz is the answer of a shoot's API server.
	Healthz *Healthz `json:"healthz,omitempty"`
	// Metrics are those of a shoot's API server.
	Metrics *Metrics `json:"metrics,omitempty"`
	// Failures are the requests that failed, so that it is unknown whether their objects exist.
	Failures []Failure `json:"failures,omitempty"`
	// LogsError is why a log could not be read.
	LogsError string `json:"logsError,omitempty"`
	// KindsWithStatus are the kinds that have a status according to the API server, although none of a check's objects showed
	// one.
	KindsWithStatus []Request `json:"kindsWithStatus,omitempty"`
	// Checks are the keys of the custom checks that the dump was taken for.
	Checks []string `json:"checks,omitempty"`
	// FindingsOnly is true if no check's objects were saved, so that no other check can be judged.
	FindingsOnly bool `json:"findingsOnly,omitempty"`
	// Verdicts are the findings, by key, of the checks that cannot be judged again from the saved objects.
	Verdicts map[string][]v1alpha1.Finding `json:"verdicts,omitempty"`
}

// Healthz is the answer of /healthz, or why there is none.
type Healthz struct {
	StatusCode int    `json:"statusCode,omitempty"`
	Failure    string `json:"failure,omitempty"`
	Error      string `json:"error,omitempty"`
}

// Request identifies a get, or without a name a list.
type Request struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
	Selector   string `json:"selector,omitempty"`
}

// Failure is a request that failed.
type Failure struct {
	Request `json:",inline"`

	NotInstalled bool   `json:"notInstalled,omitempty"`
	Forbidden    bool   `json:"forbidden,omitempty"`
	Error        string `json:"error,omitempty"`
}

// Healthz returns the saved answer of /healthz. Without a receipt it returns 200, since the API server must have worked for its
// objects to be saved.
func (s *Store) Healthz(context.Context) snapshot.Part[snapshot.Healthz] {
	if s.Receipt == nil || s.Receipt.Healthz == nil {
		return snapshot.Part[snapshot.Healthz]{Value: snapshot.Healthz{StatusCode: http.StatusOK}}
	}
	saved := s.Receipt.Healthz
	answer := snapshot.Part[snapshot.Healthz]{Value: snapshot.Healthz{StatusCode: saved.StatusCode, Failure: saved.Failure}}
	answer.Value = answer.Value.FailsFor(snapshot.FailedChecksIn(saved.Failure))
	if saved.Error != "" {
		answer.Err = errors.New(saved.Error)
	}
	return answer
}

// HasStatus implements shootclient.Discoverer with what the cluster said when the dump was taken.
func (s *Store) HasStatus(_ context.Context, kind schema.GroupVersionKind) (bool, error) {
	return s.Receipt != nil && slices.Contains(s.Receipt.KindsWithStatus, getRequest(kind, client.ObjectKey{})), nil
}

func (s *Store) addReceipt(e *entry) error {
	receipt := &Receipt{}
	if err := utiljson.Unmarshal(e.json, receipt); err != nil {
		return fmt.Errorf("the %s is malformed: %w", e.kind.Kind, err)
	}
	if receipt.TakenAt.IsZero() {
		return fmt.Errorf("the %s has no takenAt", e.kind.Kind)
	}
	if s.Receipt != nil && (!s.Receipt.TakenAt.Equal(&receipt.TakenAt) || (s.Receipt.Healthz == nil) != (receipt.Healthz == nil)) {
		return errors.New("this is a second dump for one cluster; name one file, or give the directory to --dump")
	}
	s.Receipt = receipt
	return nil
}

// replay returns the error with which the request failed when the dump was taken, if any.
func (r *Receipt) replay(request Request) error {
	if r == nil {
		return nil
	}
	switch i := slices.IndexFunc(r.Failures, func(f Failure) bool { return f.Request == request }); {
	case i < 0:
		return nil
	case r.Failures[i].NotInstalled:
		return &meta.NoKindMatchError{GroupKind: schema.FromAPIVersionAndKind(request.APIVersion, request.Kind).GroupKind()}
	case r.Failures[i].Forbidden:
		return &apierrors.StatusError{ErrStatus: metav1.Status{Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: r.Failures[i].Error}}
	default:
		return errors.New(r.Failures[i].Error)
	}
}

func getRequest(kind schema.GroupVersionKind, key client.ObjectKey) Request {
	return Request{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Namespace: key.Namespace, Name: key.Name}
}

func listRequest(kind schema.GroupVersionKind, query *client.ListOptions) Request {
	request := getRequest(kind, client.ObjectKey{Namespace: query.Namespace})
	if query.LabelSelector != nil {
		request.Selector = query.LabelSelector.String()
	}
	return request
}

// NewHealthz returns the answer as it is saved.
func NewHealthz(answer snapshot.Part[snapshot.Healthz]) *Healthz {
	saved := &Healthz{StatusCode: answer.Value.StatusCode, Failure: answer.Value.Failure}
	if answer.Err != nil {
		saved.Error = answer.Err.Error()
	}
	return saved
}

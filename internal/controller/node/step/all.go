package step

import (
	"cmp"
	"context"
	"errors"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// CleanUpAll takes back everything that any step has put in the shoot, as far as it could be read.
func (c Clusters) CleanUpAll(ctx context.Context, in snapshot.Inside) error {
	var actions []remediation.Action
	for _, node := range in.Nodes.Value {
		if _, marked := node.Annotations[v1alpha1.AnnotationRemediation]; marked {
			actions = append(actions, remediation.Action{Verb: remediation.WithdrawRestart, Node: node.Name})
		}
	}
	for _, request := range in.Medik8s.Value.Requests {
		if request.Repair != "" {
			actions = append(actions, remediation.Action{Verb: remediation.DeleteRequest, Request: request})
		}
	}
	for node, lease := range in.Leases.Value.Maintenance {
		if lease.Holder == snapshot.LeaseHolder {
			actions = append(actions, remediation.Action{Verb: remediation.ReleaseLease, Node: node})
		}
	}
	errs := []error{cmp.Or(in.Nodes.Err, in.Medik8s.Err, in.Leases.Err)}
	for _, action := range actions {
		errs = append(errs, c.CleanUp(ctx, action))
	}
	return errors.Join(errs...)
}

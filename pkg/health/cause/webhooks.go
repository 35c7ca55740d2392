package cause

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	kindWebhook = "Webhook"
	// maxNameBytes is the length of the longest name that Kubernetes allows.
	maxNameBytes = 253
)

// These are the API server's words. A webhook that answers and denies is worded differently.
var (
	failedCall       = regexp.MustCompile(`failed calling (?:admission )?webhook \\?"([^"\\]+)\\?"`)
	failedConversion = regexp.MustCompile(`conversion webhook for ([a-z0-9.-]+)/\w+, Kind=(\w+) failed`)
	// requestTimedOut is all that a client learns if its request ends before the webhook's own timeout does.
	requestTimedOut = regexp.MustCompile(`Timeout: request did not complete|unable to return a response in the time allotted|` +
		`context deadline exceeded|Client\.Timeout exceeded`)
)

// ofGardener reports whether the webhook is gardener-resource-manager's or an extension's, and so not the owner's.
func ofGardener(webhook string) bool { return strings.HasSuffix(webhook, ".gardener.cloud") }

// IsOwnersWebhook reports whether the cause is a failing webhook that the shoot's owner must mend. The cause may be named after
// the webhook's configuration, and Gardener's and its extensions' begin with "gardener-".
func IsOwnersWebhook(c v1alpha1.Cause) bool {
	return c.Reason == reason.WebhookFailing && !ofGardener(c.Name) && !strings.HasPrefix(c.Name, "gardener-")
}

// webhookCause returns the cause for a failing webhook of the owner's, whose name may be empty if it is not known. detail goes
// into the message only, so it may be from a log.
func (e *explainer) webhookCause(webhook, detail string) v1alpha1.Cause {
	c := v1alpha1.Cause{
		Reason: reason.WebhookFailing, Kind: kindWebhook, Name: text.Line(webhook, maxNameBytes), NextInShoot: true,
		Summary: "An admission webhook in the shoot fails or is too slow, and blocks requests.",
		Next:    kubectl("", "get", "validatingwebhookconfigurations,mutatingwebhookconfigurations"),
	}
	subject := "An admission webhook"
	if webhook != "" {
		subject = fmt.Sprintf("Webhook %q", c.Name)
	}
	if known, found := e.configurationOf(webhook); found {
		subject = fmt.Sprintf("Webhook %q of %s %q", known.name, known.kind, known.configuration)
		c.Kind, c.Name, c.Evidence = known.kind, known.configuration, lo.Compact([]string{text.Line(known.constraint, maxMessageBytes)})
		c.Summary = text.Line(subject+" fails or is too slow, and blocks requests.", maxMessageBytes)
		c.Next = cmp.Or(kubectl("", "describe", strings.ToLower(known.kind), known.configuration), c.Next)
	}
	c.Message = text.Line(sentence(strings.TrimSuffix(subject+" fails or is too slow: "+withoutIdentifiers(detail), ": ")), maxMessageBytes)
	return c
}

// configurationOf finds the configuration of a webhook in Gardener's warning, or among those that were last read from the shoot.
// That read is rare, so a cause keeps the name with which it began.
func (e *explainer) configurationOf(webhook string) (problematicWebhook, bool) {
	if known, found := e.problematicWebhook(); found && (webhook == "" || webhook == known.name) {
		return known, true
	}
	for _, before := range e.Previous().Causes {
		if before.Reason == reason.WebhookFailing && strings.HasPrefix(before.Message, fmt.Sprintf("Webhook %q", webhook)) {
			return problematicWebhook{kind: before.Kind, configuration: before.Name, name: webhook}, before.Kind != kindWebhook
		}
	}
	named := lo.Filter(e.Inside.Webhooks.Value.Now, func(hook snapshot.Webhook, _ int) bool { return hook.Name == webhook })
	// A validating and a mutating configuration often have the same name, and the same webhooks.
	if len(lo.UniqBy(named, func(hook snapshot.Webhook) string { return hook.Configuration })) != 1 {
		return problematicWebhook{}, false
	}
	return problematicWebhook{kind: named[0].Kind, configuration: named[0].Configuration, name: webhook}, true
}

// behindRefusal returns the webhook's fault, or what that follows from, for an error of the shoot's API server.
func (e *explainer) behindRefusal(answer string) (v1alpha1.Cause, bool) {
	var hook string
	if call := failedCall.FindStringSubmatch(answer); call != nil {
		hook = call[1]
	}
	conversion := failedConversion.FindStringSubmatch(answer)
	_, suspected := e.problematicWebhook()
	switch {
	case strings.HasSuffix(hook, ".resources.gardener.cloud"):
		return e.rootOfFirst(deployment(v1beta1constants.DeploymentNameGardenerResourceManager))
	case ofGardener(hook):
		return v1alpha1.Cause{}, false
	case hook == "" && conversion == nil && (!suspected || !requestTimedOut.MatchString(answer) || says(answer, "etcdserver:", "denied the request")):
		return v1alpha1.Cause{}, false
	}
	// The API server reaches a webhook in the shoot through the tunnel. And without etcd, any request times out.
	if root, found := e.rootOfFirst(anyOf(etcdMainDown, apiServerDown, deploymentDown(v1beta1constants.DeploymentNameVPNSeedServer))); found {
		return root, true
	}
	if hook == "" && conversion != nil {
		return e.conversionCause(conversion[1], conversion[2], answer), true
	}
	return e.webhookCause(hook, answer), true
}

// behindRefusedPods is behindRefusal for a workload in the shoot whose Pods cannot be created.
func (e *explainer) behindRefusedPods(f *fault) (v1alpha1.Cause, bool) {
	if f.reason != reason.PodsRejected {
		return v1alpha1.Cause{}, false
	}
	return e.behindRefusal("Pods in kube-system cannot be created: " + withoutPodNames(f.detail, f.owner))
}

func (e *explainer) conversionCause(group, kind, answer string) v1alpha1.Cause {
	subject := fmt.Sprintf("The conversion webhook for %s in %s fails", kind, group)
	c := v1alpha1.Cause{
		Reason: reason.WebhookFailing, Kind: kindWebhook, Name: text.Line(strings.ToLower(kind)+"."+group, maxNameBytes),
		Message: text.Line(sentence(subject+": "+withoutIdentifiers(answer)), maxMessageBytes), Summary: text.Line(sentence(subject), maxMessageBytes),
		Next: kubectl("", "get", "customresourcedefinitions"), NextInShoot: true,
	}
	if definition, found := e.problematicDefinition(group, kind); found {
		c.Kind, c.Name, c.Next = "CustomResourceDefinition", definition, kubectl("", "describe", "customresourcedefinition", definition)
	}
	return c
}

// webhookIn returns the webhook on which an operation fails. gardenlet and the extensions also write to the seed, so only the
// Shoot's constraint can tell that a webhook is the owner's.
func (e *explainer) webhookIn(l lastError) (string, bool) {
	known, found := e.problematicWebhook()
	call := failedCall.FindStringSubmatch(l.problem)
	return known.name, found && (call != nil && call[1] == known.name || says(l.problem, "failed to join") && known.blocksNodes)
}

// behindNodesNotJoining returns the webhook that Gardener has warned of, for Machines whose Nodes do not register. A node without
// a certificate does not get as far as a webhook.
func (e *explainer) behindNodesNotJoining(root v1alpha1.Cause) (v1alpha1.Cause, bool) {
	known, found := e.problematicWebhook()
	if !found || !known.blocksNodes || e.certificateProblem() != "" {
		return v1alpha1.Cause{}, false
	}
	return e.suspect(known, "keep nodes from joining", root), true
}

// behindLeases returns the webhook that Gardener has warned of, for Leases that are not renewed although the API server answers.
// A slow webhook makes a renewal miss its deadline even if its failure is ignored, and no log names it then.
func (e *explainer) behindLeases(finding v1alpha1.Finding, root v1alpha1.Cause) (v1alpha1.Cause, bool) {
	known, found := e.problematicWebhook()
	if !found || healthzFails(e, finding) || e.witnessesUnheard(finding) {
		return v1alpha1.Cause{}, false
	}
	return e.suspect(known, "block writes", root), true
}

// lostLeadership reports whether the cause is that a controller whose Lease is in the shoot reaches the API server, but does not
// get to renew that Lease.
func lostLeadership(root v1alpha1.Cause) bool {
	told := root.Message + " " + strings.Join(root.Evidence, " ")
	return root.Kind == kindDeployment && slices.Contains(shootOnlyClients, root.Name) && root.Name != kubeAPIServer.Name &&
		(root.Reason == reason.CrashLoop || root.Reason == reason.DependencyUnreachable) &&
		says(told, "leader", "renew lease", "update lock") && !says(told, "dial tcp", "etcd")
}

// suspect returns the webhook as the cause of what root says. Its message claims no more than Gardener's warning does.
func (e *explainer) suspect(known problematicWebhook, can string, root v1alpha1.Cause) v1alpha1.Cause {
	c := e.webhookCause(known.name, "")
	warning := fmt.Sprintf("Gardener warns that webhook %q of %s %q can %s. ", known.name, known.kind, known.configuration, can)
	c.Message, c.Summary = text.Line(warning+root.Message, maxMessageBytes), text.Line(warning+root.Summary, maxMessageBytes)
	c.Evidence = append(c.Evidence, root.Evidence...)
	return c
}

// rootOfFirst returns the root cause of the first finding that matches.
func (e *explainer) rootOfFirst(matches match) (v1alpha1.Cause, bool) {
	finding, found := e.first(matches)
	if !found {
		return v1alpha1.Cause{}, false
	}
	return e.rootOf(finding), true
}

package query

import (
	"cmp"
	"context"
	"fmt"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// lastIncidents is how many incidents and outages a Description has. History has them all.
const lastIncidents = 3

// Description is what is known about one shoot at one time, alike for operators and owners.
type Description struct {
	Name   string         `json:"shoot"`
	Health summary.Health `json:"health"`
	// Seed is the Seed's name in a garden, and otherwise the name of the context.
	Seed string `json:"seed,omitempty"`
	// PauseRequests are the requests on the ShootHealth or the Shoot, as they are stored.
	PauseRequests []string                   `json:"pauseRequests,omitempty"`
	Status        v1alpha1.ShootHealthStatus `json:"status"`
	Repairs       []v1alpha1.NodeRemediation `json:"repairs,omitempty"`
	// Incidents are the last few, the newest first.
	Incidents []v1alpha1.Incident `json:"incidents,omitempty"`
	// Outages are the last few, the newest first. Each is listed once, however many conditions it took.
	Outages []history.Entry `json:"outages,omitempty"`
	// Availability is from the owner's report. An operator asks for it by itself.
	Availability *report.Availability `json:"availability,omitempty"`
	// Advice has one entry for each of the status's causes, in a garden only.
	Advice []CauseAdvice `json:"advice,omitempty"`
	// Unchecked says why it is not known whether this is current.
	Unchecked string          `json:"unchecked,omitempty"`
	Summary   summary.Summary `json:"-"`
	// Pauses are the active pause requests that the reader can see, from every source.
	Pauses []v1alpha1.Pause `json:"-"`
	Now    time.Time        `json:"-"`
	// InGarden is true if this is the owner's view, which is read from the Shoot.
	InGarden bool `json:"-"`
}

// CauseAdvice is the owner's advice on the cause with that reason.
type CauseAdvice struct {
	Reason string `json:"reason"`
	summary.Advice
}

// Description returns what the ShootHealth alone says of the shoot.
func (s *Shoot) Description(now time.Time) *Description {
	return &Description{
		Name: summary.ShortName(s.Namespace), Health: s.Health, Seed: s.Seed, Unchecked: s.Unchecked, Now: now,
		Status: s.Status, Summary: s.Summary.Summary,
		PauseRequests: config.PauseRequests(&s.ShootHealth), Pauses: PausesOf(&s.ShootHealth, now),
	}
}

// Describe describes one shoot: for an operator from a seed, and for its owner from a garden.
func (s Source) Describe(ctx context.Context, name string) (d *Description, notes Notes, err error) {
	from, err := s.openHealths(ctx, &notes)
	switch {
	case err != nil:
	case from.isGarden():
		d, err = s.describeForOwner(ctx, from.live, name, &notes)
	default:
		d, err = s.describeForOperator(ctx, from, name, &notes)
	}
	return d, notes, err
}

func (s Source) describeForOperator(ctx context.Context, seed origin, name string, notes *Notes) (*Description, error) {
	health, err := s.FindHealth(ctx, seed.Reader, name)
	if err != nil {
		return nil, err
	}
	beat := readHeartbeat(ctx, seed)
	beat.note(seed, notes)
	d := beat.qualify(*health, seed.contextName).Description(seed.now)
	repairs := &v1alpha1.NodeRemediationList{}
	if err := seed.List(ctx, repairs, client.InNamespace(health.Namespace)); err != nil {
		notes.Addf("Repairs are not shown: %v", seed.live.Advise(err))
	}
	for i := range repairs.Items {
		repairs.Items[i].ManagedFields = nil
	}
	past := &v1alpha1.ShootHistory{}
	if err := seed.Get(ctx, client.ObjectKeyFromObject(health), past); err != nil && !observe.Absent(err) {
		notes.Addf("Outages are not shown: %v", seed.live.Advise(err))
	}
	d.Repairs = repairs.Items
	d.addPast(past)
	return d, nil
}

func (d *Description) addPast(stored *v1alpha1.ShootHistory) {
	d.addIncidents(stored.Namespace, stored.Status.Incidents)
}

// addIncidents keeps the last few of the shoot's incidents and outages.
func (d *Description) addIncidents(namespace string, all []v1alpha1.Incident) {
	d.Incidents, d.Outages = history.Latest(all, lastIncidents), history.LatestOutages(namespace, all, lastIncidents)
}

// describeForOwner leaves out what cannot be read: the shoot's API server may be down just when its owner wants to know why.
func (s Source) describeForOwner(ctx context.Context, garden *Cluster, name string, notes *Notes) (*Description, error) {
	shoot, err := s.FindShoot(ctx, garden, name)
	if err != nil {
		return nil, err
	}
	d := &Description{
		Name: DisplayName(shoot), Seed: *cmp.Or(shoot.Status.SeedName, shoot.Spec.SeedName, new("")), Now: time.Now(), InGarden: true,
		Status:        summary.FromShoot(shoot.Status.Conditions, shoot.Status.LastOperation),
		PauseRequests: config.PauseRequests(shoot), Pauses: PausesOf(shoot, time.Now()),
	}
	d.Status.Risks = summary.RisksOfShoot(shoot, nil, d.Now)
	d.Status.IgnoresAlerts = v1beta1helper.ShootIgnoresAlerts(shoot)
	newGardenMutes(garden, notes).addTo(ctx, &d.Status, d.Seed, shoot.UID, d.Now)
	if s.Shoot.Given() {
		inside, err := s.Connect(s.Shoot)
		if err != nil {
			return nil, err
		}
		d.addReport(ctx, shoot, inside, notes)
	} else {
		if shoot.Generation != shoot.Status.ObservedGeneration {
			notes.Addf("An edit of the Shoot waits for its next reconciliation. " +
				"If it is to the CareConfig, only what makes repairs more cautious applies until then.")
		}
		notes.Addf("Without --shoot-kubeconfig, nodes and repairs are not shown.")
	}
	d.Summary = summary.Of(d.Status)
	d.Health = d.Summary.Health
	d.addAdvice()
	return d, nil
}

func (d *Description) addAdvice() {
	for _, cause := range d.Status.Causes {
		d.Advice = append(d.Advice, CauseAdvice{cause.Reason, d.Summary.AdviseOnCause(cause)})
	}
}

func (d *Description) addReport(ctx context.Context, shoot *gardencorev1beta1.Shoot, inside *Cluster, notes *Notes) {
	report, err := ReadReport(ctx, inside)
	if err != nil {
		notes.Addf("Nodes and repairs are not shown: %v", err)
		return
	}
	d.Status.Remediation, d.Status.Findings, d.Repairs = report.Remediation, report.Findings, report.Repairs
	d.Status.ConfigPending, d.Availability = report.Notice != "", report.Availability
	d.addIncidents(shoot.Status.TechnicalID, report.Incidents)
	d.Status.Risks = summary.RisksOfShoot(shoot, report.Risks, d.Now)
	d.Status.OmittedRisks, d.Status.UncheckedRisks = report.OmittedRisks, report.UncheckedRisks
	d.Unchecked = "it writes the report on nodes and repairs, and only the seed has its heartbeat"
}

// ReadReport returns the report that the extension keeps in a shoot for its owner.
func ReadReport(ctx context.Context, shoot *Cluster) (*report.Report, error) {
	configMap := &corev1.ConfigMap{}
	key := client.ObjectKey{Namespace: report.Namespace, Name: report.Name}
	if err := shoot.Get(ctx, key, configMap); apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("the shoot has no ConfigMap %s; the extension is not enabled, or its operator does not publish yet", key)
	} else if err != nil {
		return nil, fmt.Errorf("reading the shoot: %w", shoot.Advise(err))
	}
	return report.Read(configMap)
}

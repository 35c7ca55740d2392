package admission

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

const (
	resources = `"resources": {"apiVersion": "v1", "kind": "Pod"}`
	valid     = `{"checks": [{"name": "pods", ` + resources + `}]}`
	broken    = `{"checks": [{"name": "pods", ` + resources + `, "failed": "1 +"}]}`
	reordered = `{"checks": [{"failed": "1 +", "name": "pods", ` + resources + `}]}`
	forGPU    = `{"remediation": {"policies": [{"name": "gpu", "nodeSelector": {"matchLabels": {"worker.gardener.cloud/pool": "gpu"}}}]}}`

	atExpression = "spec.extensions[1].providerConfig.checks[0].failed"
	atSelector   = "spec.extensions[1].providerConfig.remediation.policies[0].nodeSelector"
)

// shoot is what the webhook looks at. Its zero value stands for no Shoot.
type shoot struct {
	config, pool      string
	disabled, deleted bool
}

func (s shoot) json() []byte {
	if s == (shoot{}) {
		return nil
	}
	deletion := "null"
	if s.deleted {
		deletion = `"2026-03-02T12:00:00Z"`
	}
	return fmt.Appendf(nil, `{"metadata": {"name": "web", "deletionTimestamp": %s}, "spec": {"provider": {"workers": [{"name": %q}]},
		"extensions": [{"type": "other", "providerConfig": {"typo": 1}}, {"type": "shoot-care", "disabled": %t, "providerConfig": %s}]}}`,
		deletion, s.pool, s.disabled, s.config)
}

func request(namespace string, old, updated shoot) (r admission.Request) {
	r.Namespace, r.OldObject.Raw, r.Object.Raw = namespace, old.json(), updated.json()
	return r
}

func TestWhatIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		old, updated     shoot
		refusal, warning string
	}{
		"a valid new Shoot":                       {updated: shoot{config: valid}},
		"no providerConfig":                       {updated: shoot{config: "null"}},
		"an invalid new Shoot":                    {updated: shoot{config: broken}, refusal: atExpression},
		"an edit that breaks the CareConfig":      {old: shoot{config: valid}, updated: shoot{config: broken}, refusal: atExpression},
		"a CareConfig that is no map":             {updated: shoot{config: "[]"}, refusal: "spec.extensions[1].providerConfig"},
		"an edit that mends it":                   {old: shoot{config: broken}, updated: shoot{config: valid}},
		"another edit of an invalid Shoot":        {old: shoot{config: broken}, updated: shoot{config: reordered}},
		"an edit during deletion":                 {old: shoot{config: valid}, updated: shoot{config: broken, deleted: true}},
		"switching an invalid CareConfig off":     {old: shoot{config: broken}, updated: shoot{config: broken, disabled: true}},
		"switching an invalid CareConfig on":      {old: shoot{config: broken, disabled: true}, updated: shoot{config: broken}, refusal: atExpression},
		"renaming a pool that a policy names":     {old: shoot{config: forGPU, pool: "gpu"}, updated: shoot{config: forGPU, pool: "a100"}, refusal: atSelector},
		"renaming a pool of an invalid Shoot":     {old: shoot{config: broken, pool: "a"}, updated: shoot{config: broken, pool: "b"}, warning: atExpression},
		"renaming a pool beside a missing one":    {old: shoot{config: forGPU, pool: "a"}, updated: shoot{config: forGPU, pool: "b"}, warning: atSelector},
		"adding the pool that a policy has named": {old: shoot{config: forGPU, pool: "a"}, updated: shoot{config: forGPU, pool: "gpu"}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			response := (&validator{validate: config.ValidateShoot}).Handle(t.Context(), request("garden-demo", c.old, c.updated))
			g.Expect(response.Allowed).To(Equal(c.refusal == ""), response.Result.Message)
			if c.refusal != "" {
				g.Expect(response.Result.Details.Causes).To(ConsistOf(HaveField("Field", HavePrefix(c.refusal))))
			}
			if c.warning == "" {
				g.Expect(response.Warnings).To(BeEmpty())
			} else {
				g.Expect(response.Warnings).To(ConsistOf(HavePrefix(c.warning)))
			}
		})
	}
}

func TestAShootThatCannotBeDecodedIsAllowed(t *testing.T) {
	var r admission.Request
	r.Object.Raw = []byte(`{"spec": {"region": {"new": "shape"}}}`)
	NewWithT(t).Expect((&validator{}).Handle(t.Context(), r).Allowed).To(BeTrue())
}

func TestCostlyExpressionsDelayNoOtherProject(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const flood = 50
		g, began, compiling, responses := NewWithT(t), time.Now(), make(chan struct{}, flood), make(chan admission.Response, flood)
		v := &validator{validate: func(ctx context.Context, s *gardencorev1beta1.Shoot) ([]string, field.ErrorList) {
			if s.Spec.Provider.Workers[0].Name == "costly" {
				compiling <- struct{}{}
				<-ctx.Done()
			}
			return config.ValidateShoot(ctx, s)
		}}
		costly := shoot{config: valid, pool: "costly"}
		for range flood {
			go func() { responses <- v.Handle(t.Context(), request("garden-noisy", shoot{}, costly)) }()
		}
		synctest.Wait()
		g.Expect(compiling).To(HaveLen(slotsPerProject))

		g.Expect(v.Handle(t.Context(), request("garden-demo", shoot{}, shoot{config: broken})).Allowed).To(BeFalse())
		g.Expect(v.Handle(t.Context(), request("garden-noisy", costly, costly))).To(And(HaveField("Allowed", true), HaveField("Warnings", BeEmpty())))
		g.Expect(time.Since(began)).To(BeZero())

		for range flood {
			g.Expect(<-responses).To(And(HaveField("Allowed", true), HaveField("Warnings", ConsistOf(notValidated))))
		}
		g.Expect(time.Since(began)).To(Equal(validationTime))
		g.Expect(v.Handle(t.Context(), request("garden-noisy", shoot{}, shoot{config: broken})).Allowed).To(BeFalse(), "the slots are free again")
	})
}

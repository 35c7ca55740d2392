package query

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	apiequality "k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/randfill"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

func decodedFast[T any](g *WithT, encoded []byte) (decoded T) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	g.Expect(packer.Write(encoded)).Error().NotTo(HaveOccurred())
	g.Expect(packer.Close()).To(Succeed())
	g.Expect(decodePage(packed.Bytes(), &bytes.Buffer{}, &decoded)).To(Succeed())
	return decoded
}

func TestTheFastDecoderLosesNothingThatAQuestionNeeds(t *testing.T) {
	for seed := range int64(200) {
		g, random := NewWithT(t), randfill.NewWithSeed(seed).NilChance(0.1).NumElements(0, 3)
		same := func(got, want any) {
			g.Expect(apiequality.Semantic.DeepEqual(got, want)).To(BeTrue(), "seed %d:\n%+v\n%+v", seed, got, want)
		}
		var health v1alpha1.ShootHealth
		random.Fill(&health.Status)
		encoded := lo.Must(json.Marshal(health))
		var want v1alpha1.ShootHealth
		g.Expect(json.Unmarshal(encoded, &want)).To(Succeed())
		same(decodedFast[v1alpha1.ShootHealth](g, encoded), want)

		stored := v1alpha1.ShootHistory{ObjectMeta: metav1.ObjectMeta{Namespace: "n", UID: "u", CreationTimestamp: metav1.Unix(seed+1, 0)}}
		random.Fill(&stored.Status)
		encoded = lo.Must(json.Marshal(stored))
		status := stored.Status
		same(lo.Must(keep(encoded, "")).whole(), &stored)

		sums := decodedFast[listedSums](g, encoded)
		same(sums.Meta.history(status).ShootHistory, &stored)
		same([]any{sums.Status.Shoot, sums.Status.Conditions, sums.Status.Planned}, []any{status.Shoot, status.Conditions, status.Planned})

		events := decodedFast[listedEvents](g, encoded)
		status.Baseline, status.Conditions = nil, lo.Map(status.Conditions, func(c v1alpha1.ConditionHistory, _ int) v1alpha1.ConditionHistory {
			return v1alpha1.ConditionHistory{Type: c.Type, Since: c.Since}
		})
		same(lo.Must(events.since(time.Time{})), status)
	}
}

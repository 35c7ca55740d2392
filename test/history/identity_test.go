package history_test

import (
	"testing"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

func TestALabelInTheGardenReachesBothRecordsWithoutAPeriod(t *testing.T) {
	g := begin(t, "syncPeriod: 5m")
	shoot := must(land.AddShoot(g.ctx, landscape.ShootOptions{Name: "labelled", Workerless: true}))(g)
	t.Cleanup(shoot.Stop)
	inGarden := must(shoot.Get(g.ctx))(g)
	g.Eventually(g.history(shoot)).Should(HaveField("Status.Shoot", And(Not(BeNil()), HaveField("UID", inGarden.UID))))

	patch := `{"metadata":{"labels":{"tier":"gold","` + v1beta1constants.ShootStatus + `":"healthy"}}}`
	g.Expect(land.Garden.Client.Patch(g.ctx, inGarden, client.RawPatch(types.MergePatchType, []byte(patch)))).To(Succeed())
	labelled := HaveField("Status.Shoot.Labels", And(HaveKeyWithValue("tier", "gold"), Not(HaveKey(v1beta1constants.ShootStatus))))
	g.Eventually(g.history(shoot)).Should(labelled)
	g.Expect(shoot.Health(g.ctx)).To(labelled)
}

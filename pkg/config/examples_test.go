package config_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

func TestEveryExampleIsValid(t *testing.T) {
	g, examples, kinds := NewWithT(t), os.DirFS("../../example"), map[string]bool{}
	validate := func(name string, document json.RawMessage) {
		var declared struct{ Kind string }
		g.Expect(json.Unmarshal(document, &declared)).To(Succeed(), name)
		switch kinds[declared.Kind] = true; declared.Kind {
		case config.KindOwner:
			g.Expect(config.DecodeOwner(document)).NotTo(BeNil(), name)
		case config.KindOperator:
			g.Expect(config.DecodeOperator(document)).NotTo(BeNil(), name)
		case "Shoot":
			var shoot gardencorev1beta1.Shoot
			g.Expect(json.Unmarshal(document, &shoot)).To(Succeed(), name)
			for _, extension := range shoot.Spec.Extensions {
				if extension.Type == v1alpha1.ExtensionType && extension.ProviderConfig != nil {
					g.Expect(config.DecodeOwner(extension.ProviderConfig.Raw)).NotTo(BeNil(), name)
				}
			}
		}
	}
	g.Expect(fs.WalkDir(examples, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".yaml" {
			return err
		}
		data, err := fs.ReadFile(examples, name)
		for decoder := utilyaml.NewYAMLToJSONDecoder(bytes.NewReader(data)); err == nil; {
			var document json.RawMessage
			if err = decoder.Decode(&document); len(document) > 0 {
				validate(name, document)
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})).To(Succeed())
	g.Expect(kinds).To(And(HaveKey(config.KindOwner), HaveKey(config.KindOperator), HaveKey("Shoot")))
}

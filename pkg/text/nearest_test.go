package text_test

import (
	"testing"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

func TestNearest(t *testing.T) {
	for word, want := range map[string]string{"gpus": "gpu", "GPU": "gpu", "genreal": "general", "db": "", "database": "", "": ""} {
		if got := text.Nearest(word, []string{"general", "gpu"}); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}

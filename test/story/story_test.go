package story_test

import (
	"testing"

	. "github.com/onsi/gomega"

	carev1alpha1 "github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/story"
)

// An operator serves its whole seed with one target, so each story has a landscape of its own.
func TestTheStory(t *testing.T) {
	for _, target := range []carev1alpha1.Target{carev1alpha1.TargetShoot, carev1alpha1.TargetExtension} {
		t.Run(string(target), func(t *testing.T) {
			t.Parallel()
			NewWithT(t).Expect(story.Run(t.Context(), target, t.Output())).To(Succeed())
		})
	}
}

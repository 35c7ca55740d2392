package text

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestTextIsOneBoundedHarmlessLine(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Line(" a\r\n\x1b[2Jb\u202ec ", 20)).To(Equal("a [2Jb c"))
	g.Expect(Line("abcdefgh", 7)).To(Equal("abcd…"))
	g.Expect(Clip("üüü", 6)).To(Equal("üüü"))
	g.Expect(Clip("üüüü", 6)).To(Equal("ü…"))
}

func TestEnumerateNamesThree(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Enumerate([]string{"a", "b", "c"}, ", ")).To(Equal("a, b, c"))
	g.Expect(Enumerate([]string{"a", "b", "c", "d", "e"}, ", ")).To(Equal("a, b, c (and 2 more)"))
}

package text

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

func TestACommandQuotesOnlyWhatAShellWouldInterpret(t *testing.T) {
	NewWithT(t).Expect(Command("kubectl", "", "-l", "a.b/c=d,e=f", "--tail=50", "=ls", "it's", "a\nb")).To(Equal(`kubectl -l a.b/c=d,e=f --tail=50 '=ls' 'it'\''s' 'a b'`))
}

// The shell is interactive, as for someone who pastes: only then does it expand "!". Like an interactive zsh, it has no comments.
func TestAPastedCommandGetsItsWordsAsText(t *testing.T) {
	words := []string{"=ls", "a=~", "tier in (a,b),!canary", "a'; echo b", "a''b", "$(echo a)", "`echo a`", "$HOME", "!!", "{a,b}", "a[0]", "ü"}
	for c := '!'; c <= '~'; c++ {
		words = append(words, string(c), string(c)+"a", "a"+string(c)+"b")
	}
	command := exec.CommandContext(t.Context(), "bash", "--norc", "--noediting", "+O", "interactive_comments", "-i")
	command.Dir = t.TempDir()
	command.Env = []string{"HOME=" + command.Dir, "PATH=/usr/bin:/bin", "TERM=dumb"}
	// Without a session of its own, an interactive shell would take over the terminal of whoever runs the test.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Stdin = strings.NewReader(Command(append([]string{"printf", `%s\n`}, words...)...) + "\n")
	NewWithT(t).Expect(command.Output()).To(BeEquivalentTo(strings.Join(words, "\n") + "\n"))
}

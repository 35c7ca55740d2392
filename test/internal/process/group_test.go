package process_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/process"
)

const parentEnv = "PROCESS_TEST_PARENT"

func TestMain(m *testing.M) {
	if os.Getenv(parentEnv) != "" {
		beParent()
	}
	os.Exit(m.Run())
}

// beParent starts a child that ignores polite signals and has a child itself, says where they are, and panics when its
// input ends.
func beParent() {
	group, err := process.NewGroup("")
	if err != nil {
		panic(err)
	}
	child, err := group.Start("child", exec.Command("sh", "-c", `trap '' HUP INT TERM; sleep 600 & echo $!; wait`))
	if err != nil {
		panic(err)
	}
	for child.Log() == "" {
		time.Sleep(10 * time.Millisecond)
	}
	fmt.Println(child.PID(), strings.TrimSpace(child.Log()), group.Dir)
	_, _ = io.Copy(io.Discard, os.Stdin)
	panic(group)
}

// running counts a zombie as ended: in a container, nothing may reap orphans.
func running(pid int) bool {
	state, err := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
	return err == nil && !strings.HasPrefix(strings.TrimSpace(string(state)), "Z")
}

func TestNothingOutlivesTheParent(t *testing.T) {
	for name, end := range map[string]func(pid int, stdin io.Closer) error{
		"panic":                               func(_ int, stdin io.Closer) error { return stdin.Close() },
		"SIGKILL":                             func(pid int, _ io.Closer) error { return syscall.Kill(pid, syscall.SIGKILL) },
		"Ctrl-C":                              func(pid int, _ io.Closer) error { return syscall.Kill(-pid, syscall.SIGINT) },
		"SIGKILL of the parent's whole group": func(pid int, _ io.Closer) error { return syscall.Kill(-pid, syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			parent := exec.CommandContext(t.Context(), os.Args[0])
			parent.Env = append(os.Environ(), parentEnv+"=1")
			parent.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			stdin, err := parent.StdinPipe()
			g.Expect(err).NotTo(HaveOccurred())
			stdout, err := parent.StdoutPipe()
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(parent.Start()).To(Succeed())

			var child, grandchild int
			var dir string
			g.Expect(fmt.Fscan(bufio.NewReader(stdout), &child, &grandchild, &dir)).To(Equal(3))
			g.Expect(running(child) && running(grandchild)).To(BeTrue())
			g.Expect(dir).To(BeADirectory())

			g.Expect(end(parent.Process.Pid, stdin)).To(Succeed())

			g.Eventually(func() bool { return running(child) || running(grandchild) }, time.Minute, "50ms").Should(BeFalse())
			g.Eventually(dir, time.Minute).ShouldNot(BeAnExistingFile())
			g.Expect(parent.Wait()).NotTo(Succeed())
		})
	}
}

func TestCloseEndsEverythingAndKeepsOnlyLogsThatWereAskedFor(t *testing.T) {
	g := NewWithT(t)
	group, err := process.NewGroup(t.TempDir())
	g.Expect(err).NotTo(HaveOccurred())
	child, err := group.Start("child", exec.Command("sh", "-c", "echo hello; sleep 600"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Eventually(child.Log, time.Minute).Should(Equal("hello\n"))

	g.Expect(group.Close()).To(Succeed())

	g.Expect(child.Exited()).To(BeClosed())
	g.Expect(group.Dir).NotTo(BeAnExistingFile())
	g.Expect(child.Log()).To(Equal("hello\n"))
	g.Expect(group.Start("late", exec.Command("true"))).Error().To(MatchError(ContainSubstring("closed")))
}

func TestAChildThatEndsEarlyIsReportedWithItsLog(t *testing.T) {
	g := NewWithT(t)
	group, err := process.NewGroup("")
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(group.Close()).To(Succeed()) })
	child, err := group.Start("server", exec.Command("sh", "-c", "echo unknown flag >&2; exit 3"))
	g.Expect(err).NotTo(HaveOccurred())

	err = child.WaitUntil(t.Context(), func(context.Context) error { return errors.New("refused") })

	g.Expect(err).To(MatchError(And(ContainSubstring("exit status 3"), ContainSubstring("unknown flag"))))
	g.Expect(child.Stop(t.Context())).To(MatchError(ContainSubstring("exit status 3")))
}

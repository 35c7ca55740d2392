// Package scale_test runs the built command line against many seeds. They are those of package seeds, since one machine cannot run
// forty API servers.
package scale_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/seeds"
)

const patience = 3 * time.Minute

var (
	binary    string
	thisMonth = time.Now().UTC().AddDate(0, 0, 1-time.Now().UTC().Day()).Truncate(24 * time.Hour)
	lastMonth = thisMonth.AddDate(0, -1, 0).Format("2006-01")
)

func TestMain(m *testing.M) {
	root, err := repo.Root()
	if err == nil {
		binary = filepath.Join(root, "bin", "test", "scale", "shootcare")
		_, err = repo.Go(context.Background(), "build", "-buildvcs=false", "-o", binary, "./cmd/shootcare")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	SetDefaultEventuallyTimeout(patience)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	os.Exit(m.Run())
}

// user has a landscape's kubeconfig.
type user struct {
	*WithT
	*seeds.Landscape
	t testing.TB
}

func begin(t testing.TB, o seeds.Options) user {
	g := NewWithT(t)
	landscape, err := seeds.Start(o)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(landscape.Stop)
	return user{g, landscape, t}
}

// command asks all seeds.
func (u user) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), binary, append(strings.Fields(line), "--context", "seed-*")...)
	// The Makefile's GOGC is not a user's.
	cmd.Env = []string{"KUBECONFIG=" + u.Kubeconfig}
	return cmd
}

// run expects the exit code.
func (u user) run(code int, line string) (stdout, stderr string) {
	u.t.Helper()
	var out, notes strings.Builder
	cmd := u.command(line)
	cmd.Stdout, cmd.Stderr = &out, &notes
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		u.Expect(err).NotTo(HaveOccurred())
	}
	u.Expect(cmd.ProcessState.ExitCode()).To(Equal(code), "%s\n%s", line, &notes)
	return out.String(), notes.String()
}

// serve returns the web view's address.
func (u user) serve() (address string, process *os.Process) {
	cmd := u.command("serve --listen 127.0.0.1:0")
	cmd.Stderr = u.t.Output()
	out, err := cmd.StdoutPipe()
	u.Expect(errors.Join(err, cmd.Start())).To(Succeed())
	u.t.Cleanup(func() { _ = cmd.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	u.Expect(err).NotTo(HaveOccurred())
	return regexp.MustCompile(`http://[\d.:]+`).FindString(line), cmd.Process
}

// awaitLoaded waits until the web view has the histories of all seeds, since only then it has an overall figure.
func (u user) awaitLoaded(address string) {
	u.Eventually(get).WithArguments(address + "/availability").Should(ContainSubstring(`<b data-figure="availability">`))
}

func get(address string) (string, error) {
	answer, err := http.Get(address)
	if err != nil {
		return "", err
	}
	defer answer.Body.Close()
	page, err := io.ReadAll(answer.Body)
	if answer.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", address, answer.Status)
	}
	return string(page), err
}

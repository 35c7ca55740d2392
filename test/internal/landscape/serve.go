package landscape

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"sync/atomic"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/process"
)

var (
	servedAt = regexp.MustCompile(`(?m)^(http://\S+)\n`)
	// served numbers the logs.
	served atomic.Int64
)

// Serve starts shootcare serve on a free port, unless the arguments name one, and returns the address that it prints.
func (l *Landscape) Serve(ctx context.Context, shootcare string, args ...string) (p *process.Process, address string, err error) {
	cmd := exec.Command(shootcare, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	if p, err = l.Processes.Start(fmt.Sprint("serve-", served.Add(1)), cmd); err != nil {
		return nil, "", err
	}
	err = p.WaitUntil(ctx, func(context.Context) error {
		found := servedAt.FindStringSubmatch(p.Log())
		if found == nil {
			return errors.New("it has printed no address")
		}
		address = found[1]
		return nil
	})
	return p, address, err
}

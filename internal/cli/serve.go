package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/web"
)

type serveCommand struct {
	queryCommand
	listen string
}

func newServe() *cobra.Command {
	c := &serveCommand{}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Show seeds, a garden or saved objects in a browser",
		Long: `Serve read-only pages that keep themselves current, until Ctrl-C. They show what
your credentials may read, and have no login, so they are served on loopback
only. Repeat --context, or give it a pattern, to read many seeds.`,
		Example: `  shootcare serve --context 'seed-*'`,
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
	c.addFlags(cmd, "seed or garden")
	c.addSavedFlags(cmd)
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.Flags().Lookup("context").Usage = "context `NAME` or pattern; may be repeated"
	cmd.Flags().StringVar(&c.listen, "listen", "127.0.0.1:7420", "a loopback `ADDRESS`; port 0 takes a free one")
	return cmd
}

func (c *serveCommand) run(cmd *cobra.Command, _ []string) error {
	listener, err := listenOnLoopback(c.listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	mirror, notes, err := c.Mirror(ctx)
	if tell(cmd, notes); err != nil {
		return err
	}
	server := &http.Server{
		Handler:           web.New(mirror, web.Options{ParseSpan: parseSpan, Notes: notes}),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
	}
	// No request changes anything, so none needs to be waited for.
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := say(cmd, "http://%s/", listener.Addr()); err != nil {
		return err
	}
	note(cmd, "Open that address in a browser. Ctrl-C ends this.")
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func listenOnLoopback(address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	switch {
	case err != nil:
		return nil, fmt.Errorf("--listen must be an address with a port, such as 127.0.0.1:7420, not %q", address)
	case !web.IsLoopback(host):
		return nil, fmt.Errorf("--listen %s is not on loopback. The pages have no login, and show all that your credentials may read; "+
			"use 127.0.0.1:%s, and an SSH tunnel from another machine", address, port)
	case strings.EqualFold(host, "localhost"):
		// A resolver could answer with any address.
		host = "127.0.0.1"
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is in use, perhaps by another shootcare serve; give --listen another port, or 0", address)
	}
	return listener, err
}

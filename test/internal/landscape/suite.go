package landscape

import (
	"context"
	"errors"
	"fmt"
	"os"
)

// RunSuite is for a TestMain whose tests share a landscape. It starts one, calls setUp, runs the tests, then each
// tearDown, stops the landscape and exits.
func RunSuite(m interface{ Run() int }, setUp func(context.Context, *Landscape) error, tearDown ...func() error) {
	ctx, code := context.Background(), 1
	l, err := Start(ctx, Options{})
	if err == nil {
		if err = setUp(ctx, l); err == nil {
			code = m.Run()
			for _, step := range tearDown {
				err = errors.Join(err, step())
			}
		}
		err = errors.Join(err, l.Stop())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

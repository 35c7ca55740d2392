package source

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

const pageSize = 250

// paginate reads a list in pages, so that only one page of a shoot's objects is in memory at a time.
func paginate[L client.ObjectList](ctx context.Context, reader client.Reader, newList func() L, each func(L) error, options ...client.ListOption) error {
	next := ""
	for range maxPages {
		page := newList()
		if err := reader.List(ctx, page, append(options, client.Limit(pageSize), client.Continue(next))...); err != nil {
			return err
		}
		if err := each(page); err != nil {
			return err
		}
		if next = page.GetContinue(); next == "" {
			return nil
		}
	}
	return &LimitError{fmt.Sprintf("the list has more than the limit of %d pages", maxPages)}
}

// paginateIn is paginate for a reader that keeps little of each page, and so needs its place in the lane for no longer.
func paginateIn[L client.ObjectList](ctx context.Context, in lane, reader client.Reader, newList func() L, each func(L) error, options ...client.ListOption) error {
	ctx, meter := in.enter(ctx)
	defer meter.release()
	return paginate(ctx, reader, newList, func(page L) error {
		defer meter.release()
		return each(page)
	}, options...)
}

package shootcache

import (
	"context"
	"testing"
	"time"
)

func TestShootsThatHangInTheirFirstListLetOthersHaveATurn(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for range cap(firstLists) {
		awaitTurn(ctx)
	}
	awaitTurn(ctx)()
	if ctx.Err() != nil {
		t.Fatal("no turn came")
	}
}

package shootcache

import (
	"context"
	"testing"
	"time"
)

func TestShootsThatHangInTheirFirstListLetOthersHaveATurn(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	answers := func() bool { return true }
	for range cap(firstLists) {
		awaitTurn(ctx, answers)
	}
	awaitTurn(ctx, answers)()
	if ctx.Err() != nil {
		t.Fatal("no turn came")
	}
}

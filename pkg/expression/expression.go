package expression

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	maxExpressionBytes = 4096
	maxExpressionDepth = 64
	// maxExpressionCost and maxCheckCost are what Kubernetes allows one validation rule, and all the rules of an object.
	maxExpressionCost = 1_000_000
	maxCheckCost      = 10_000_000
	// maxCheckTime catches work that CEL's cost model underrates.
	maxCheckTime = 10 * time.Second
)

var (
	errExpressionCost = snapshot.Limitf("it passed the cost limit of %d for one evaluation", maxExpressionCost)
	errCheckCost      = snapshot.Limitf("the check passed the cost limit of %d for all its objects", maxCheckCost)
	errCheckTime      = snapshot.Limitf("the check passed the time limit of %s", maxCheckTime)
)

// A signature is the variables that an expression can use, and the type of its result.
type signature struct {
	env    func() (*cel.Env, error)
	result *cel.Type
}

var (
	objectEnv = newEnv(cel.Variable("self", cel.MapType(cel.StringType, cel.DynType)))
	listEnv   = newEnv(cel.Variable("items", cel.ListType(cel.MapType(cel.StringType, cel.DynType))))

	objectTest = signature{objectEnv, cel.BoolType}
	objectText = signature{objectEnv, cel.StringType}
	listTest   = signature{listEnv, cel.BoolType}
)

func newEnv(subject cel.EnvOption) func() (*cel.Env, error) {
	return sync.OnceValues(func() (*cel.Env, error) {
		// The version is pinned, so that a newer dependency does not change the language under stored checks.
		base := environment.MustBaseEnvSet(version.MajorMinor(1, 34)).NewExpressionsEnv()
		return base.Extend(subject, cel.Variable("now", cel.TimestampType), cel.ParserRecursionLimit(maxExpressionDepth))
	})
}

// Expression is one compiled field of a check.
type Expression struct {
	field   string
	result  *cel.Type
	source  *cel.Ast
	program cel.Program
}

func compile(field, source string, s signature) (*Expression, error) {
	if len(source) > maxExpressionBytes {
		return nil, fmt.Errorf("has %d bytes, and the limit is %d", len(source), maxExpressionBytes)
	}
	env, err := s.env()
	if err != nil {
		return nil, fmt.Errorf("setting up CEL: %w", err)
	}
	parsed, issues := env.Parse(source)
	if issues.Err() != nil {
		return nil, firstIssue(issues)
	}
	if err := refuseCostlyCompilation(parsed); err != nil {
		return nil, err
	}
	ast, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, firstIssue(issues)
	}
	if got := ast.OutputType(); !got.IsExactType(s.result) && !got.IsExactType(cel.DynType) {
		return nil, fmt.Errorf("must give a %s, but gives %s", s.result, got)
	}
	program, err := env.Program(ast, cel.CostLimit(maxExpressionCost), cel.CostTracking(&costs{}),
		cel.CustomDecoratorV2(forecasting(env)), cel.InterruptCheckFrequency(1))
	if err != nil {
		return nil, err
	}
	return &Expression{field: field, result: s.result, source: ast, program: program}, nil
}

// firstIssue returns CEL's first error as one line. The later errors mostly follow from the first.
func firstIssue(issues *cel.Issues) error {
	first := issues.Errors()[0]
	if first.Location.Line() < 1 {
		return errors.New(first.Message)
	}
	return fmt.Errorf("line %d, column %d: %s", first.Location.Line(), first.Location.Column()+1, first.Message)
}

// WithTimeLimit returns the context for one Run.
func WithTimeLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, maxCheckTime, errCheckTime)
}

// A Run is one pass of a check over its objects, with the cost that it has had so far.
type Run struct {
	// Variables are "now", and "self" or "items".
	Variables map[string]any
	spent     uint64
}

// Eval returns a value of the expression's result type, or an error that names the expression.
func (r *Run) Eval(ctx context.Context, e *Expression) (ref.Val, error) {
	value, details, err := e.program.ContextEval(ctx, r.Variables)
	if cost := details.ActualCost(); cost != nil {
		r.spent += *cost
	}
	_, cancelled := errors.AsType[interpreter.EvalCancelledError](err)
	switch {
	case cancelled:
		err = errExpressionCost
	case r.spent > maxCheckCost:
		err = errCheckCost
	case ctx.Err() != nil:
		err = snapshot.Limitf("%v", context.Cause(ctx))
	case err != nil:
		err = withoutData(err, e.source)
	case value.Type().TypeName() != e.result.TypeName():
		err = fmt.Errorf("must give a %s, but gave %s", e.result, value.Type().TypeName())
	}
	if err != nil {
		return nil, fmt.Errorf("expression %q: %w", e.field, err)
	}
	return value, nil
}

// Holds reports whether the expression is given and true.
func (r *Run) Holds(ctx context.Context, e *Expression) (bool, error) {
	if e == nil {
		return false, nil
	}
	value, err := r.Eval(ctx, e)
	return err == nil && value == types.True, err
}

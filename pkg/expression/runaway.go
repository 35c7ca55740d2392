package expression

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
	"github.com/samber/lo"
	"k8s.io/apiserver/pkg/cel/library"
)

// CEL charges for a call after it has returned, and cannot interrupt one. Kubernetes makes up for that with an estimate
// from the schema, which we do not have. This file keeps a single call from taking the memory or a core of the process
// that all shoots of a seed share.

const (
	// bytesPerCost is CEL's rate for passing over text.
	bytesPerCost = 10
	// patternStepsPerCost is how many bytes one instruction of a compiled regular expression may look at for one unit of cost.
	patternStepsPerCost = 100
)

var (
	patternFunctions = []string{"matches", "find", "findAll"}
	hugeExponent     = regexp.MustCompile(`[eE][-+]?0*[1-9]\d{3}`)
	hugePrecision    = regexp.MustCompile(`%\.0*[1-9]\d{2}`)
)

// forecasts estimate the cost of a call from its arguments, before it runs. They cover each function that can take much time, or
// build a large result, from arguments that were cheap to compute.
var forecasts = map[string]func(args []ref.Val) int{
	operators.Equals: comparisonCost, operators.NotEquals: comparisonCost,
	operators.In: sum, "includes": sum, "flatten": sum, "sum": sum, "min": sum, "max": sum,
	"isSorted": sum, "sort": sum, "@sortByAssociatedKeys": func(args []ref.Val) int { return weight(args[1]) },
	"indexOf": product, "lastIndexOf": product,
	"sets.contains": product, "sets.equivalent": product, "sets.intersects": product,
	"distinct": func(args []ref.Val) int { return length(args[0]) * weight(args[0]) },
	"join":     func(args []ref.Val) int { return weight(args[0]) + length(args[0])*sum(args[1:]) },
	"replace": func(args []ref.Val) int {
		return strings.Count(textOf(args[0]), textOf(args[1])) * len(textOf(args[2])) / bytesPerCost
	},
	"format": refusedIf(hugePrecision), "quantity": refusedIf(hugeExponent), "isQuantity": refusedIf(hugeExponent),
}

// comparisonCost is the cost of == and !=, which stop at the end of the smaller value.
func comparisonCost(args []ref.Val) int {
	if length(args[0]) != length(args[1]) {
		return 1
	}
	return min(weight(args[0]), weight(args[1]))
}

func product(args []ref.Val) int { return weight(args[0]) * weight(args[1]) }

func sum(args []ref.Val) int { return lo.SumBy(args, weight) }

// refusedIf gives a cost above the limit to a call whose first argument matches the pattern.
func refusedIf(huge *regexp.Regexp) func([]ref.Val) int {
	return func(args []ref.Val) int {
		if huge.MatchString(textOf(args[0])) {
			return maxExpressionCost + 1
		}
		return sum(args)
	}
}

// weight is the cost of reading all of a value. A list can hold the same large element many times at no cost in memory, so
// counting stops once the cost exceeds the limit.
func weight(value ref.Val) int {
	total := 0
	var add func(ref.Val)
	add = func(value ref.Val) {
		total++
		switch v := value.(type) {
		case types.String:
			total += len(v) / bytesPerCost
		case types.Bytes:
			total += len(v) / bytesPerCost
		case *types.Optional:
			if v.HasValue() {
				add(v.GetValue())
			}
		case traits.Iterable:
			for it := v.Iterator(); total <= maxExpressionCost && it.HasNext() == types.True; {
				element := it.Next()
				add(element)
				if mapper, isMap := v.(traits.Mapper); isMap {
					add(mapper.Get(element))
				}
			}
		}
	}
	add(value)
	return total
}

// length is the number of elements in a list or a map.
func length(value ref.Val) int {
	if container, ok := value.(interface {
		traits.Iterable
		traits.Sizer
	}); ok {
		return int(container.Size().(types.Int))
	}
	return 0
}

func textOf(value ref.Val) string {
	s, _ := value.(types.String)
	return string(s)
}

// forecasting wraps the calls that have a forecast, so that a call that would exceed the cost limit is refused before it starts.
func forecasting(env *cel.Env) interpreter.InterpretableDecoratorV2 {
	return func(step interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		call, isCall := step.(interpreter.InterpretableCall)
		if !isCall {
			return step, nil
		}
		forecast, isPattern := forecasts[call.Function()], slices.Contains(patternFunctions, call.Function())
		if forecast == nil && !isPattern {
			return step, nil
		}
		implementation, err := implementationOf(env, call)
		if err != nil {
			return nil, err
		}
		args := slices.Clone(call.Args())
		if isPattern {
			// CEL replaces the call with one that has a precompiled pattern, which would drop our wrapper. So wrap the argument
			// instead.
			if args[0], err = forecastSubject(call); err != nil {
				return nil, err
			}
		} else {
			implementation = guarded(forecast, implementation)
		}
		return interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), args, implementation), nil
	}
}

func forecastSubject(call interpreter.InterpretableCall) (interpreter.InterpretableV2, error) {
	pattern, isLiteral := call.Args()[1].(interpreter.InterpretableConst)
	if !isLiteral {
		return nil, fmt.Errorf("the pattern of %s must be a literal", call.Function())
	}
	size, err := patternSize(pattern.Value())
	forecast := func(args []ref.Val) int {
		steps := len(textOf(args[0]))
		if call.Function() == "findAll" {
			// Each match may scan the text to its end again, so the cost is quadratic.
			steps *= 1 + steps/patternStepsPerCost
		}
		return steps * size / patternStepsPerCost
	}
	identity := func(args ...ref.Val) ref.Val { return args[0] }
	return interpreter.NewCall(call.Args()[0].ID(), "subject", "", call.Args()[:1], guarded(forecast, identity)), err
}

func guarded(forecast func([]ref.Val) int, implementation functions.FunctionOp) functions.FunctionOp {
	return func(args ...ref.Val) ref.Val {
		if forecast(args) > maxExpressionCost {
			// Panic, as CEL itself does to cancel. An error value could be swallowed by ||, and the expression could repeat the
			// call.
			panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded, Message: errExpressionCost.Error()})
		}
		return implementation(args...)
	}
}

// implementationOf finds what CEL would have called.
func implementationOf(env *cel.Env, call interpreter.InterpretableCall) (functions.FunctionOp, error) {
	if name := call.Function(); name == operators.Equals || name == operators.NotEquals {
		return func(args ...ref.Val) ref.Val {
			return types.Bool((types.Equal(args[0], args[1]) == types.True) == (name == operators.Equals))
		}, nil
	}
	bindings, err := env.Functions()[call.Function()].Bindings()
	if err != nil {
		return nil, fmt.Errorf("looking up function %s: %w", call.Function(), err)
	}
	for _, name := range []string{call.OverloadID(), call.Function()} {
		i := slices.IndexFunc(bindings, func(b *functions.Overload) bool { return b.Operator == name })
		if i < 0 {
			continue
		}
		return func(args ...ref.Val) ref.Val {
			switch b := bindings[i]; {
			case b.OperandTrait != 0 && !args[0].Type().HasTrait(b.OperandTrait):
				return types.NewErr("no such overload: %s", call.Function())
			case len(args) == 1 && b.Unary != nil:
				return b.Unary(args[0])
			case len(args) == 2 && b.Binary != nil:
				return b.Binary(args[0], args[1])
			default:
				return b.Function(args...)
			}
		}, nil
	}
	return nil, fmt.Errorf("function %s is not available", call.Function())
}

// costs are Kubernetes' costs, plus one for whatever a call builds. CEL prices a call by its overload, and on objects
// without a schema it often knows none: joining two strings of any length would cost 1.
type costs struct{ library.CostEstimator }

func (c *costs) CallCost(function, overload string, args []ref.Val, result ref.Val) *uint64 {
	built := 0
	switch result.(type) {
	case types.String, types.Bytes:
		built = weight(result)
	case traits.Lister:
		built = length(result)
		if function == operators.Add {
			// The left side is often a comprehension's result so far, which is extended in place.
			built = length(args[1])
		}
	}
	cost := c.CostEstimator.CallCost(function, overload, args, result)
	if built > 1 && (cost == nil || *cost < uint64(built)) {
		return new(uint64(built))
	}
	return cost
}

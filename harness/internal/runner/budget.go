package runner

import (
	"errors"
	"fmt"

	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

// ErrBudget is wrapped by the error of a run that its budget stopped.
var ErrBudget = errors.New("the budget is exhausted")

// A budgetTracker compares the cost of calls with a budget.
type budgetTracker struct {
	budget              suite.Budget
	tokenCount, costUSD float64
	// unmeteredReason is set once a call's usage or cost is unknown.
	unmeteredReason string
}

func (b *budgetTracker) addCalls(calls []record.Call) {
	for _, call := range calls {
		switch {
		case call.Reused, call.Provider == string(suite.HTTPSubject):
		case call.IsSubagent && call.CostUSD == nil && b.budget.USD != nil:
			b.unmeteredReason = fmt.Sprintf("a subagent used the model %q: add it under prices", call.Model)
		case call.Usage != nil && call.CostUSD == nil && b.budget.USD != nil:
			b.unmeteredReason = fmt.Sprintf("the %s uses tokens, but names no model that has a price", call.Role)
		case call.Usage != nil:
			b.tokenCount += float64(call.Usage.Total())
			b.costUSD += suite.Or(call.CostUSD, 0)
		case call.Error == "":
			b.unmeteredReason = fmt.Sprintf("model %q returned no token usage", call.Model)
		}
	}
}

func (b *budgetTracker) hasLimit() bool { return b.budget != suite.Budget{} }

// checkBudget returns an error if the budget is exhausted or cannot be enforced.
func (b *budgetTracker) checkBudget() error {
	switch {
	case b.hasLimit() && b.unmeteredReason != "":
		return errors.New("cannot enforce the budget: " + b.unmeteredReason)
	case b.budget.Tokens != nil && b.tokenCount >= float64(*b.budget.Tokens):
		return fmt.Errorf("%w: %.0f of %d tokens", ErrBudget, b.tokenCount, *b.budget.Tokens)
	case b.budget.USD != nil && b.costUSD >= *b.budget.USD:
		return fmt.Errorf("%w: $%.6g of $%.6g", ErrBudget, b.costUSD, *b.budget.USD)
	}
	return nil
}

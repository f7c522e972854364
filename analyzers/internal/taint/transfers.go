package taint

import (
	"go/ast"
	"go/types"
)

// A transfer passes or assigns the part of a value at path to a parameter, a field or a variable.
type transfer struct {
	value value
	path  accessPath
	// node is where a finding is reported.
	node ast.Node
	// escape replaces value if the destination is written through a reference.
	escape *write
}

// site returns the syntax of the transferred value.
func (tr transfer) site() ast.Node {
	if tr.value.expr == nil {
		return tr.node
	}
	return tr.value.expr
}

func (t *tracer) traceTransfer(tr transfer) originSet {
	if tr.escape != nil {
		return t.traceWrite(tr.escape, tr.path)
	}
	return t.traceValue(tr.value, tr.path)
}

// listTransfers returns what c passes for the part of one parameter at path. A
// variadic parameter has a transfer for each argument.
func (c *call) listTransfers(info *types.Info, parameterIndex int, path accessPath) []transfer {
	if parameterIndex == receiverIndex {
		if c.receiver.expr == nil {
			return nil
		}
		return []transfer{{value: c.receiver, path: path, node: c.receiver.expr}}
	}
	var values []value
	for _, argument := range c.arguments {
		resultCount := 1
		if tuple, ok := info.TypeOf(argument).(*types.Tuple); ok {
			resultCount = tuple.Len()
		}
		for i := range resultCount {
			values = append(values, value{expr: argument, resultIndex: i})
		}
	}
	values = values[min(parameterIndex, len(values)):]
	if c.signature.Variadic() && parameterIndex == c.signature.Params().Len()-1 && !c.Ellipsis.IsValid() {
		_, path = path.cutFirst()
	} else {
		values = values[:min(1, len(values))]
	}
	var transfers []transfer
	for _, v := range values {
		transfers = append(transfers, transfer{value: v, path: path, node: v.expr})
	}
	return transfers
}

// findTransfers returns everything that this package passes or assigns to a sink.
func (t *tracer) findTransfers(key sinkKey) (transfers []transfer) {
	if key.IsParameter {
		transfers, _ = t.findArguments(key.Symbol, key.Index, key.Path)
		return transfers
	}
	field := newFieldStep(key.Symbol)
	addWrite := func(w *write, rest accessPath) {
		switch {
		case !w.isEscape():
			transfers = append(transfers, transfer{value: w.value, path: rest, node: w.target})
		case w.path.findLast(fieldKind) == (field.toPath() + key.Path).findLast(fieldKind):
			transfers = append(transfers, transfer{escape: w, path: rest, node: w.target})
		}
	}
	for w, rest := range t.fieldWrites(field, key.Path) {
		addWrite(w, rest)
	}
	for _, w := range t.writesByRoot[t.writtenGlobals[key.Symbol]] {
		if rest, ok := key.Path.cutPrefix(w.path); ok {
			addWrite(w, rest)
		}
	}
	return transfers
}

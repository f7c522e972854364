package strictdecode

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// An origin is where the input of a decode call comes from. Of several, the greatest counts.
type origin uint8

const (
	unknownOrigin origin = iota
	// fromCaller is a parameter.
	fromCaller
	// fromMap is a map or a YAML node that was decoded earlier, such as the parameters of a grader.
	fromMap
	fromFile
	// fromProgram is a response, a request, a database row or a model's reply.
	fromProgram
)

// findInput returns the bytes, reader, decoder or map that call reads, or nil.
func (c *checker) findInput(call codec.Call) ast.Expr {
	if call.Signature != nil && call.Callee.Signature().Recv() != nil && len(call.Expr.Args) == 1 {
		return call.Receiver()
	}
	for _, argument := range call.Expr.Args {
		if argument != call.Value {
			return argument
		}
	}
	return nil
}

func (c *checker) traceOrigin(expr ast.Expr) origin {
	result := unknownOrigin
	if expr == nil {
		return result
	}
	ast.Inspect(expr, func(node ast.Node) bool {
		expr, ok := node.(ast.Expr)
		if !ok {
			return false
		}
		if call := c.CallOf(expr); call != nil && readsFile(call) {
			result = max(result, fromFile)
			return false // the path may come from anywhere
		}
		if part, ok := expr.(*ast.SliceExpr); ok && part.Low != nil && part.High != nil {
			result = fromProgram // JSON that is cut out of a reply
		}
		if call := c.CallOf(expr); call != nil && len(call.Expr.Args) > 0 && codec.Name(c.Info.TypeOf(call.Expr.Args[0])) == "Context" {
			result = fromProgram // a store or a server
		}
		if c.encodesStruct(expr) {
			result = fromProgram // a deep copy, or a conversion between two types
		}
		if t := c.Info.TypeOf(expr); t != nil {
			result = max(result, classifyType(t))
		}
		if name, ok := expr.(*ast.Ident); ok && c.VariableOf(name) != nil {
			result = max(result, c.traceVariable(c.VariableOf(name)))
		}
		return true
	})
	return result
}

func (c *checker) encodesStruct(expr ast.Expr) bool {
	return slices.ContainsFunc(codec.Of(c.pass).Encodes, func(call codec.Call) bool {
		return ast.Expr(call.Expr) == expr && codeindex.StructOf(codec.Core(call.Type)) != nil
	})
}

func readsFile(call *codeindex.Call) bool {
	return call.Callee != nil && lexicon.FileReadFunctions.Contains(call.Callee.Name()) && call.CalleePackage() != "database/sql"
}

func classifyType(t types.Type) origin {
	if lexicon.ProgramInputTypes.MatchesLastWord(codec.Name(t)) {
		return fromProgram
	}
	if entries, isMap := t.Underlying().(*types.Map); isMap && codec.IsAny(entries.Elem()) || isNode(t) {
		return fromMap
	}
	return unknownOrigin
}

// isNode reports whether t is a YAML library's tree. Raw JSON is as often a part of a response.
func isNode(t types.Type) bool {
	return codec.IsRaw(codec.Core(t)) && codeindex.StructOf(t) != nil
}

func (c *checker) traceVariable(variable *types.Var) origin {
	result, isCached := c.origins[variable]
	if !isCached {
		c.origins[variable] = unknownOrigin // ends cycles
		result = c.traceWrites(variable)
		c.origins[variable] = result
	}
	return result
}

func (c *checker) traceWrites(variable *types.Var) origin {
	result := unknownOrigin
	for _, write := range c.WritesTo(variable) {
		result = max(result, c.traceOrigin(write.Value))
		// rows.Scan(&text) and the like.
		if write.Kind == codeindex.AddressOf {
			if filler, ok := write.Cursor.Parent().Node().(*ast.CallExpr); ok && c.CallOf(filler) != nil && goast.LastName(filler) == "Scan" {
				return fromProgram
			}
		}
	}
	if variable.Kind() != types.ParamVar {
		return result
	}
	return max(result, fromCaller, c.traceArguments(variable))
}

// traceArguments returns the origin of what the callers in the package pass for parameter.
func (c *checker) traceArguments(parameter *types.Var) origin {
	function := c.EnclosingFunction(c.UsesOf(parameter)[0]).Outermost()
	index := slices.Index(slices.Collect(function.Signature.Params().Variables()), parameter)
	if function.Object == nil || index < 0 {
		return unknownOrigin
	}
	result := unknownOrigin
	for _, site := range c.CallsTo(function.Object) {
		if index >= len(site.Expr.Args) {
			continue
		}
		passed := c.traceOrigin(site.Expr.Args[index])
		if passed == fromFile {
			return fromFile // one caller that passes a file is enough
		}
		result = max(result, passed)
	}
	return result
}

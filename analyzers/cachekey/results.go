package cachekey

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// findResultCacheKeys returns the hashes of a cache of scored results that take the subject's model
// from a configuration, and not the judge's model next to it. The judge's call may be anywhere.
func (c *checker) findResultCacheKeys() (hashes []ast.Node) {
	for _, function := range c.index.Functions() {
		if !lexicon.CacheKeyWords.MatchesLastWord(function.Name) || !c.belongsToCache(function) {
			continue
		}
		for _, call := range function.Calls() {
			if isHashCall(call) && c.omitsSiblingModel(function) && slices.ContainsFunc(c.index.Functions(), c.storesScores) {
				hashes = append(hashes, call.Expr)
				break
			}
		}
	}
	return hashes
}

func (c *checker) belongsToCache(function *codeindex.Function) bool {
	return lexicon.CacheWords.MatchesAnyWord(c.pass.Pkg.Name() + " " + codec.Name(function.ReceiverType()) + " " + function.Name)
}

// storesScores reports whether function writes a result with scores to a persistent cache.
func (c *checker) storesScores(function *codeindex.Function) bool {
	return c.belongsToCache(function) && c.storage.GetFunctionAccess(function)&^evalmodel.ReadsFile != 0 &&
		slices.ContainsFunc(slices.Collect(function.Signature.Params().Variables()), func(parameter *types.Var) bool {
			return evalmodel.HasScores(parameter.Type())
		})
}

// omitsSiblingModel reports whether function reads the subject's model from a struct that also
// has the judge's, and the package uses neither that field nor the struct as a whole.
func (c *checker) omitsSiblingModel(function *codeindex.Function) bool {
	reads := c.index.FieldReadsIn(function.Cursor)
	i := slices.IndexFunc(reads, func(read *codeindex.FieldRead) bool { return c.isSubjectModel(read.Cursor) })
	if i < 0 {
		return false
	}
	settings := c.info.TypeOf(reads[i].Expr.X)
	for cursor := range function.Cursor.Preorder((*ast.Ident)(nil), (*ast.SelectorExpr)(nil)) {
		if cursor.ParentEdgeKind() == edge.CallExpr_Args && codec.ContainsType(c.info.TypeOf(cursor.Node().(ast.Expr)), settings) {
			return false
		}
	}
	return !slices.ContainsFunc(c.index.FieldReads(), func(read *codeindex.FieldRead) bool { return isJudgeModelField(read.Field) })
}

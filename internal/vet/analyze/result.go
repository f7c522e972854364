package analyze

import (
	"bytes"
	"encoding/gob"
	"slices"
	"sync"

	"github.com/evalvet/evalvet/internal/cache"
)

// A packageResult is all that is known about a package after loading and
// analysis. The cache stores its exported fields.
type packageResult struct {
	Diagnostics     []Diagnostic
	Summaries       map[string][]byte
	Facts           []byte
	IsAnalyzed      bool
	UnresolvedNames []string
	// TypesKey identifies the types that importers see, and is the cache key of
	// the export data. It is zero if the package has no types.
	TypesKey cache.Key

	// factsKey identifies its facts and those of its transitive imports.
	factsKey   cache.Key
	facts      func() ([]storedFact, error)
	exportData []byte // It is set if this run produced it.
	// errors include those of its transitive imports.
	errors Errors
}

func (r *packageResult) hasTypes() bool { return r.TypesKey != cache.Key{} }

func newFailedResult(errs ...error) *packageResult { return &packageResult{errors: errs} }

func (g *graph) computeResult(n *node) *packageResult {
	errs := g.convertListErrors(n)
	for _, imported := range n.imports {
		errs = errs.With(imported.result().errors...)
	}

	result := &packageResult{}
	switch {
	case len(n.GoFiles) == 0 && len(n.Errors) > 0:
	case n.isOwn || n.hasDirectives:
		result = g.loadOrAnalyze(n)
	default:
		key, err := n.sourceKey()
		if err != nil {
			errs = errs.With(err)
		}
		result.TypesKey = key
	}
	// The go command has reported the cause already if it found any error in the package.
	if len(n.Errors) == 0 {
		errs = errs.With(result.errors...)
	}
	result.errors = errs

	hasher := cache.NewHasher().Bytes(result.Facts)
	for _, imported := range n.imports {
		hasher.Key(imported.result().factsKey)
	}
	result.factsKey = hasher.Sum()
	result.facts = sync.OnceValues(func() ([]storedFact, error) { return decodeFacts(result.Facts) })
	return result
}

// loadOrAnalyze returns the cached result of n, or analyzes n and caches the result.
func (g *graph) loadOrAnalyze(n *node) *packageResult {
	w := g.workers.acquire()
	defer g.workers.release(w)
	if err := g.ctx.Err(); err != nil {
		return newFailedResult(err)
	}
	files, err := g.readPackage(n)
	if err != nil {
		return newFailedResult(err)
	}
	key := g.computeResultKey(n, files)
	if stored, isCached := g.Store.Get(key); isCached {
		var result packageResult
		if gob.NewDecoder(bytes.NewReader(stored)).Decode(&result) == nil {
			return &result
		}
	}

	result := g.analyzePackage(w, n, files)
	if !result.IsAnalyzed {
		result.UnresolvedNames = scanNames(slices.Concat(files.code, files.tests))
	}
	if result.exportData != nil {
		result.TypesKey = cache.NewHasher("export").Bytes(result.exportData).Sum()
		g.Store.Put(result.TypesKey, result.exportData)
	}
	// An error may be temporary, so its result is not cached.
	if len(result.errors) > 0 || !result.IsAnalyzed {
		return result
	}
	if !n.isImported {
		result.TypesKey = cache.NewHasher("not exported").Key(key).Sum()
	}
	if stored, err := encodeGob(result); err == nil {
		g.Store.Put(key, stored)
	}
	return result
}

func (g *graph) computeResultKey(n *node, files packageFiles) cache.Key {
	module := moduleOf(n)
	hasher := cache.NewHasher("result", n.PkgPath, module.Path, module.Version, module.GoVersion).Key(g.environmentKey).Key(g.selectPasses(n).Key)
	hashFiles(hasher, files.listAll())
	for _, imported := range n.imports {
		hasher.Key(imported.result().TypesKey).Key(imported.result().factsKey)
	}
	if n.hasIncompleteImports() {
		hasher.Strings("incomplete imports")
	}
	return hasher.Sum()
}

func encodeGob[T any](value T) ([]byte, error) {
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(value)
	return buffer.Bytes(), err
}

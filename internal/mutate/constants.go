package mutate

import (
	"bytes"
	"context"
	"go/types"
	"os"
	"slices"
	"sync"

	"github.com/evalvet/evalvet/internal/mutate/load"
)

// externalCode lazily reads the code that is not loaded with a package and may refer to its constants.
type externalCode struct {
	readInternalTests func() []byte
	loadInternalTests func() error
	readImporters     func() ([]byte, error)
}

// newConstantUseCheck returns a function that reports whether code that is not loaded may refer
// to a constant. If the package's internal tests do, the function loads them.
func (r *moduleRun) newConstantUseCheck(ctx context.Context) func(*load.Package, *types.Const) bool {
	codeByPackage := map[*load.Package]*externalCode{}
	return func(pkg *load.Package, constant *types.Const) bool {
		if codeByPackage[pkg] == nil {
			codeByPackage[pkg] = &externalCode{
				readInternalTests: sync.OnceValue(func() []byte { return concatenateFiles(pkg.InternalTests()) }),
				loadInternalTests: sync.OnceValue(func() error { return pkg.CheckTests(ctx) }),
				readImporters:     sync.OnceValues(func() ([]byte, error) { return r.readImporters(ctx, pkg) }),
			}
		}
		// After an error the mutant gets a separate build, which is correct for any set of uses.
		code := codeByPackage[pkg]
		if constant.Exported() {
			if source, err := code.readImporters(); err != nil || containsIdentifier(source, constant.Name()) {
				return true
			}
		}
		return containsIdentifier(code.readInternalTests(), constant.Name()) && code.loadInternalTests() != nil
	}
}

// readImporters returns the source of pkg's external tests, and of the packages that import it, with their tests.
func (r *moduleRun) readImporters(ctx context.Context, pkg *load.Package) ([]byte, error) {
	err := r.graph.Widen(ctx)
	paths := pkg.ExternalTests()
	for _, other := range r.graph.ByPath {
		if other != pkg.Package && slices.Contains(slices.Concat(other.Imports, other.TestImports, other.XTestImports), pkg.ImportPath) {
			paths = slices.Concat(paths, other.Sources(), other.Tests())
		}
	}
	return concatenateFiles(paths), err
}

func concatenateFiles(paths []string) []byte {
	var content []byte
	for _, path := range paths {
		source, _ := os.ReadFile(path) // an unreadable file fails the build later
		content = append(content, source...)
	}
	return content
}

// containsIdentifier reports whether name occurs in source and is not part of a longer ASCII identifier.
func containsIdentifier(source []byte, name string) bool {
	isIdentifierByte := func(index int) bool {
		if index < 0 || index >= len(source) {
			return false
		}
		c := source[index]
		return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	}
	for start := 0; ; start++ {
		offset := bytes.Index(source[start:], []byte(name))
		if offset < 0 {
			return false
		}
		start += offset
		if !isIdentifierByte(start-1) && !isIdentifierByte(start+len(name)) {
			return true
		}
	}
}

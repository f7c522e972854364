package instrument_test

import (
	"bytes"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/mutate/gotool"
	"github.com/evalvet/evalvet/internal/mutate/instrument"
	"github.com/evalvet/evalvet/internal/mutate/load"
	"github.com/evalvet/evalvet/internal/mutate/mutant"
	"github.com/evalvet/evalvet/internal/mutate/mutant/operator"
)

func newRuntimePaths(dir string) instrument.RuntimePaths {
	return instrument.RuntimePaths{ModulePath: "example.test", ModuleDir: dir, ConfigFile: filepath.Join(dir, "config"), LogFile: filepath.Join(dir, "log")}
}

func checkPackage(files map[string][]byte, imports types.Importer) (*load.Package, error) {
	pkg := &load.Package{Package: &gotool.Package{ImportPath: "example.test/p"}, Fset: token.NewFileSet()}
	for path, source := range files {
		if err := pkg.AddFile(path, source); err != nil {
			return nil, err
		}
	}
	return pkg, pkg.Check(types.Config{Importer: imports})
}

func findMutants(pkg *load.Package) (mutants []*mutant.Mutant) {
	finder := new(operator.Finder)
	for _, file := range pkg.Files {
		found := finder.Find(file, operator.Target{Name: file.Path})
		mutants = append(mutants, found...)
	}
	return mutants
}

// loadRuntime type-checks a runtime whose arrays fit any input of the fuzz target.
var loadRuntime = sync.OnceValues(func() (*load.Package, error) {
	files := instrument.Build(nil, slices.Repeat([]*mutant.Mutant{{}}, 1<<14), newRuntimePaths("")).Overlay
	delete(files, filepath.Join("evalvetruntime", map[bool]string{true: "cputime_unix.go", false: "cputime_windows.go"}[filepath.Separator == '\\']))
	maps.DeleteFunc(files, func(path string, _ []byte) bool { return filepath.Dir(path) != "evalvetruntime" })
	return checkPackage(files, importer.Default())
})

type runtimeImporter struct{}

func (runtimeImporter) Import(path string) (*types.Package, error) {
	pkg, err := loadRuntime()
	if err != nil || path != "example.test/evalvetruntime" {
		return nil, fmt.Errorf("no package %s: %w", path, err)
	}
	return pkg.Types, nil
}

// FuzzInstrumentedCodeCompiles takes any file that type-checks.
func FuzzInstrumentedCodeCompiles(f *testing.F) {
	constructs, err := os.ReadFile("testdata/constructs.go")
	require.NoError(f, err)
	_, err = loadRuntime()
	require.NoError(f, err)
	f.Add(constructs)
	f.Add(append([]byte("\ufeff"), bytes.ReplaceAll(constructs, []byte("\n"), []byte("\r\n"))...))
	f.Add([]byte("package p;func f(a,b int)(int,bool){if(a<b){return-a,!(a>1)};for;a<b;a++{b-=a+-1+a**&b};return(a),a==b}"))
	f.Add([]byte("package p\ntype T struct{a,b [2]int}\nfunc f(t T,s string)T{for i:=range(t.a){t.a[i]+=1};if t==g(T{a:t.b}){s+=\"x\"};return t}\nfunc g(t T)T{return t}"))
	f.Add([]byte("package p\nconst n=2\nvar a=[...]int{n:1}\nfunc f(x uint8)uint8{switch x{case 1,2:return x>>n;case 255:x/=n};return x&^3|x*0}"))
	f.Fuzz(func(t *testing.T, source []byte) {
		pkg, err := checkPackage(map[string][]byte{"p.go": source}, nil)
		if err != nil || len(pkg.Files[0].Syntax.Imports) > 0 || len(source) > 8<<10 {
			t.Skip()
		}
		mutants := findMutants(pkg)
		program := instrument.Build([]*load.Package{pkg}, mutants, newRuntimePaths(""))
		// The fuzzer allows little time for an input. A constant with a separate build is left to the compiler.
		for i, m := range mutants {
			if _, switched := program.Switches[m]; switched && i%(1+len(mutants)/30) == 0 {
				_, err := checkPackage(map[string][]byte{"p.go": m.Apply()}, nil)
				require.NoError(t, err, "%s: %q becomes %q", m.Operator, m.OriginalText(), m.Text)
			}
		}
		if program.Overlay["p.go"] == nil {
			return
		}
		built, err := checkPackage(map[string][]byte{"p.go": program.Overlay["p.go"]}, runtimeImporter{})
		require.NoError(t, err, "%s", program.Overlay["p.go"])
		for i, decl := range pkg.Files[0].Syntax.Decls {
			require.Equal(t, pkg.Fset.Position(decl.End()).Line, built.Fset.Position(built.Files[0].Syntax.Decls[i+1].End()).Line)
		}
	})
}

package instrument

import (
	"embed"
	"fmt"
	"io/fs"
	"math/bits"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/evalvet/evalvet/internal/mutate/gotool"
)

//go:embed mutantruntime
var runtimeSource embed.FS

const (
	runtimeSourceDir = "mutantruntime"
	// runtimeDir is the directory of the runtime in the user's module. It exists only in the overlay.
	runtimeDir = "evalvetruntime"
	// runtimeName is the name under which instrumented files import the runtime.
	runtimeName = "_evalvet"
)

// RuntimePaths locates the runtime: the module that contains it, and the files that it reads and writes.
type RuntimePaths struct {
	ModulePath, ModuleDir string
	ConfigFile, LogFile   string
}

func (p RuntimePaths) getImportPath() string { return p.ModulePath + "/" + runtimeDir }

func (p RuntimePaths) formatImport() string {
	return fmt.Sprintf("; import %s %q", runtimeName, p.getImportPath())
}

// addRuntime adds the source of the runtime to overlay, with arrays for siteCount sites and mutantCount mutants.
func (p RuntimePaths) addRuntime(overlay map[string][]byte, siteCount, mutantCount int) {
	// With few distinct sizes, the runtime usually comes from the build cache.
	roundUp := func(count int) int { return 1 << max(bits.Len(uint(count)), 8) }
	replacer := strings.NewReplacer(
		`"CONFIG_FILE"`, strconv.Quote(filepath.ToSlash(p.ConfigFile)),
		`"LOG_FILE"`, strconv.Quote(filepath.ToSlash(p.LogFile)),
		`"github.com/evalvet/evalvet/internal/mutate/instrument/mutantruntime"`, "mutantruntime "+strconv.Quote(p.getImportPath()),
		"siteCount   = 1", fmt.Sprint("siteCount = ", roundUp(siteCount)),
		"mutantCount = 1", fmt.Sprint("mutantCount = ", roundUp(mutantCount)))
	// Embedded files can always be read.
	_ = fs.WalkDir(runtimeSource, runtimeSourceDir, func(path string, entry fs.DirEntry, _ error) error {
		if source, _ := runtimeSource.ReadFile(path); !entry.IsDir() {
			overlay[filepath.Join(p.ModuleDir, runtimeDir, strings.TrimPrefix(path, runtimeSourceDir))] = []byte(replacer.Replace(string(source)))
		}
		return nil
	})
}

// LinkTestRuntime adds a file to overlay that links package testruntime into the test binary of pkg.
// overlay must include that of a [Program].
func (p RuntimePaths) LinkTestRuntime(overlay map[string][]byte, pkg *gotool.Package) {
	name := pkg.Name
	if len(pkg.XTestGoFiles) > 0 {
		name += "_test"
	}
	overlay[filepath.Join(pkg.Dir, runtimeDir+"_test.go")] = fmt.Appendf(nil, "package %s\n\nimport _ %q\n", name, p.getImportPath()+"/testruntime")
}

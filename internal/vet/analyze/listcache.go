package analyze

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/packages"

	"github.com/evalvet/evalvet/internal/cache"
)

// List returns the build's packages. It compiles nothing.
//
// The go command takes longer to list a module than the rules take to analyze an
// edited package, so a listing is reused while none of its inputs changes.
func List(ctx context.Context, b Build, store cache.Cache) (*Listing, error) {
	listing := &Listing{Build: b}
	var group errgroup.Group
	group.Go(func() (err error) {
		listing.Environment, err = readEnvironment(ctx, b)
		return err
	})
	inputs, inputsErr := hashListInputs(b)
	if err := group.Wait(); err != nil {
		return nil, err
	}
	environmentKey, environmentErr := hashListEnvironment(listing.Environment)
	isCacheable := inputsErr == nil && environmentErr == nil
	key := cache.NewHasher("listing").Key(environmentKey).Key(inputs.key).Sum()
	if isCacheable {
		if roots, ok := readCachedRoots(store, key); ok {
			listing.Roots = roots
			return listing, nil
		}
	}
	if err := listing.listRoots(ctx); err != nil {
		return nil, err
	}
	if isCacheable && listing.dependsOnlyOn(inputs) {
		writeCachedRoots(store, key, listing.Roots)
	}
	return listing, nil
}

// hashListEnvironment covers every setting of the go command, since even GOAMD64 selects files.
func hashListEnvironment(environment Environment) (cache.Key, error) {
	if strings.Contains(environment.Flags, "-modfile") || strings.Contains(environment.Flags, "-overlay") {
		return cache.Key{}, errUntrackedInputs
	}
	programKey, err := cache.HashProgram()
	if err != nil {
		return cache.Key{}, err
	}
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool { return !strings.HasPrefix(variable, "GO") })
	hasher := cache.NewHasher(environment.Version, environment.Root, environment.ModuleCache, environment.CgoEnabled).
		Key(programKey).Strings(slices.Sorted(slices.Values(variables))...)
	err = hashOptionalFiles(hasher, environment.File)
	return hasher.Sum(), err
}

// dependsOnlyOn reports whether l stays right for as long as inputs are equal.
func (l *Listing) dependsOnlyOn(inputs listInputs) bool {
	for pkg := range packages.Postorder(l.Roots) {
		// A module that could not be downloaded may be available in the next run.
		if len(pkg.Errors) > 0 || !inputs.directories[pkg.Dir] && !l.isImmutable(pkg) {
			return false
		}
	}
	// A file may have been saved while the go command ran.
	currentInputs, err := hashListInputs(l.Build)
	return err == nil && currentInputs.key == inputs.key
}

// A cachedPackage has the fields of a [packages.Package] that [runGoList] loads.
// That type's own JSON form omits its directory and module.
type cachedPackage struct {
	ID, Name, PkgPath, Dir            string
	GoFiles, OtherFiles, IgnoredFiles []string
	Module                            *packages.Module
	// ImportIDs are by import path.
	ImportIDs map[string]string
}

// A cachedListing has imports before their importers.
type cachedListing struct {
	Packages []cachedPackage
	RootIDs  []string
}

func writeCachedRoots(store cache.Cache, key cache.Key, roots []*packages.Package) {
	var cached cachedListing
	for pkg := range packages.Postorder(roots) {
		importIDs := map[string]string{}
		for path, imported := range pkg.Imports {
			importIDs[path] = imported.ID
		}
		cached.Packages = append(cached.Packages, cachedPackage{
			pkg.ID, pkg.Name, pkg.PkgPath, pkg.Dir, pkg.GoFiles, pkg.OtherFiles, pkg.IgnoredFiles, pkg.Module, importIDs,
		})
	}
	for _, root := range roots {
		cached.RootIDs = append(cached.RootIDs, root.ID)
	}
	if encoded, err := json.Marshal(cached); err == nil {
		store.Put(key, encoded)
	}
}

func readCachedRoots(store cache.Cache, key cache.Key) (roots []*packages.Package, ok bool) {
	var cached cachedListing
	encoded, ok := store.Get(key)
	if !ok || json.Unmarshal(encoded, &cached) != nil {
		return nil, false
	}
	packagesByID := map[string]*packages.Package{}
	for _, p := range cached.Packages {
		// After go clean -modcache, the go command has to download the module again.
		if _, err := os.Stat(p.Dir); err != nil {
			return nil, false
		}
		pkg := &packages.Package{
			ID: p.ID, Name: p.Name, PkgPath: p.PkgPath, Dir: p.Dir, Module: p.Module,
			GoFiles: p.GoFiles, OtherFiles: p.OtherFiles, IgnoredFiles: p.IgnoredFiles, Imports: map[string]*packages.Package{},
		}
		for path, id := range p.ImportIDs {
			pkg.Imports[path] = packagesByID[id]
		}
		packagesByID[p.ID] = pkg
	}
	for _, id := range cached.RootIDs {
		roots = append(roots, packagesByID[id])
	}
	return roots, true
}

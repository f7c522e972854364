package analyze

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/evalvet/evalvet/internal/cache"
	"github.com/evalvet/evalvet/internal/directive"
)

// findAnnotatedDependencies sets hasDirectives on the dependencies. The result is
// one cache entry for all of them, which saves a warm run one read for each.
func (g *graph) findAnnotatedDependencies() error {
	dependencies := slices.DeleteFunc(slices.Clone(g.nodes), func(n *node) bool { return n.isOwn || g.isStandardLibrary(n.Package) })
	hasher := cache.NewHasher("annotated dependencies")
	for _, n := range dependencies {
		key, err := n.sourceKey()
		if err != nil {
			return err
		}
		hasher.Key(key)
	}
	if storedIDs, isCached := g.Store.Get(hasher.Sum()); isCached {
		for id := range strings.FieldsSeq(string(storedIDs)) {
			g.nodesByID[id].hasDirectives = true
		}
		return nil
	}

	var group errgroup.Group
	group.SetLimit(g.WorkerCount)
	for _, n := range dependencies {
		group.Go(func() error {
			files, err := g.readFiles(n, n.GoFiles)
			n.hasDirectives = slices.ContainsFunc(files, func(f file) bool { return bytes.Contains(f.content, []byte("//"+directive.Prefix)) })
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var ids []byte
	for _, n := range dependencies {
		if n.hasDirectives {
			ids = append(ids, n.ID+"\n"...)
		}
	}
	g.Store.Put(hasher.Sum(), ids)
	return nil
}

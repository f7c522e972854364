package analyze

import (
	"bytes"
	"go/token"
	"go/types"
	"slices"
	"sync"

	"golang.org/x/tools/go/gcexportdata"
)

// A worker analyzes one package at a time and keeps the imports that it has read.
// Reading export data adds to the packages that it mentions, so workers cannot
// share them.
type worker struct {
	fset    *token.FileSet
	imports map[string]*types.Package
}

func (w *worker) importPackage(n *node) (*types.Package, error) {
	if n.PkgPath == "unsafe" {
		return types.Unsafe, nil
	}
	if pkg := w.imports[n.PkgPath]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	data, err := n.exportData()
	if err != nil {
		return nil, err
	}
	return gcexportdata.Read(bytes.NewReader(data), w.fset, w.imports, n.PkgPath)
}

// lookupPackage returns the part of the package that has been imported, which may be empty.
func (w *worker) lookupPackage(n *node) *types.Package {
	if w.imports[n.PkgPath] == nil {
		w.imports[n.PkgPath] = types.NewPackage(n.PkgPath, n.Name)
	}
	return w.imports[n.PkgPath]
}

// A workerPool prefers the idle worker that has imported the most packages.
type workerPool struct {
	slots chan struct{}

	mu   sync.Mutex
	idle []*worker
}

func newWorkerPool(size int) *workerPool { return &workerPool{slots: make(chan struct{}, size)} }

func (p *workerPool) acquire() *worker {
	p.slots <- struct{}{}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return &worker{token.NewFileSet(), map[string]*types.Package{}}
	}
	w := slices.MaxFunc(p.idle, func(a, b *worker) int { return len(a.imports) - len(b.imports) })
	p.idle = slices.DeleteFunc(p.idle, func(other *worker) bool { return other == w })
	return w
}

func (p *workerPool) release(w *worker) {
	p.mu.Lock()
	p.idle = append(p.idle, w)
	p.mu.Unlock()
	<-p.slots
}

package evalmodel

import (
	"go/types"
	"reflect"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// StorageAnalyzer returns the package's [*Storage].
var StorageAnalyzer = &analysis.Analyzer{
	Name:             "evalvetstorage",
	Doc:              "finds the functions and types that read or write files and databases",
	Requires:         []*analysis.Analyzer{codeindex.Analyzer},
	FactTypes:        []analysis.Fact{new(storageFact)},
	Run:              findStorage,
	ResultType:       reflect.TypeFor[*Storage](),
	RunDespiteErrors: true,
}

// StorageOf returns the storage of the package, for an analyzer that requires [StorageAnalyzer].
func StorageOf(pass *analysis.Pass) *Storage { return pass.ResultOf[StorageAnalyzer].(*Storage) }

// An Access is a bit set of the ways in which code uses state that outlives the process.
type Access uint8

// The kinds of access.
const (
	ReadsFile Access = 1 << iota
	WritesFile
	UsesDatabase
)

// Storage describes the persistent state of one package. It is immutable once built.
type Storage struct {
	// access has the functions and type names that this package declares or calls.
	access map[types.Object]Access
}

// A storageFact is the access of an exported function, or of the methods and constructors of a type.
type storageFact struct{ Access Access }

func (*storageFact) AFact()         {}
func (*storageFact) String() string { return "storage" }

// maxWrapperDepth bounds the chain of calls to the storage API. Without a bound,
// every function near main would access storage.
const maxWrapperDepth = 3

func findStorage(pass *analysis.Pass) (any, error) {
	s, index := &Storage{access: map[types.Object]Access{}}, codeindex.Of(pass)
	var frontier []*types.Func
	for _, call := range index.Calls() {
		if call.Callee == nil || call.Callee.Pkg() == nil || call.Callee.Pkg() == pass.Pkg {
			continue
		}
		if _, isKnown := s.access[call.Callee]; !isKnown && s.importAccess(pass, call.Callee) != 0 {
			frontier = append(frontier, call.Callee)
		}
	}
	for range maxWrapperDepth {
		frontier = s.propagateToCallers(index, frontier)
	}
	var declared []types.Object
	for _, function := range index.Functions() {
		if access := s.access[function.Object]; access != 0 {
			declared = append(declared, function.Object)
			if owner := findOwnerType(function.Signature); owner != nil && owner.Pkg() == pass.Pkg {
				s.access[owner] |= access
				declared = append(declared, owner)
			}
		}
	}
	for _, object := range declared {
		if object.Exported() {
			pass.ExportObjectFact(object, &storageFact{s.access[object]})
		}
	}
	return s, nil
}

// importAccess records and returns the access of a function of another package, and records that of its receiver's type.
func (s *Storage) importAccess(pass *analysis.Pass, callee *types.Func) Access {
	var fact storageFact
	if owner := findOwnerType(callee.Signature()); owner != nil && owner.Pkg() == callee.Pkg() && pass.ImportObjectFact(owner, &fact) {
		s.access[owner] = fact.Access
	}
	path := callee.Pkg().Path()
	isFileAPI := path == "os" || path == "io/ioutil"
	switch {
	case isFileAPI && lexicon.OSReadFunctions.Contains(callee.Name()):
		fact.Access = ReadsFile
	case isFileAPI && lexicon.OSWriteFunctions.Contains(callee.Name()):
		fact.Access = WritesFile
	case pass.ImportObjectFact(callee, &fact):
	case callee.Signature().Recv() != nil && lexicon.DatabasePathWords.MatchesAnyWord(path):
		fact.Access = UsesDatabase
	default:
		fact.Access = 0
	}
	s.access[callee] = fact.Access
	return fact.Access
}

// propagateToCallers adds the access of callees to their callers, and returns the callers that changed.
func (s *Storage) propagateToCallers(index *codeindex.Index, callees []*types.Func) (changed []*types.Func) {
	for _, callee := range callees {
		for _, call := range index.CallsTo(callee) {
			caller := call.Function.Outermost()
			if caller != nil && caller.Object != nil && s.access[callee]&^s.access[caller.Object] != 0 {
				s.access[caller.Object] |= s.access[callee]
				changed = append(changed, caller.Object)
			}
		}
	}
	return changed
}

// findOwnerType returns the type of a method's receiver or of a function's first result, if it is named.
func findOwnerType(signature *types.Signature) *types.TypeName {
	owner := ValueType(signature)
	if signature.Recv() != nil {
		owner = signature.Recv().Type()
	}
	if named := symbol.Named(owner); named != nil {
		return named.Origin().Obj()
	}
	return nil
}

// GetCallAccess returns the storage that the callee of call accesses, itself or through a few wrappers.
func (s *Storage) GetCallAccess(call *codeindex.Call) Access {
	if call.Callee == nil {
		return 0
	}
	return s.access[call.Callee]
}

// GetTypeAccess returns the storage that the methods and constructors of t access.
// That of an interface is the union over the visible types that implement it.
func (s *Storage) GetTypeAccess(t types.Type) Access {
	named := symbol.Named(t)
	if named == nil {
		return 0
	}
	access := s.access[named.Origin().Obj()]
	if abstract, ok := named.Underlying().(*types.Interface); ok && !abstract.Empty() {
		for object, implementationAccess := range s.access {
			if _, isType := object.(*types.TypeName); isType && types.Implements(types.NewPointer(object.Type()), abstract) {
				access |= implementationAccess
			}
		}
	}
	return access
}

// GetFunctionAccess returns the storage that function accesses, itself or through a few wrappers.
func (s *Storage) GetFunctionAccess(function *codeindex.Function) (access Access) {
	for _, call := range function.Calls() {
		access |= s.GetCallAccess(call)
	}
	return access
}

// IsWriter reports whether t or a pointer to it has a Write method, as a file, a buffer and a hash do.
func IsWriter(t types.Type) bool {
	method, _, _ := types.LookupFieldOrMethod(t, true, nil, "Write")
	_, isMethod := method.(*types.Func)
	return isMethod
}

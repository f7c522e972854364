package evalmodel

import (
	"fmt"
	"go/types"
)

// A functionFact summarizes a function or an interface method for its callers.
type functionFact struct {
	// CallsModel is set if it returns a model's reply.
	CallsModel bool
	// IsJudge is set if its error may be the judge's.
	IsJudge bool
	// ParsesScore is set if it reads a score from a text parameter.
	ParsesScore bool
	// ParsesReply is set if its declaration says that a parameter is a judge's reply.
	ParsesReply bool
}

func (*functionFact) AFact()           {}
func (f *functionFact) String() string { return fmt.Sprintf("evalmodel%+v", *f) }

func (m *Model) importFact(callee *types.Func) {
	if callee == nil || callee.Pkg() == nil || callee.Pkg() == m.pass.Pkg {
		return
	}
	if _, isKnown := m.imported[callee]; !isKnown {
		var fact functionFact
		m.pass.ImportObjectFact(callee, &fact)
		m.imported[callee] = fact
	}
}

// summarize returns what is known about callee so far, except whether a local function
// parses a score. An interface method has the properties of its implementations. callee may be nil.
func (m *Model) summarize(callee *types.Func) functionFact {
	if callee == nil {
		return functionFact{}
	}
	if local := m.functions[m.index.FunctionOf(callee)]; local != nil {
		return functionFact{CallsModel: local.callsModel, IsJudge: local.isJudge, ParsesReply: local.parsesReply}
	}
	fact := m.imported[callee]
	if abstract := findInterface(callee); abstract != nil {
		for _, method := range m.methodsByName[callee.Name()] {
			if (method.callsModel || method.isJudge) && types.Implements(method.ReceiverType(), abstract) {
				fact.CallsModel = fact.CallsModel || method.callsModel
				fact.IsJudge = fact.IsJudge || method.isJudge && method.returnsVerdict()
			}
		}
	}
	return fact
}

// findInterface returns the interface that declares method, or nil if method is concrete.
func findInterface(method *types.Func) *types.Interface {
	if method.Signature().Recv() == nil {
		return nil
	}
	abstract, _ := method.Signature().Recv().Type().Underlying().(*types.Interface)
	return abstract
}

func (m *Model) exportFacts(functions []*function) {
	export := func(object *types.Func, fact functionFact) {
		if fact != (functionFact{}) {
			m.pass.ExportObjectFact(object, &fact)
		}
	}
	for _, f := range functions {
		fact := functionFact{CallsModel: f.callsModel, IsJudge: f.isJudge, ParsesScore: f.parsesScore(), ParsesReply: f.parsesReply}
		if f.Object != nil && f.Object.Exported() {
			export(f.Object, fact)
		}
	}
	if len(m.modelCalls) == 0 && len(m.origins) == 0 {
		return
	}
	scope := m.pass.Pkg.Scope()
	for _, name := range scope.Names() {
		declared, isType := scope.Lookup(name).(*types.TypeName)
		if !isType {
			continue
		}
		if abstract, ok := declared.Type().Underlying().(*types.Interface); ok {
			for method := range abstract.ExplicitMethods() {
				if method.Pkg() == m.pass.Pkg && method.Exported() && method == method.Origin() {
					export(method, m.summarize(method))
				}
			}
		}
	}
}

package evalroute_test

import (
	"testing"

	"github.com/evalvet/evalvet/analyzers/evalroute"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
)

func TestWithDirectives(t *testing.T) {
	ruletest.Packages(t, "strict", "library", "importer", "typed", "shared").Check(evalroute.Rule)
}

func TestWithNoDirectives(t *testing.T) {
	ruletest.Packages(t, "inferred", "grader", "inferredlib").Check(evalroute.Rule)
}

func TestNameEvidence(t *testing.T) {
	ruletest.Archive(t, "evidence").Check(evalroute.Rule)
}

func TestEvaluatorNames(t *testing.T) {
	ruletest.Archive(t, "evaluator_names").Check(evalroute.Rule)
}

func TestFallbacks(t *testing.T) {
	ruletest.Archive(t, "fallbacks").Check(evalroute.Rule)
}

func TestRolesInferredFromRequests(t *testing.T) {
	ruletest.Archive(t, "requests").Check(evalroute.Rule)
}

func TestNamesAcrossPackages(t *testing.T) {
	ruletest.Archive(t, "imports").Check(evalroute.Rule)
}

func TestDirectivePositions(t *testing.T) {
	ruletest.Archive(t, "directives").Check(evalroute.Rule)
}

func TestOrderOfWritesAndReads(t *testing.T) {
	ruletest.Packages(t, "order").Check(evalroute.Rule)
}

func TestExpressions(t *testing.T) {
	ruletest.Packages(t, "expressions").Check(evalroute.Rule)
}

func TestFunctionValuesAndInterfaces(t *testing.T) {
	ruletest.Packages(t, "indirect").Check(evalroute.Rule)
}

func TestWritesThroughPointers(t *testing.T) {
	ruletest.Packages(t, "aliasing").Check(evalroute.Rule)
}

func TestExternalFunctions(t *testing.T) {
	ruletest.Packages(t, "unseen").Check(evalroute.Rule)
}

func TestExportedSummaries(t *testing.T) {
	ruletest.Packages(t, "exports").Check(evalroute.Rule)
}

func TestCallerResolution(t *testing.T) {
	ruletest.Packages(t, "callers").Check(evalroute.Rule)
}

func TestEscapingReferences(t *testing.T) {
	ruletest.Packages(t, "references").Check(evalroute.Rule)
}

func TestTypeParameters(t *testing.T) {
	ruletest.Packages(t, "generics").Check(evalroute.Rule)
}

func TestViolationsAreDeduplicated(t *testing.T) {
	ruletest.Packages(t, "repeats").Check(evalroute.Rule)
}

func TestCombinedEvidence(t *testing.T) {
	ruletest.Archive(t, "inference").Check(evalroute.Rule)
}

func TestStateSharedAcrossPackages(t *testing.T) {
	ruletest.Packages(t, "across").Check(evalroute.Rule)
}

func TestAnnotatedTypes(t *testing.T) {
	ruletest.Archive(t, "annotated_types").Check(evalroute.Rule)
}

func TestPromotedKeysAndGenericMethods(t *testing.T) {
	ruletest.Archive(t, "promoted").Check(evalroute.Rule)
}

func TestRouteSharedBySubjectAndJudge(t *testing.T) {
	ruletest.Archive(t, "shared_routes").Check(evalroute.Rule)
}

func TestJudgeRecognizedByStructure(t *testing.T) {
	ruletest.Archive(t, "structure").Check(evalroute.Rule)
}

func TestUnresolvedImportIsOpaque(t *testing.T) {
	ruletest.Archive(t, "unresolved").WithLoadErrors().Check(evalroute.Rule)
}

func TestInheritedModels(t *testing.T) {
	ruletest.Archive(t, "inheritance").Check(evalroute.Rule)
}

func TestStatedIntent(t *testing.T) {
	ruletest.Archive(t, "intent").Check(evalroute.Rule)
}

func TestClientSharedWithUnnamedSubject(t *testing.T) {
	ruletest.Archive(t, "shared_clients").Check(evalroute.Rule)
}

func TestProductModel(t *testing.T) {
	ruletest.Archive(t, "product").Check(evalroute.Rule)
}

package removedtests

import (
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A body is the code that identifies a test when its name changes.
type body struct {
	code ast.Node
	// label is the part of the code that only names it.
	label ast.Expr
	isRow bool

	// helpers are the functions that only this revision has. Their
	// code counts as the caller's, since the change may have moved it there.
	helpers map[string]*ast.BlockStmt

	features *features
}

// features is a weighted bag of the words and structure of some code. Callees and data weigh most, since all
// tests share their boilerplate.
type features struct {
	weights map[string]float64
	total   float64
	// identifiers marks the whole-text features that are identifiers.
	identifiers map[string]bool
}

const (
	weightOfData        = 1.0
	weightOfBoilerplate = 0.1
)

// extractFeatures returns the features of b, which are computed on first use.
func (b *body) extractFeatures() *features {
	if b.features != nil {
		return b.features
	}
	b.features = &features{weights: map[string]float64{}, identifiers: map[string]bool{}}
	b.addCode(b.code, map[string]bool{})
	return b.features
}

func (b *body) addCode(code ast.Node, expanded map[string]bool) {
	f, locals := b.features, collectLocalNames(code)
	isBoilerplate := map[ast.Node]bool{}
	ast.Inspect(code, func(node ast.Node) bool {
		if node == b.label {
			return false
		}
		weight := weightOfData
		if isBoilerplate[node] {
			weight = weightOfBoilerplate
		}
		switch node := node.(type) {
		case *ast.Ident:
			if locals[node.Name] {
				break
			}
			if helper := b.helpers[node.Name]; helper != nil && !expanded[node.Name] {
				expanded[node.Name] = true
				b.addCode(helper, expanded)
			}
			if lexicon.TestBoilerplateIdentifiers.Contains(node.Name) {
				weight = weightOfBoilerplate
			}
			f.addText(node.Name, weight)
			f.identifiers["="+node.Name] = true
		case *ast.BasicLit:
			f.addText(strings.Trim(node.Value, "\"`"), weight)
		case *ast.KeyValueExpr:
			if node.Value == b.label {
				return false
			}
			// The rows of one table share their keys.
			_, isField := node.Key.(*ast.Ident)
			isBoilerplate[node.Key] = isField && b.isRow
		case *ast.CallExpr:
			if len(node.Args) > 0 && lexicon.TestMessageMethods.Contains(goast.BaseName(node.Fun)) {
				isBoilerplate[node.Args[0]] = true
			}
		case *ast.BinaryExpr:
			f.add(node.Op.String(), 3*weightOfBoilerplate)
		case *ast.UnaryExpr:
			f.add(node.Op.String(), 3*weightOfBoilerplate)
		case *ast.IfStmt:
			f.add(" if", weightOfBoilerplate)
		case *ast.RangeStmt, *ast.ForStmt:
			f.add(" for", weightOfBoilerplate)
		}
		return true
	})
}

// assignUniqueHelpers gives the tests of own the functions that other lacks.
func assignUniqueHelpers(own, other inventory) {
	helpers := maps.Clone(own.functions)
	maps.DeleteFunc(helpers, func(name string, _ *ast.BlockStmt) bool { return other.functions[name] != nil })
	var assign func([]*test)
	assign = func(tests []*test) {
		for _, t := range tests {
			t.body.helpers = helpers
			assign(t.children)
		}
	}
	assign(own.tests)
}

// collectLocalNames returns the names to ignore, since renaming a variable changes nothing.
func collectLocalNames(code ast.Node) map[string]bool {
	names := map[string]bool{}
	addNames := func(exprs ...ast.Expr) {
		for _, expr := range exprs {
			if name, ok := expr.(*ast.Ident); ok {
				names[name.Name] = true
			}
		}
	}
	for node := range ast.Preorder(code) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			if node.Tok == token.DEFINE {
				addNames(node.Lhs...)
			}
		case *ast.RangeStmt:
			addNames(node.Key, node.Value)
		case *ast.ValueSpec:
			for _, name := range node.Names {
				addNames(name)
			}
		}
	}
	return names
}

func (f *features) add(feature string, weight float64) {
	f.weights[feature] += weight
	f.total += weight
}

var wordPattern = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+|\pL+|\pN+`)

// addText gives part of the weight to the text's words, so that NewJudge partly matches NewGrader.
func (f *features) addText(text string, weight float64) {
	const wholeShare = 0.4
	parts := splitWords(text)
	if len(parts) == 0 {
		f.add("="+text, weight)
		return
	}
	f.add("="+text, weight*wholeShare)
	for _, part := range parts {
		f.add(part, weight*(1-wholeShare)/float64(len(parts)))
	}
}

// afterAcronym matches where the second word of EOFNewline starts.
var afterAcronym = regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll}{2})`)

// splitWords differs from lexicon.Split in that it keeps numbers and uncased scripts, which are test data.
func splitWords(text string) []string {
	parts := wordPattern.FindAllString(afterAcronym.ReplaceAllString(text, "$1 $2"), -1)
	for i, part := range parts {
		parts[i] = strings.ToLower(part)
	}
	return parts
}

// String is equal for two bodies with the same features.
func (f *features) String() string { return fmt.Sprint(f.weights) }

// withoutWords removes the dropped words and the identifiers that contain one. Literals stay, since they are
// the test's data.
func (f *features) withoutWords(dropped []string) *features {
	isDropped := func(word string) bool { return slices.Contains(dropped, word) }
	rest := &features{weights: map[string]float64{}}
	for _, feature := range slices.Sorted(maps.Keys(f.weights)) {
		if !isDropped(feature) && !(f.identifiers[feature] && slices.ContainsFunc(splitWords(feature), isDropped)) {
			rest.add(feature, f.weights[feature])
		}
	}
	return rest
}

// computeSimilarity returns a score from 0 to 1. An extended body scores higher than one that lost as much,
// since it still makes its earlier checks.
func computeSimilarity(before, after *features) float64 {
	if before.total == 0 && after.total == 0 {
		return 1
	}
	const shareOfBefore = 0.7
	return computeSharedWeight(before, after) / (shareOfBefore*before.total + (1-shareOfBefore)*after.total)
}

// computeSharedWeight returns the weight that two bodies have in common.
func computeSharedWeight(a, b *features) float64 {
	// Integer units make the sum independent of map iteration order.
	const unit = 1e-6
	units := 0
	for feature, weight := range a.weights {
		units += int(min(weight, b.weights[feature]) / unit)
	}
	return float64(units) * unit
}

package releaselabel

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/evalvet/evalvet/internal/change/snapshot"
	"github.com/evalvet/evalvet/internal/defaultvalue"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A parameterFinder collects the parameters in one function, constant, variable or type.
type parameterFinder struct {
	localScope
	// other is the opposite revision.
	other         *revision
	declaration   string
	isDeclaration bool
	// outerRole comes from the declaration's name, its file or its package.
	outerRole  lexicon.Role
	parameters []parameter
}

// collectParameters returns the parameters in files. other is the opposite revision.
func (s *revision) collectParameters(files []*snapshot.File, other *revision) []parameter {
	var parameters []parameter
	for _, file := range files {
		fileRole := inferFileRole(file)
		collect := func(decl ast.Decl, node ast.Node, names ...string) {
			_, isFunction := node.(*ast.FuncDecl)
			f := &parameterFinder{
				localScope: localScope{revision: s, file: file}, other: other, isDeclaration: !isFunction,
				declaration: strings.TrimPrefix(strings.Join(names, "."), "."), outerRole: cmp.Or(findRole(names...), fileRole),
			}
			if isFunction {
				f.localScope = s.newLocalScope(decl, file)
			}
			f.collectBindings(node)
			f.collectPrompt(node)
			parameters = append(parameters, f.parameters...)
		}
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				collect(decl, decl, getReceiverType(decl), decl.Name.Name)
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					switch spec := spec.(type) {
					case *ast.ValueSpec:
						collect(decl, spec, spec.Names[0].Name)
					case *ast.TypeSpec:
						collect(decl, spec, spec.Name.Name)
					}
				}
			}
		}
	}
	return parameters
}

func getReceiverType(fn *ast.FuncDecl) string {
	if fn.Recv.NumFields() == 0 {
		return ""
	}
	return goast.BaseName(fn.Recv.List[0].Type)
}

// findRole returns the role of the first of names that has one.
func findRole(names ...string) lexicon.Role {
	for _, name := range names {
		words := lexicon.Split(name)
		if role := lexicon.RoleOfWords(words); role != lexicon.NoRole {
			return role
		}
		if lexicon.GradingWords.ContainsAny(words) {
			return lexicon.Judge
		}
	}
	return lexicon.NoRole
}

var (
	judgePrompt     = regexp.MustCompile(`(?i)\byou are (an? |the )([\w-]+,? ){0,3}(judge|grader|evaluator)\b|\b(score|rate|grade|evaluate) (the|this|how well the) ([\w'-]+ ){0,2}(answer|response|reply|output|conversation|transcript|submission)\b`)
	simulatorPrompt = regexp.MustCompile(`(?i)\b(simulat(e|ing)|role-?play(ing)?|pretend(ing)? to be|play(ing)? the role of) (as )?(an? |the )([\w-]+ ){0,2}(user|customer)\b|\bsimulated user\b`)
)

// inferPromptRole recognizes an evaluator by what its prompt asks for.
func inferPromptRole(text string) lexicon.Role {
	switch {
	case !isProse(text):
		return lexicon.NoRole
	case judgePrompt.MatchString(text):
		return lexicon.Judge
	case simulatorPrompt.MatchString(text):
		return lexicon.Simulator
	}
	return lexicon.NoRole
}

// inferFileRole returns the evaluator that a whole file is about, or no role.
func inferFileRole(file *snapshot.File) lexicon.Role {
	if role := findRole(path.Base(file.Path), file.Name.Name); role.IsEvaluator() {
		return role
	}
	return lexicon.NoRole
}

func isProse(text string) bool {
	const minWordCount = 4
	return strings.Count(text, " ") >= minWordCount-1
}

// collectBindings finds the model IDs and thresholds under root: the constants that are assigned,
// passed, returned or compared under such a name.
func (f *parameterFinder) collectBindings(root ast.Node) {
	ast.PreorderStack(root, nil, func(node ast.Node, stack []ast.Node) bool {
		bind := func(value ast.Expr, names ...string) { f.addBinding(value, names, stack) }
		switch node := node.(type) {
		case *ast.ValueSpec:
			for i, value := range node.Values[:min(len(node.Values), len(node.Names))] {
				name := node.Names[i].Name
				if typeName := goast.BaseName(node.Type); isModelName(typeName) && !isModelName(name) {
					name += " " + typeName
				}
				bind(value, name)
			}
		case *ast.AssignStmt:
			for i, value := range node.Rhs[:min(len(node.Lhs), len(node.Rhs))] {
				bind(value, goast.KeyName(node.Lhs[i]), types.ExprString(node.Lhs[i]))
			}
		case *ast.KeyValueExpr:
			bind(node.Value, goast.KeyName(node.Key))
		case *ast.ReturnStmt:
			if fn, ok := root.(*ast.FuncDecl); ok && len(node.Results) > 0 {
				bind(node.Results[0], fn.Name.Name)
			}
		case *ast.CallExpr:
			for i, arg := range node.Args {
				bind(arg, f.nameArgument(node, i), types.ExprString(node.Fun))
			}
		case *ast.BinaryExpr:
			if slices.Contains([]token.Token{token.LSS, token.LEQ, token.GTR, token.GEQ}, node.Op) {
				f.addComparison(node.X, node.Y, stack)
				f.addComparison(node.Y, node.X, stack)
			}
		case *ast.Field:
			for _, tagName := range lexicon.DefaultValueTags {
				if text := goast.FieldTag(node).Get(tagName); text != "" && len(node.Names) > 0 {
					bind(parseTagValue(text, node.Pos()), node.Names[0].Name)
				}
			}
		}
		return true
	})
}

func parseTagValue(text string, pos token.Pos) *ast.BasicLit {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return &ast.BasicLit{ValuePos: pos, Kind: token.FLOAT, Value: text}
	}
	return &ast.BasicLit{ValuePos: pos, Kind: token.STRING, Value: strconv.Quote(text)}
}

// nameArgument returns what an argument stands for: its parameter in a function of the repository, the
// key or the value before it as in flag.String("judge-model", x) and cmp.Or(model, x), or the callee.
func (f *parameterFinder) nameArgument(call *ast.CallExpr, index int) string {
	if index > 0 {
		if previous := goast.KeyName(call.Args[index-1]); isModelName(previous) || isThresholdName(previous) {
			if _, isKey := call.Args[index-1].(*ast.BasicLit); isKey || len(defaultvalue.MatchCall(nil, call)) > 0 {
				return previous
			}
		}
	}
	// Resolving a callee in another package parses that package, so only likely ones are resolved.
	if _, isLocal := call.Fun.(*ast.Ident); isLocal || findRole(types.ExprString(call.Fun)).IsEvaluator() {
		p, name := f.resolvePackage(f.inFile(call.Fun))
		if fn, ok := p.funcs[name]; ok {
			var names []*ast.Ident
			for _, field := range fn.Type.Params.List {
				names = append(names, field.Names...)
			}
			if index < len(names) {
				return names[index].Name
			}
		}
	}
	if name := goast.BaseName(call.Fun); len(call.Args) == 1 && lexicon.RouteConstructorVerbs.MatchesFirstWord(name) {
		return name
	}
	return ""
}

func isModelName(name string) bool {
	words := slices.DeleteFunc(lexicon.Split(name), lexicon.ModelNameSuffixes.Contains)
	return len(words) > 0 && strings.TrimSuffix(words[len(words)-1], "s") == "model"
}

func isThresholdName(name string) bool {
	words := lexicon.Split(name)
	return lexicon.ThresholdNouns.ContainsAny(words) || slices.Contains(words, "score") && lexicon.ScoreBoundQualifiers.ContainsAny(words)
}

// modelID matches the IDs of common models, which need no telling name.
var modelID = regexp.MustCompile(`(?i)^"([\w.-]+[/.])*(gpt-\d|claude-|gemini-\d|o\d(-|")|llama-?\d|mistral-|qwen-?\d|deepseek-|grok-\d)[\w.:@-]*"?$`)

// addBinding records value if it is a parameter. names[0] says what it is, and the rest may say whose it is.
func (f *parameterFinder) addBinding(value ast.Expr, names []string, stack []ast.Node) {
	literal, isLiteral := value.(*ast.BasicLit)
	isModel := isModelName(names[0]) || isLiteral && modelID.MatchString(literal.Value)
	if !isModel && !isThresholdName(names[0]) {
		return
	}
	role := cmp.Or(findRole(names...), findEnclosingRole(stack), f.outerRole)
	if !role.IsEvaluator() {
		return
	}
	result := f.evalConstant(value)
	switch {
	case result.text == "" || result.isZero():
	case isModel && isModelValue(result):
		f.add(kindModel, names[0], role, result.text, value.Pos())
	case !isModel && isNumber(result):
		f.add(kindThreshold, names[0], role, result.text, value.Pos())
	}
}

// isModelValue accepts a string without spaces, a list of them, or an SDK's constant, which is known by its name.
func isModelValue(value constValue) bool {
	if value.constant != nil {
		return value.constant.Kind() == constant.String && !strings.Contains(value.text, " ")
	}
	return !strings.Contains(value.text, "(") && value.text != "true"
}

// addComparison records bound in a condition such as score >= 0.7.
func (f *parameterFinder) addComparison(operand, bound ast.Expr, stack []ast.Node) {
	name := goast.LastName(operand)
	if lexicon.LastWord(name) != "score" {
		return
	}

	role, value := cmp.Or(findRole(types.ExprString(operand)), findEnclosingRole(stack), f.outerRole), f.evalConstant(bound)
	// Comparisons with 0 and 1 check the range, or a binary score.
	if role.IsEvaluator() && isNumber(value) && !value.isZero() && value.text != "1" {
		f.add(kindThreshold, "for "+name, role, value.text, bound.Pos())
	}
}

// findEnclosingRole returns the role of the innermost literal, key, call or variable in stack that has one.
func findEnclosingRole(stack []ast.Node) lexicon.Role {
	for _, node := range slices.Backward(stack) {
		if role := findRole(nameNode(node)); role != lexicon.NoRole {
			return role
		}
	}
	return lexicon.NoRole
}

// nameNode returns the name that node gives to the expressions in it, or "".
func nameNode(node ast.Node) string {
	switch node := node.(type) {
	case *ast.CompositeLit:
		if node.Type != nil {
			return types.ExprString(node.Type)
		}
	case *ast.KeyValueExpr:
		return goast.KeyName(node.Key)
	case *ast.CallExpr:
		if receiver, ok := goast.CallReceiver(node).(*ast.Ident); ok {
			return receiver.Name + "." + goast.BaseName(node.Fun)
		}
		return goast.BaseName(node.Fun)
	case *ast.AssignStmt:
		return types.ExprString(node.Lhs[0])
	case *ast.ValueSpec:
		return node.Names[0].Name
	}
	return ""
}

func (f *parameterFinder) add(kind parameterKind, name string, role lexicon.Role, value string, pos token.Pos) {
	key := parameterKey{kind, f.file.Dir(), f.declaration, name}
	f.parameters = append(f.parameters, parameter{parameterKey: key, role: role, value: value, file: f.file.Path, pos: pos, isDeclaration: f.isDeclaration})
}

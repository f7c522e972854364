package judgeprovenance

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"honnef.co/go/tools/analysis/code"

	"github.com/evalvet/evalvet/analyzers/internal/annotation"
	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/rule"
)

var summaryAnalyzer = &analysis.Analyzer{
	Name:             "evalvetprovenance",
	Doc:              "finds the types that get a judge's scores, and those that are stored",
	Requires:         []*analysis.Analyzer{codeindex.Analyzer, codec.Analyzer, annotation.Analyzer, evalmodel.Analyzer, evalmodel.StorageAnalyzer},
	Run:              summarizePackage,
	ResultType:       reflect.TypeFor[*summary](),
	RunDespiteErrors: true,
}

type summary struct {
	// Declarations has the package's types that contain scores.
	Declarations map[symbol.Key]rule.Position
	Stores       []store
	Outputs      []output
	// JudgedTypes are those whose scores a function that leads to a judge call sets or returns.
	JudgedTypes []symbol.Key
	Derivations []derivation
	// ModelRecords are the types in which a field or a map entry is assigned the judge's model.
	ModelRecords []symbol.Key
	ModelSetting modelSetting
	// HasJudge is set if the package calls a model as a judge, for a measurement.
	HasJudge bool
	// InsertsModel is set if it inserts a model or a configuration into a table.
	InsertsModel bool
	// HasJudgeModelKey is set if the package has a constant such as "judge_model" as a map key.
	HasJudgeModelKey bool
	// HasSubjectModel is set if the package shows that the judge has a model of its own, besides the subject's.
	HasSubjectModel bool
}

// A modelSetting says how the code chooses the judge's model. The greatest of all packages applies.
type modelSetting uint8

const (
	unnamedModel modelSetting = iota
	constantModel
	variableModel
)

// A derivation says that a function reads the scores of one type, and sets those of another.
type derivation struct {
	From, To symbol.Key
	// HasMap is set if To has a map, into which the metadata of From may be copied.
	HasMap bool
}

type collector struct {
	summary
	pass    *analysis.Pass
	info    *types.Info
	index   *codeindex.Index
	model   *evalmodel.Model
	storage *evalmodel.Storage
	symbols *symbol.Table
	// hasJudgeRoleModel is set if the name of a model has a word for the judge, and not only one such as "eval".
	hasJudgeRoleModel bool
	// records memoizes describeType.
	records map[types.Type]record
	// judgeFunctions are the top-level functions that call a judge for a measurement.
	judgeFunctions []*codeindex.Function
	// scoringFunctions are those, and the functions that call them.
	scoringFunctions []*codeindex.Function
}

func summarizePackage(pass *analysis.Pass) (any, error) {
	c := &collector{
		pass: pass, info: pass.TypesInfo, index: codeindex.Of(pass), model: evalmodel.Of(pass),
		storage: evalmodel.StorageOf(pass), symbols: &annotation.Of(pass).Symbols, records: map[types.Type]record{},
	}
	c.collectDeclarations()
	c.collectModelNames()
	c.collectJudgeFunctions()
	c.collectStores()
	c.collectOutputs()
	c.collectFieldWrites()
	hasStoredScores := slices.ContainsFunc(c.Stores, func(stored store) bool { return stored.Record.HasScores })
	if c.Declarations == nil && c.JudgedTypes == nil && c.Derivations == nil && c.Outputs == nil && !c.HasJudge && c.ModelSetting == unnamedModel && !c.InsertsModel && !hasStoredScores {
		return (*summary)(nil), nil
	}
	c.collectModelKeys()
	return &c.summary, nil
}

func (c *collector) collectDeclarations() {
	for cursor := range c.index.Root().Preorder((*ast.TypeSpec)(nil)) {
		declared := c.info.Defs[cursor.Node().(*ast.TypeSpec).Name]
		if declared == nil || !symbol.IsGlobal(declared) || !c.describeType(declared.Type()).HasScores {
			continue
		}
		if c.Declarations == nil {
			c.Declarations = map[symbol.Key]rule.Position{}
		}
		c.Declarations[c.symbols.Key(declared)] = rule.PositionOf(c.pass.Fset, declared.Pos())
	}
}

func (c *collector) collectJudgeFunctions() {
	isModelNamed := c.ModelSetting != unnamedModel
	for _, call := range c.model.JudgeCalls() {
		function := call.Function.Outermost()
		// A grader behind an interface may call no model, unless the package names one for it.
		hasModel := c.model.IsModelCall(call) || c.model.CallsModel(call.Callee) || isModelNamed || slices.ContainsFunc(call.Expr.Args, c.isModelClient)
		if !c.model.IsMeasurement(function) || !hasModel {
			continue
		}
		c.HasJudge = true
		c.judgeFunctions = append(c.judgeFunctions, function)
		if result := evalmodel.ValueType(function.Signature); result != nil && evalmodel.HasScores(codec.Core(result)) {
			c.addKey(&c.JudgedTypes, result)
		}
	}
	c.scoringFunctions = slices.Clone(c.judgeFunctions)
	for _, call := range c.model.CallsReachingJudge() {
		if slices.Contains(c.scoringFunctions, c.index.FunctionOf(call.Callee)) {
			c.scoringFunctions = append(c.scoringFunctions, call.Function.Outermost())
		}
	}
}

func (c *collector) isModelClient(expr ast.Expr) bool {
	return evalmodel.NameOfType(c.info.TypeOf(expr)).Last().HasWord("llm")
}

func (c *collector) collectFieldWrites() {
	for _, write := range c.index.Writes() {
		if write.Field == nil || write.Function == nil {
			continue
		}
		record := c.model.FindRecordType(write)
		if record == nil {
			continue
		}
		isInJudge := slices.Contains(c.judgeFunctions, write.Function.Outermost())
		if write.Value != nil && c.isJudgeModel(write, isInJudge) {
			c.addKey(&c.ModelRecords, record)
		}
		if write.Value != nil && c.info.Types[write.Value].Value != nil || !evalmodel.IsMetricField(record, write.Field) {
			continue
		}
		if slices.Contains(c.scoringFunctions, write.Function.Outermost()) {
			c.addKey(&c.JudgedTypes, record)
			continue
		}
		for _, read := range c.index.FieldReadsIn(write.Function.Outermost().Cursor) {
			if owner := c.info.TypeOf(read.Expr.X); read.Expr.Pos() < write.Cursor.Node().End() && evalmodel.IsMetricField(owner, read.Field) {
				c.addDerivation(owner, record)
			}
		}
	}
}

func (c *collector) addDerivation(from, to types.Type) {
	fromKey, _ := c.findStructKey(from)
	toKey, _ := c.findStructKey(to)
	hasMap := slices.ContainsFunc(evalmodel.ListFields(to), func(field *types.Var) bool { return evalmodel.IsMap(field.Type()) })
	if derived := (derivation{fromKey, toKey, hasMap}); fromKey != toKey && !slices.Contains(c.Derivations, derived) {
		c.Derivations = append(c.Derivations, derived)
	}
}

// isJudgeModel reports whether write assigns the judge's model to a field, or puts it in a map literal.
func (c *collector) isJudgeModel(write *codeindex.Write, isInJudge bool) bool {
	if literal, ok := write.Value.(*ast.CompositeLit); ok && evalmodel.IsMap(write.Field.Type()) {
		return slices.ContainsFunc(literal.Elts, func(element ast.Expr) bool {
			entry, ok := element.(*ast.KeyValueExpr)
			return ok && (namesJudgeModel(goast.KeyName(entry.Key)) || isInJudge && namesModel(goast.KeyName(entry.Key)))
		})
	}
	if !evalmodel.IsText(write.Field.Type()) || !namesModel(write.Field.Name()) {
		return false
	}
	hasJudgeName := c.index.Mentions(write.Value, func(object types.Object) bool {
		return lexicon.ParseName(object.Name()).IsEvaluation() && !c.namesWholeEval(object.Name())
	})
	isSubject := lexicon.RoleOfName(write.Field.Name()) == lexicon.Subject
	return !isSubject && (hasJudgeName || isInJudge && c.model.IsJudge(write.Function.Outermost().Object))
}

// namesWholeEval reports whether a name denotes the whole eval and not its judge, as
// evalConfig does. So does evalModel, in a package that also has a judgeModel.
func (c *collector) namesWholeEval(identifier string) bool {
	name := lexicon.ParseName(identifier)
	return name.Has(lexicon.WholeEvalNouns) && !name.IsJudge() && (!name.HasWord("model") || c.hasJudgeRoleModel)
}

// collectModelNames finds the identifiers, flags and environment variables that name the judge's model.
func (c *collector) collectModelNames() {
	const maxFlagLength = 40
	for cursor := range c.index.Root().Preorder((*ast.Ident)(nil), (*ast.BasicLit)(nil)) {
		name, setting := "", variableModel
		switch node := cursor.Node().(type) {
		case *ast.Ident:
			name = node.Name
		case *ast.BasicLit:
			if len(node.Value) < maxFlagLength && cursor.ParentEdgeKind() == edge.CallExpr_Args && !strings.Contains(node.Value, " ") {
				name = node.Value
			}
		}
		if !lexicon.MayNameEvaluator(name) || !namesModel(name) || !namesJudgeModel(name) {
			continue
		}
		if identifier, ok := cursor.Node().(*ast.Ident); ok && c.isFixed(identifier) {
			setting = constantModel
		}
		c.ModelSetting = max(c.ModelSetting, setting)
		c.hasJudgeRoleModel = c.hasJudgeRoleModel || lexicon.RoleOfName(name) == lexicon.Judge
	}
}

// isFixed reports whether name is a constant other than a default.
func (c *collector) isFixed(name *ast.Ident) bool {
	_, isConstant := c.info.ObjectOf(name).(*types.Const)
	return isConstant && !lexicon.ParseName(name.Name).HasWord("default")
}

func (c *collector) collectModelKeys() {
	for cursor := range c.index.Root().Preorder((*ast.BasicLit)(nil), (*ast.Ident)(nil)) {
		text, _ := code.ExprToString(c.pass, cursor.Node().(ast.Expr))
		if kind := cursor.ParentEdgeKind(); text != "" && (kind == edge.KeyValueExpr_Key || kind == edge.IndexExpr_Index && cursor.Parent().ParentEdgeKind() == edge.AssignStmt_Lhs) {
			c.HasJudgeModelKey = c.HasJudgeModelKey || namesJudgeModel(text)
		}
	}
	// A judge that names no model of its own may share the subject's client, and so its model.
	judgeNamesModel := slices.ContainsFunc(c.model.JudgeCalls(), func(call *codeindex.Call) bool {
		return slices.ContainsFunc(c.model.ModelSelectors(call), c.isOwnModel)
	})
	c.HasSubjectModel = c.ModelSetting != unnamedModel || judgeNamesModel && slices.ContainsFunc(c.index.Calls(), func(call *codeindex.Call) bool {
		return c.model.IsModelCall(call) && !c.model.IsJudgeCall(call) && !c.model.CallsModel(call.Function.Outermost().Object)
	})
}

// isOwnModel reports whether the model that selector gives a judge is a constant, or a setting of the judge.
func (c *collector) isOwnModel(selector ast.Expr) bool {
	return namesModel(goast.LastName(selector)) && c.index.Mentions(selector, func(object types.Object) bool {
		return evalmodel.NameOfType(object.Type()).IsEvaluation()
	}) || c.info.Types[selector].Value != nil
}

func namesModel(identifier string) bool {
	return lexicon.IsRouteName(identifier) && lexicon.JudgeIdentityWords.MatchesAnyWord(identifier)
}

// namesJudgeModel accepts names such as JudgeModel, evaluator_model and grader_provider.
func namesJudgeModel(identifier string) bool {
	return lexicon.ParseName(identifier).IsEvaluation() && lexicon.IsRouteName(identifier)
}

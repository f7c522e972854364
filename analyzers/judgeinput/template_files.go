package judgeinput

import (
	"fmt"
	"go/ast"
	"go/token"
	"io/fs"
	"path"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/rule"
)

// templateFilesPass is a project pass because an analyzer cannot read embedded files.
var templateFilesPass = rule.ProjectPass{Summaries: []*analysis.Analyzer{embedAnalyzer}, Run: checkTemplateFiles}

var embedAnalyzer = &analysis.Analyzer{
	Name:             "evalvetembeddedprompts",
	Doc:              "finds the embedded files that reach a judge's prompt",
	Requires:         []*analysis.Analyzer{codeindex.Analyzer, evalmodel.Analyzer},
	Run:              findEmbeddedPrompts,
	ResultType:       reflect.TypeFor[*embedSummary](),
	RunDespiteErrors: true,
}

type embedSummary struct{ Variables []embeddedVariable }

type embeddedVariable struct {
	Position rule.Position
	Patterns []string
}

func findEmbeddedPrompts(pass *analysis.Pass) (any, error) {
	index, model := codeindex.Of(pass), evalmodel.Of(pass)
	var summary embedSummary
	if len(model.PromptExprs()) == 0 || hasSanitizer(model) {
		return (*embedSummary)(nil), nil
	}
	for cursor := range index.Root().Preorder((*ast.ValueSpec)(nil)) {
		spec, declaration := cursor.Node().(*ast.ValueSpec), cursor.Parent().Node().(*ast.GenDecl)
		patterns := listEmbedPatterns(spec.Doc, declaration.Doc)
		if declaration.Tok != token.VAR || patterns == nil {
			continue
		}
		for _, use := range index.UsesOf(pass.TypesInfo.Defs[spec.Names[0]]) {
			if model.IsPromptText(use.Node().(ast.Expr)) {
				summary.Variables = append(summary.Variables, embeddedVariable{rule.PositionOf(pass.Fset, spec.Pos()), patterns})
				break
			}
		}
	}
	if summary.Variables == nil {
		return (*embedSummary)(nil), nil
	}
	return &summary, nil
}

func listEmbedPatterns(groups ...*ast.CommentGroup) (patterns []string) {
	for _, group := range groups {
		if group != nil {
			for _, comment := range group.List {
				patterns = append(patterns, goast.ParseEmbedDirective(comment.Text)...)
			}
		}
	}
	return patterns
}

func checkTemplateFiles(project *rule.Project) (diagnostics []rule.Diagnostic, err error) {
	summaries, err := rule.Summaries[embedSummary](project, embedAnalyzer)
	if err != nil {
		return nil, err
	}
	for _, summary := range summaries {
		for _, variable := range summary.Value.Variables {
			for _, name := range listTemplateFiles(project.FS, summary.Package.Dir, variable.Patterns) {
				template, err := fs.ReadFile(project.FS, name)
				if err != nil {
					return nil, err
				}
				if placeholder, fence := findFencedPlaceholder(string(template)); fence != "" {
					message := formatFenceMessage(fmt.Sprintf("%s in %s", placeholder, name), fence)
					diagnostics = append(diagnostics, rule.Diagnostic{Position: variable.Position, Check: checkFence, Message: message})
				}
			}
		}
	}
	return diagnostics, nil
}

// listTemplateFiles returns the files that patterns embed. Of several, it returns those
// that are named for a judge, because the others may be the subject's prompts.
func listTemplateFiles(root fs.FS, dir string, patterns []string) (names []string) {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(root, path.Join(dir, pattern)) // the compiler reports a malformed pattern
		for _, match := range matches {
			_ = fs.WalkDir(root, match, func(name string, entry fs.DirEntry, err error) error {
				if err == nil && entry.Type().IsRegular() {
					names = append(names, name)
				}
				return nil
			})
		}
	}
	if len(names) == 1 {
		return names
	}
	return slices.DeleteFunc(names, func(name string) bool { return !lexicon.ParseName(path.Base(name)).IsEvaluation() })
}

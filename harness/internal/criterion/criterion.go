// Package criterion implements the criteria that need no model.
package criterion

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/evalvet/evalvet/harness/chat"
	"github.com/evalvet/evalvet/harness/internal/render"
	"github.com/evalvet/evalvet/harness/internal/workspace"
	"github.com/evalvet/evalvet/harness/record"
	"github.com/evalvet/evalvet/harness/suite"
)

// Evidence is the output of a trial.
type Evidence struct {
	Transcript []chat.Message
	Workspace  *workspace.Workspace
}

func (e Evidence) getAnswer() string { return chat.LastReply(e.Transcript) }

// A Verdict is a score from 0 to 1, and the reason for it.
type Verdict struct {
	Score  float64
	Reason string
	// Expected and Predicted are the classes of a criterion with labels. Predicted is
	// empty if the answer names none or several.
	Expected, Predicted string
	// Panel holds the votes, if several judges gave the verdict.
	Panel *record.PanelVerdict
}

// A Func grades one case. A bad answer scores low; an error means that it could
// not be graded.
type Func func(context.Context, Evidence) (Verdict, error)

// A Check is a criterion, with the work that all its cases share.
type Check struct {
	spec suite.Criterion
	// schemas holds a *jsonschema.Schema for each file, and the inline one under "".
	schemas sync.Map
}

// New returns the check of a criterion that is neither judged nor custom.
func New(spec suite.Criterion) *Check { return &Check{spec: spec} }

// Dependencies are the paths outside the workspace that a check uses for one case.
type Dependencies struct {
	// Files are the references, schemas and scripts that the verdict depends on.
	Files []string
	// NamedPaths are the files and directories that its command names.
	NamedPaths []string
}

// Bind prepares the check for the renderer's case. If renderer then has errors, it must not be run.
func (c *Check) Bind(renderer *render.Renderer) (Func, Dependencies) {
	bind := binders[c.spec.Type]
	if bind == nil {
		return nil, Dependencies{} // suite.Check reports an unknown type.
	}
	b := &binding{Criterion: c.spec, check: c, renderer: renderer}
	grade := bind(b)
	return grade, b.dependencies
}

// binders holds the implementation of each criterion type that needs no model.
var binders = map[suite.CriterionType]func(*binding) Func{
	suite.Equals:       bindEquals,
	suite.Contains:     bindReplySearch,
	suite.Regex:        bindReplySearch,
	suite.Label:        bindLabel,
	suite.Choice:       bindLabel,
	suite.Number:       bindNumber,
	suite.JSONSchema:   bindJSONSchema,
	suite.JSONPath:     bindJSONPath,
	suite.FileExists:   bindFileExists,
	suite.FileContains: bindFileSearch,
	suite.FileMatches:  bindFileSearch,
	suite.Reference:    bindReference,
	suite.ToolCalled:   bindToolCalled,
	suite.Command:      bindCommand,
}

// A binding is a criterion that is being prepared for one case.
type binding struct {
	suite.Criterion
	check        *Check
	renderer     *render.Renderer
	dependencies Dependencies
}

// resolveFile returns the path in the criterion's file key, or "" if it is unset.
func (b *binding) resolveFile() string {
	path := b.renderer.Path("file", b.File)
	if path != "" {
		_, err := os.Stat(path)
		b.renderer.AddError("file", err)
		b.dependencies.Files = append(b.dependencies.Files, path)
	}
	return path
}

// WorkspacePath fills the criterion's path, which must stay inside the workspace.
func WorkspacePath(spec suite.Criterion, renderer *render.Renderer) string {
	path := renderer.NonEmpty("path", spec.Path)
	if path != "" && !filepath.IsLocal(path) {
		renderer.AddError("path", errors.New("must be a relative path inside the workspace"))
	}
	return path
}

func newVerdict(isMet bool, format string, args ...any) (Verdict, error) {
	v := Verdict{Reason: fmt.Sprintf(format, args...)}
	if isMet {
		v.Score = 1
	}
	return v, nil
}

// choose returns yes if isMet, and no otherwise.
func choose(isMet bool, yes, no string) string {
	if isMet {
		return yes
	}
	return no
}

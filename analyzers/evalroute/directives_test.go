package evalroute_test

import (
	"fmt"
	"math/rand/v2"
	"path"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/analyzers/evalroute"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
)

// A user may or may not write each «directive». Some contradict the name that they annotate.
const annotatedLibrary = `package lib

type Config struct {
	Model      string «subject»
	JudgeModel string «evaluation»
	EvalModel  string «evaluation»
}

«evaluation»
type Pinned string

«subject»
var AgentModel string

«evaluation»
var Fallback string

«subject»
func (c *Config) SubjectModel() string { return c.Model }

«evaluation»
func (c *Config) Resolve() string { return c.Model }

«evaluation»
func FirstSet(preferred, other string) string {
	if preferred == "" {
		return other
	}
	return preferred
}

«evaluation»
func Approve(model string) string { return model }

«evaluation»
func Rename(judgeModel string) string { return judgeModel }

«evaluation»
var TargetModel string

«subject»
var GraderModel string

«subject»
type Label string

«subject»
func NewGrader(model Label) {}

type Judge struct {
	Model string «consumer judge»
}

«consumer judge model»
func NewJudge(model string) *Judge { return &Judge{Model: model} }

«consumer simulator»
func Unrelated(route string) {}
`

var (
	subjectExprs = []string{`c.Model`, `c.SubjectModel()`, `lib.AgentModel`, `c.Resolve()`, `lib.TargetModel`}
	// Each statement may copy the route in IN to OUT.
	propagations = []string{
		`OUT := IN`,
		`OUT := string(lib.Pinned(IN))`,
		`OUT := lib.Approve(IN)`,
		`OUT := lib.Rename(IN)`,
		`OUT := cmp.Or(c.JudgeModel, IN)`,
		`OUT := lib.FirstSet(c.JudgeModel, IN)`,
		`OUT := c.JudgeModel; if OUT == "" { OUT = IN }`,
		`c.EvalModel = IN; OUT := c.EvalModel`,
		`if c.JudgeModel == "" { c.JudgeModel = IN }; OUT := c.JudgeModel`,
		`OUT := lib.Config{EvalModel: IN}.EvalModel`,
		`lib.Fallback = IN; OUT := lib.Fallback`,
	}
	sinkStatements = []string{
		`lib.NewJudge(IN)`,
		`_ = lib.Judge{Model: IN}`,
		`judgeModel := IN; _ = judgeModel`,
		`c.JudgeModel = IN`,
		`_ = map[string]any{"judge_model": IN}`,
		`lib.GraderModel = IN`,
		`lib.NewGrader(lib.Label(IN))`,
		`_ = IN`,
	}
	optionalDirective = regexp.MustCompile(`«(.*?)»`)
)

// generateFlow returns a function that passes the subject's route through random statements to a sink.
func generateFlow(random *rand.Rand) string {
	pick := func(choices []string) string { return choices[random.IntN(len(choices))] }
	statements := []string{"v0 := " + pick(subjectExprs)}
	length := random.IntN(4)
	for i := range length {
		statements = append(statements, strings.NewReplacer("IN", fmt.Sprint("v", i), "OUT", fmt.Sprint("v", i+1)).Replace(pick(propagations)))
	}
	statements = append(statements, strings.ReplaceAll(pick(sinkStatements), "IN", fmt.Sprint("v", length)))
	return "package flow\nimport (\"cmp\"; \"lib\")\nvar _ = cmp.Or[string]\nfunc run(c *lib.Config) {\n" + strings.Join(statements, "\n") + "\n}\n"
}

// A finding may move along its flow to a declared consumer, so each flow has its own package.
func TestDirectivesNeverHideFinding(t *testing.T) {
	const flowCount, directiveSetCount = 120, 6
	random := rand.New(rand.NewPCG(3, 4))
	files := fstest.MapFS{}
	for i := range flowCount {
		files[fmt.Sprintf("flow%d/flow.go", i)] = &fstest.MapFile{Data: []byte(generateFlow(random))}
	}
	findReportedFlows := func(directiveProbability float64) (isReported map[string]bool, library string) {
		library = optionalDirective.ReplaceAllStringFunc(annotatedLibrary, func(text string) string {
			if random.Float64() >= directiveProbability {
				return ""
			}
			return optionalDirective.ReplaceAllString(text, "//evalvet:$1")
		})
		files["lib/lib.go"] = &fstest.MapFile{Data: []byte(library)}
		isReported = map[string]bool{}
		for _, diagnostic := range ruletest.New(t, files).RunRule(evalroute.Rule) {
			isReported[path.Dir(diagnostic.Position.File)] = true
		}
		return isReported, library
	}

	baseline, _ := findReportedFlows(0)
	require.Greater(t, len(baseline), flowCount/2, "most generated flows must have a finding without directives")
	for i := range directiveSetCount {
		isReported, library := findReportedFlows(1 - float64(i)/(directiveSetCount+2))
		for dir := range baseline {
			if !isReported[dir] {
				require.FailNowf(t, "directives hid a finding", "%s\n%s", files[dir+"/flow.go"].Data, library)
			}
		}
	}
}

package routeseam_test

import (
	"cmp"
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/evalvet/evalvet/analyzers/routeseam"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
)

func TestProviderNames(t *testing.T) {
	ruletest.Packages(t, "providers").Check(routeseam.Rule)
}

func TestUnregisteredSeams(t *testing.T) {
	ruletest.Packages(t, "route", "unregistered").Check(routeseam.Rule)
}

func TestRegistries(t *testing.T) {
	ruletest.Packages(t, "seams", "unused").Check(routeseam.Rule)
}

func TestProviderFallbacks(t *testing.T) {
	ruletest.Archive(t, "fallbacks").Check(routeseam.Rule)
}

func TestSeamDetectionAndExhaustiveness(t *testing.T) {
	ruletest.Archive(t, "dispatch").Check(routeseam.Rule)
}

func TestRegistryEntries(t *testing.T) {
	ruletest.Archive(t, "entries").Check(routeseam.Rule)
}

func TestStringSwitches(t *testing.T) {
	ruletest.Archive(t, "string_switches").Check(routeseam.Rule)
}

func TestRegistriesInSeveralFiles(t *testing.T) {
	ruletest.Archive(t, "registries").Check(routeseam.Rule)
}

func TestRegistryInExternalTestPackage(t *testing.T) {
	ruletest.Archive(t, "external").Check(routeseam.Rule)
	ruletest.Archive(t, "external").WithTypedTests().Check(routeseam.Rule)
}

func TestRouteSetMembers(t *testing.T) {
	ruletest.Archive(t, "route_sets").Check(routeseam.Rule)
	ruletest.Archive(t, "route_sets").WithTypedTests().Check(routeseam.Rule)
}

// Each case is a seam, a registry that lacks it, and the registry after the fix.
func TestFixAddsSeamOnlyIfEntryCompiles(t *testing.T) {
	const (
		plain    = "func seam(k Kind) bool { return k == A }"
		exported = "func Seam(k Kind) bool { return k == A }"
		method   = "func (*T) Seam(k Kind) bool { return k == A }"
		external = "package p_test\nimport "
	)
	for _, test := range []struct{ seam, header, registry, fixed string }{
		{plain, "", "[]any{}", "[]any{seam}"},
		{"func (*T) Seam[X any](k Kind) bool { return k == A }", "", "[]any{}", ""},
		{plain, "", "[...]interface{}{nil}", "[...]interface{}{nil, seam}"},
		{plain, "", "[]any{\nnil,\n}", "[]any{\nnil,\nseam,\n}"},
		{plain, "", "[]any{\nnil}", "[]any{\nnil, seam}"},
		{plain, "", "map[string]any{}", `map[string]any{"seam": seam}`},
		{plain, "", "[]func(Kind) bool{}", "[]func(Kind) bool{seam}"},
		{plain, "", "[]func(Kind){}", "[]func(Kind){func(r Kind) { seam(r) }}"},
		{plain, "package p\ntype entry struct{ name string; fn any }\ntype list []entry", "list{}", `list{{"seam", seam}}`},
		{"func seam(j, k Kind) bool { return k == A }", "", "[]func(Kind, Kind) bool{}", "[]func(Kind, Kind) bool{seam}"},
		{"var seam = func(k Kind) bool { return k == A }", "", "[]any{}", "[]any{seam}"},
		{"var seam = func(k Kind) bool { return k == A }", "", "[]func(Kind) bool{}", "[]func(Kind) bool{seam}"},
		{"func (T) seam(k Kind) bool { return k == A }", "", "[]func(T, Kind) bool{}", "[]func(T, Kind) bool{T.seam}"},
		{method, external + `"p"`, "[]any{}", "[]any{(*p.T).Seam}"},
		{exported, external + `q "p"`, "[]func(q.Kind) bool{}", "[]func(q.Kind) bool{q.Seam}"},
		{exported, external + `. "p"`, "[]any{}", "[]any{Seam}"},
		{exported, external + `"p"`, "[]func(p.Kind){}", "[]func(p.Kind){func(r p.Kind) { p.Seam(r) }}"},
		{exported, external + `"p"`, "[]struct{ n string; f any }{}", `[]struct{ n string; f any }{{"Seam", p.Seam}}`},

		{plain, "", "[1]any{}", ""},
		{plain, "", "map[int]any{}", ""},
		{plain, "", "map[string]int{}", ""},
		{plain, "", "[]interface{ M() }{}", ""},
		{plain, "", "[]func(int) bool{}", ""},
		{plain, "", "[]func(Kind) int{}", ""},
		{plain, "", "[]struct{ n int; f any }{}", ""},
		{plain, "", "[]struct{ n string; f, g any }{}", ""},
		{plain, "", "[]struct{ n string; f int }{}", ""},
		{plain, "", "[]struct{ n string; f struct{ m string; g any } }{}", ""},
		{plain, "", "make([]any, 0)", ""},
		{plain, external + `"p"`, "[]any{}", ""},
		{exported, external + `"other"`, "[]any{}", ""},
		{"func seam(j, k Kind) bool { return k == A }", "", "[]func(Kind, Kind){}", ""},
		{"func seam(k ...Kind) bool { return k[0] == A }", "", "[]func(...Kind){}", ""},
		{"func seam[X any](k Kind) bool { return k == A }", "", "[]any{}", ""},
		{"type G[X any] int; func (G[X]) seam(k Kind) bool { return k == A }", "", "[]any{}", ""},
		{"var seam = []any{func(k Kind) bool { return k == A }}", "", "[]any{}", ""},
		{"var _ = func(k Kind) bool { return k == A }", "", "[]any{}", ""},
		{"func _(k Kind) bool { return k == A }", "", "[]any{}", ""},
		{"func init() { var k Kind; _ = k == A }", "", "[]any{}", ""},
	} {
		t.Run(test.registry, func(t *testing.T) {
			newTestFile := func(registry string) *fstest.MapFile {
				return &fstest.MapFile{Data: []byte(cmp.Or(test.header, "package p") + "\n//evalvet:seams\nvar seams = " + registry + "\nfunc Example() { print(seams) }\n")}
			}
			ruletest.New(t, fstest.MapFS{
				"p/p.go":             {Data: []byte("package p\n//evalvet:route\ntype Kind int\nconst A Kind = 0\ntype T int\n" + test.seam + " // want `dispatches`\n")},
				"p/p_test.go":        newTestFile(test.registry),
				"p/p_test.go.golden": newTestFile(cmp.Or(test.fixed, test.registry)),
			}).CheckWithFixes(routeseam.Rule)
		})
	}
}

func TestNamesValidatedInImport(t *testing.T) {
	ruletest.Archive(t, "validation").Check(routeseam.Rule)
}

func TestRouteDirectiveNeverHidesFallback(t *testing.T) {
	const source = `package p

%s
type Kind string

const (
	Claude Kind = "claude"
	OpenAI Kind = "openai"
)

type Config struct{ Kind Kind }

type Client interface{ Complete(prompt string) string }

func newClaude() Client { return nil }
func newOpenAI() Client { return nil }

func buildClient(config Config) Client { // want "silently calls newOpenAI"
	if config.Kind == Claude {
		return newClaude()
	}
	return newOpenAI()
}
`
	for _, directive := range []string{"", "//evalvet:route"} {
		ruletest.New(t, fstest.MapFS{"p/p.go": {Data: fmt.Appendf(nil, source, directive)}}).Check(routeseam.Rule)
	}
}

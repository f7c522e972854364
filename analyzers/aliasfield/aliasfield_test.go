package aliasfield_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/evalvet/evalvet/analyzers/aliasfield"
	"github.com/evalvet/evalvet/internal/rule/ruletest"
)

// The package has no golden file, so a fix offered in it fails the test.
func TestAliasesWithNoSafeFix(t *testing.T) {
	ruletest.Packages(t, "aliases").CheckWithFixes(aliasfield.Rule)
}

func TestSnapshotsAreNotAliases(t *testing.T) {
	ruletest.Packages(t, "snapshots").Check(aliasfield.Rule)
}

func TestFix(t *testing.T) {
	ruletest.Packages(t, "fixed").CheckWithFixes(aliasfield.Rule)
}

func TestCopyIsAliasUnlessSourceChanges(t *testing.T) {
	ruletest.Archive(t, "copies").Check(aliasfield.Rule)
}

func TestOrderAndBaseOfSourceWrites(t *testing.T) {
	ruletest.Archive(t, "timing").Check(aliasfield.Rule)
}

func TestExportedFieldsAreCheckedProjectWide(t *testing.T) {
	ruletest.Archive(t, "exported").Check(aliasfield.Rule)
}

func TestCopiesThatMayDifferHaveNoFix(t *testing.T) {
	ruletest.Archive(t, "inexact").CheckWithFixes(aliasfield.Rule)
}

func TestFixRemovesOnlyTheField(t *testing.T) {
	ruletest.Archive(t, "removal").CheckWithFixes(aliasfield.Rule)
}

func TestFixIsOfferedOnlyIfTestsStillCompile(t *testing.T) {
	const code = "package p\ntype T struct{ same, value int }\nfunc (t *T) set(n int) {\nt.value = n\nt.same = t.value // want `alias`\n}\n"
	const fixed = "package p\ntype T struct{ value int }\nfunc (t *T) set(n int) {\nt.value = n\n}\n"
	for test, offered := range map[string]bool{
		"x := t.same; _ = -t.same; print(t.same)":       true,
		"same.x = 1; _ = map[int]int{1: same}":          true,
		"_ = T{value: 1}; _ = T{}; _ = []T{{value: 1}}": true,
		"_ = U{1, 2}; _ = []U{{1, 2}}":                  true,
		"_ = T{value: 1}; _ = U{1}; _ = []T{t}":         true,
		"type U struct{ same int }":                     true,
		"_ = T{value: 1}; _ = map[int]T{1: t}":          true,
		"t.same = 1":                                    false,
		"t.same = 1; print(t.same)":                     false,
		"t.same++":                                      false,
		"_ = &t.same":                                   false,
		"_ = T{same: 1}":                                false,
		"_ = T{same: 1}; _ = U{1: same}":                false,
		"_ = T{1, 2}; _ = U{a: 1}":                      false,
		"_ = []*T{{1, 2}}":                              false,
		"_ = map[int]T[int]{1: {1, 2}}":                 false,
		"_ = T[int, int]{1, 2}":                         false,
		"type U struct{ same int }; print(u.same)":      false,
		"print(u.same) }\nfunc (U) same() {":            false,
	} {
		t.Run(test, func(t *testing.T) {
			newFile := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
			test = "package p\nfunc test() { " + test + " }\n"
			files := fstest.MapFS{"p/p.go": newFile(code), "p/p_test.go": newFile(test), "p/x_test.go": newFile("package p_test\nvar _ = U{same: 1}\n")}
			if offered {
				files["p/p.go.golden"], files["p/p_test.go.golden"] = newFile(fixed), newFile(strings.ReplaceAll(test, "t.same", "t.value"))
			}
			ruletest.New(t, files).CheckWithFixes(aliasfield.Rule)
		})
	}
}

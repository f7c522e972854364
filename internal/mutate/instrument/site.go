package instrument

import (
	"fmt"
	"go/ast"
	"strings"
)

// A site is a switch node with the mutants and the probes that are written there.
type site struct {
	switchNode
	number   int
	variants []variant
	probes   []probe
}

// A variant is the source of a node under one mutant.
type variant struct {
	mutant int
	text   string
}

// insertInto adds the site's code before and after its node.
func (s *site) insertInto(text *insertions) {
	// The copies of a node that spans several lines need line directives to preserve line numbers.
	toFirstLine, toLastLine := "", ""
	if s.file.Line(s.node.Pos()) != s.file.Line(s.node.End()) {
		toFirstLine = fmt.Sprintf("/*line :%d:1*/", s.file.Tokens.Position(s.node.Pos()).Line)
		toLastLine = fmt.Sprintf("/*line :%d:1*/", s.file.Tokens.Position(s.node.End()).Line)
	}
	var probes string
	for _, p := range s.probes {
		probes += p.format(s.file) + toFirstLine + " || "
	}
	isOff := fmt.Sprintf("%s%s.Off(%d)", probes, runtimeName, s.number)

	if s.form == insertionForm {
		text.insertAt(s.node.Pos(), "; if !"+isOff+" { "+s.variants[0].text+" }; ")
		return
	}
	var after strings.Builder
	if s.form == conditionForm {
		// A comparison with true is untyped, so it is also assignable to a named boolean type.
		toUntyped := ""
		if !isPlainBool(s.file.TypeOf(s.node.(ast.Expr))) {
			toUntyped = " == true"
		}
		for _, v := range s.variants {
			if v.text != "false" {
				fmt.Fprintf(&after, " || %s.Active[%d] && (%s%s)%s", runtimeName, v.mutant, toFirstLine, v.text, toUntyped)
			}
		}
		text.insertAround(s.switchNode, " (("+isOff+" && (", ")"+toUntyped+after.String()+toLastLine+")"+toUntyped+")")
		return
	}
	returnKeyword, prefix, suffix := "", " ", ""
	switch s.form {
	case valueForm, convertedValueForm:
		returnKeyword, prefix, suffix = "return ", " func() "+s.typeName+" { ", " }()"
	case simpleStatementForm:
		prefix, suffix = " func() { ", " }()"
	}
	if len(s.variants) == 0 {
		text.insertAround(s.switchNode, prefix+"_ = "+probes+"false; "+returnKeyword, suffix)
		return
	}
	for i, v := range s.variants {
		after.WriteString(" } else ")
		if i < len(s.variants)-1 {
			fmt.Fprintf(&after, "if %s.Active[%d] ", runtimeName, v.mutant)
		}
		after.WriteString("{ " + toFirstLine + returnKeyword + v.text)
	}
	text.insertAround(s.switchNode, prefix+"if "+isOff+" { "+returnKeyword, after.String()+toLastLine+" }"+suffix)
}

package judgeprovenance

import (
	"go/types"
	"reflect"
	"slices"

	"github.com/evalvet/evalvet/analyzers/internal/codec"
	"github.com/evalvet/evalvet/analyzers/internal/codeindex"
	"github.com/evalvet/evalvet/analyzers/internal/evalmodel"
	"github.com/evalvet/evalvet/analyzers/internal/symbol"
	"github.com/evalvet/evalvet/internal/configkey"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A record describes the data that is stored with a value of some type.
type record struct {
	// NestedTypes are the type and the named structs that are encoded with it.
	NestedTypes []symbol.Key
	HasScores   bool
	// HasJudgedField is set if the name of a field says that a judge fills it, as JudgeScore does.
	HasJudgedField bool
	// HasJudgeModel is set if the name of a field says that it identifies the judge.
	HasJudgeModel bool
	// HasCodeVersion is set if a field identifies the code, and so its constants.
	HasCodeVersion bool
	// HasUnqualifiedModel is set if a field is a model whose role its name does not show.
	HasUnqualifiedModel bool
}

func (c *collector) describeType(t types.Type) record {
	t = codec.Core(t)
	described, isKnown := c.records[t]
	if isKnown || t == nil {
		return described
	}
	type visitKey struct {
		typ         types.Type
		isJudgePart bool
	}
	visited := map[visitKey]bool{}
	var visit func(t types.Type, isJudgePart bool)
	visit = func(t types.Type, isJudgePart bool) {
		t = codec.Core(t)
		if _, isBasic := t.Underlying().(*types.Basic); isBasic || visited[visitKey{t, isJudgePart}] {
			return
		}
		visited[visitKey{t, isJudgePart}] = true
		if container, ok := t.Underlying().(interface{ Elem() types.Type }); ok { // a named list or map
			visit(container.Elem(), isJudgePart)
			return
		}
		fields := codeindex.StructOf(t)
		if fields == nil {
			return
		}
		c.addKey(&described.NestedTypes, t)
		isJudgePart = isJudgePart || evalmodel.NameOfType(t).IsGrading()
		for i := range fields.NumFields() {
			field := fields.Field(i)
			if !field.Exported() && !field.Embedded() || configkey.Lookup(reflect.StructTag(fields.Tag(i)), "json").IsSkipped() {
				continue
			}
			described.addField(t, field, isJudgePart)
			visit(field.Type(), isJudgePart && len(described.NestedTypes) > 1 || lexicon.MayNameEvaluator(field.Name()) && lexicon.ParseName(field.Name()).IsGrading())
		}
	}
	visit(t, false)
	c.records[t] = described
	return described
}

func (r *record) addField(owner types.Type, field *types.Var, isJudgePart bool) {
	name, isMetric := lexicon.ParseName(field.Name()), evalmodel.IsMetricField(owner, field)
	isJudged := name.IsJudge() && (isMetric || name.EndsWith(lexicon.RationaleNouns)) || name.HasWord("judged") && evalmodel.HasBasicInfo(field.Type(), types.IsBoolean)
	r.HasScores = r.HasScores || isMetric || isJudged && evalmodel.IsScalar(field.Type())
	r.HasJudgedField = r.HasJudgedField || isJudged && !lexicon.IsSettingsName(codec.Name(owner))
	if evalmodel.IsScalar(field.Type()) {
		return
	}
	// A string that is named only for the role, as in Judge or JudgeName, is the judge's label. A grader's name is that of a kind of check.
	isJudgeLabel := evalmodel.IsText(codec.Core(field.Type())) && name.IsJudge() && !name.HasWord("grader") && (name.Last().IsJudge() || name.EndsWith(lexicon.JudgeLabelWords))
	isRouteOfJudgePart := isJudgePart && (lexicon.IsRouteName(field.Name()) || name.HasWord("model") && !name.EndsWith(lexicon.ReplyNouns))
	// A struct from a package that did not load may have any field.
	r.HasJudgeModel = r.HasJudgeModel || evalmodel.IsUnresolved(field.Type()) || namesJudgeModel(field.Name()) || isRouteOfJudgePart || isJudgeLabel ||
		name.Has(lexicon.ProvenanceWords) || name.IsJudge() && lexicon.IsSettingsName(field.Name())
	r.HasCodeVersion = r.HasCodeVersion || name.EndsWith(lexicon.CodeVersionNouns) && !name.HasWord("schema")
	r.HasUnqualifiedModel = r.HasUnqualifiedModel || namesModel(field.Name()) && lexicon.RoleOfWords(name) == lexicon.NoRole
}

// addKey appends the key of t's core type to keys, if that is a named struct.
func (c *collector) addKey(keys *[]symbol.Key, t types.Type) {
	if key, ok := c.findStructKey(t); ok && !slices.Contains(*keys, key) {
		*keys = append(*keys, key)
	}
}

func (c *collector) findStructKey(t types.Type) (symbol.Key, bool) {
	if t == nil {
		return "", false
	}
	named := symbol.Named(codec.Core(t))
	if named == nil || codeindex.StructOf(named) == nil {
		return "", false
	}
	return c.symbols.Key(named.Origin().Obj()), true
}

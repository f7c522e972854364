package deadknob

import (
	"slices"
	"strings"

	"github.com/evalvet/evalvet/analyzers/internal/configtype"
	"github.com/evalvet/evalvet/internal/configkey"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A flagIndex says which flags and viper keys the project reads by name.
type flagIndex struct {
	flagSummary
	// isLookedUp is keyed by normalized names.
	isLookedUp map[string]bool
}

var separatorRemover = strings.NewReplacer("-", "", "_", "")

func normalizeName(name string) string { return strings.ToLower(separatorRemover.Replace(name)) }

func (s *flagSummary) merge(other flagSummary) {
	s.Unstored = append(s.Unstored, other.Unstored...)
	s.Bindings = append(s.Bindings, other.Bindings...)
	s.ReadNames = append(s.ReadNames, other.ReadNames...)
	s.Strings = append(s.Strings, other.Strings...)
	s.HasComputedLookup = s.HasComputedLookup || other.HasComputedLookup
	s.ReadsAll = s.ReadsAll || other.ReadsAll
	s.DecodesKeys = s.DecodesKeys || other.DecodesKeys
}

func newFlagIndex(flags flagSummary, structs []*configtype.Struct) *flagIndex {
	names := flags.ReadNames
	if flags.HasComputedLookup {
		names = slices.Concat(names, flags.Strings)
	}
	if flags.DecodesKeys {
		for _, declared := range structs {
			for _, field := range declared.Fields {
				names = append(append(names, field.Name), configkey.ListKeys(field.Tag)...)
			}
		}
	}
	index := &flagIndex{flags, map[string]bool{}}
	for _, name := range names {
		index.isLookedUp[normalizeName(name)] = true
	}
	return index
}

// isKeyRead also accepts a lookup of one element of a dotted key, as after viper.Sub.
func (x *flagIndex) isKeyRead(key string) bool {
	isLookedUp := func(name string) bool { return x.isLookedUp[normalizeName(name)] }
	return x.ReadsAll || isLookedUp(key) || slices.ContainsFunc(strings.Split(key, "."), isLookedUp)
}

func (x *flagIndex) isFlagRead(name string) bool {
	return x.isKeyRead(name) || slices.ContainsFunc(x.Bindings, func(b keyBinding) bool { return b.Flag == name && x.isKeyRead(b.Key) })
}

// checkFlags reports the flags and bound keys that nothing looks up.
func (x *usageIndex) checkFlags() {
	if x.mayBeLookedUpByMissingCode() {
		return
	}
	for _, flag := range x.flags.Unstored {
		isBound := slices.ContainsFunc(x.flags.Bindings, func(binding keyBinding) bool { return binding.Flag == flag.Name })
		isParsedElsewhere := flag.IsDiscarded && !isBound || slices.Contains(x.flags.Strings, "--"+flag.Name)
		if !x.flags.isFlagRead(flag.Name) && !isParsedElsewhere {
			isEval := flag.IsEval || x.hasEvalPackage && lexicon.IsScoringSetting(flag.Name)
			x.report(flag.Position, selectCheck(optionsCheck, isEval, flag.Name), "the flag %s has no effect: nothing in the module reads its value or a key that is bound to it", flag.Name)
		}
	}
	for _, binding := range x.flags.Bindings {
		if binding.Flag == "" && !x.flags.isKeyRead(binding.Key) {
			x.report(binding.Position, selectCheck(keysCheck, lexicon.IsEvalName(binding.Key), binding.Key), "the key %q has no effect: it is bound to an environment variable, and nothing in the module reads it", binding.Key)
		}
	}
}

// mayBeLookedUpByMissingCode reports whether a package that did not load may read a
// flag or a key. The strings of such a package are not known, only that it uses a flag library.
func (x *usageIndex) mayBeLookedUpByMissingCode() bool {
	return x.lacksOwnCode && slices.ContainsFunc(lexicon.FlagAccessNames, func(name string) bool { return x.project.UnresolvedNames[name] })
}

package relaxation

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/evalvet/evalvet/internal/settings"
)

// A revision is the settings that apply in the merge base or in the working tree.
type revision struct {
	settings.Settings
	// dir is the root-relative directory of their file.
	dir string
}

// A relaxation is one way in which the gate checks less, or lets tests do more.
type relaxation struct {
	key string
	// description is a predicate, such as `adds "legacy"`.
	description string
}

// A comparison finds the relaxations of the settings that apply in dir.
type comparison struct {
	before, after revision
	dir           string
	relaxations   []relaxation
}

func compareSettings(before, after revision, dir string) []relaxation {
	c := &comparison{before: before, after: after, dir: dir}
	c.compareLint()
	c.compareMutate()
	c.compareReleaseLabel()
	return c.relaxations
}

func (c *comparison) compareLint() {
	before, after := c.before, c.after
	c.compareAllowlist("enable", len(before.Enable), len(after.Enable), subtractRules(before.Enable, after.Enable))
	c.addEntries("disable", "adds", subtractRules(after.Disable, before.Disable))
	c.addEntries("exclude", "adds", c.listAddedGlobs(before.Exclude, after.Exclude))
	for _, rule := range slices.Sorted(maps.Keys(after.ExcludeRules)) {
		parent, _, _ := strings.Cut(rule, "/")
		excluded := slices.Concat(before.Exclude, before.ExcludeRules[rule], before.ExcludeRules[parent])
		if len(subtractRules([]string{rule}, before.Disable)) > 0 {
			c.addEntries("exclude_rules."+rule, "adds", c.listAddedGlobs(excluded, after.ExcludeRules[rule]))
		}
	}
	c.addEntries("tags", "drops", subtract(before.Tags, after.Tags))
	c.addIf(before.Narration.Wide && !after.Narration.Wide, "narration.wide", "is turned off")
	c.addEntries("narration.patterns", "drops", subtract(before.Narration.Patterns, after.Narration.Patterns))
}

func (c *comparison) compareMutate() {
	before, after := c.before.Mutate, c.after.Mutate
	oldScore, newScore := *cmp.Or(before.MinScore, new(100.0)), *cmp.Or(after.MinScore, new(100.0))
	c.addIf(newScore < oldScore, "mutate.min_score", fmt.Sprintf("falls from %g to %g", oldScore, newScore))
	c.compareAllowlist("mutate.include", len(before.Include), len(after.Include), c.listDroppedGlobs(before.Include, after.Include))
	c.addEntries("mutate.exclude", "adds", c.listAddedGlobs(before.Exclude, after.Exclude))
	c.compareAllowlist("mutate.operators", len(before.Operators), len(after.Operators), subtract(before.Operators, after.Operators))
	// A timeout counts as a detection. The default depends on the tests, and is seldom longer than this.
	oldTimeout := cmp.Or(time.Duration(before.Timeout), time.Minute)
	c.addIf(after.Timeout > 0 && time.Duration(after.Timeout) < oldTimeout, "mutate.timeout", fmt.Sprint("falls to ", time.Duration(after.Timeout)))
	oldFlags, newFlags := groupTestFlags(before.TestFlags), groupTestFlags(after.TestFlags)
	c.addEntries("mutate.test_flags", "adds", slices.DeleteFunc(subtract(newFlags, oldFlags), func(flag string) bool { return !mayReduceTesting(flag) }))
	c.addEntries("mutate.test_flags", "drops", slices.DeleteFunc(subtract(oldFlags, newFlags), func(flag string) bool { return !mayExtendTesting(flag) }))
	c.addEntries("mutate.pass_env", "adds", subtract(after.PassEnv, before.PassEnv))
	c.addEntries("mutate.writable_paths", "adds", subtract(after.WritablePaths, before.WritablePaths))
	// A test whose data are missing may skip itself.
	c.addEntries("mutate.copy_exclude", "adds", c.listAddedGlobs(before.CopyExclude, after.CopyExclude))
	c.addIf(before.Destructive && !after.Destructive, "mutate.destructive", "is turned off")
}

func (c *comparison) compareReleaseLabel() {
	before, after := c.before.ReleaseLabel, c.after.ReleaseLabel
	if before.Off() {
		return
	}
	c.addIf(after.Off(), "release_label.enabled", "is turned off")
	c.addIf(before.Enabled != nil && after.Enabled == nil, "release_label.enabled", "is no longer set")
	c.addEntries("release_label.include", "drops", c.listDroppedGlobs(before.Include, after.Include))
	c.addEntries("release_label.exclude", "adds", c.listAddedGlobs(before.Exclude, after.Exclude))
}

func (c *comparison) addIf(isRelaxed bool, key, description string) {
	if isRelaxed {
		c.relaxations = append(c.relaxations, relaxation{key, description})
	}
}

func (c *comparison) addEntries(key, verb string, entries []string) {
	quoted := make([]string, len(entries))
	for i, entry := range entries {
		quoted[i] = `"` + entry + `"`
	}
	c.addIf(len(entries) > 0, key, verb+" "+strings.Join(quoted, ", "))
}

// compareAllowlist compares a list whose empty value selects everything.
func (c *comparison) compareAllowlist(key string, oldLength, newLength int, dropped []string) {
	if newLength > 0 {
		c.addIf(oldLength == 0, key, "is set, which omits everything else")
		c.addEntries(key, "drops", dropped)
	}
}

func subtract[T ~string](entries, others []T) []string {
	var difference []string
	for _, entry := range entries {
		if !slices.Contains(others, entry) {
			difference = append(difference, string(entry))
		}
	}
	return difference
}

// subtractRules is subtract for IDs, where a rule's name covers its checks.
func subtractRules(ids, others []string) []string {
	return slices.DeleteFunc(subtract(ids, others), func(id string) bool {
		rule, _, _ := strings.Cut(id, "/")
		return slices.Contains(others, rule)
	})
}

func (c *comparison) listAddedGlobs(before, after []settings.Glob) []string {
	return c.subtractGlobs(after, c.after.dir, before, c.before.dir)
}

func (c *comparison) listDroppedGlobs(before, after []settings.Glob) []string {
	return c.subtractGlobs(before, c.before.dir, after, c.after.dir)
}

// subtractGlobs returns the globs that may select a file under c.dir that none of others selects.
func (c *comparison) subtractGlobs(globs []settings.Glob, dir string, others []settings.Glob, othersDir string) []string {
	anchoredOthers := make([]settings.Glob, len(others))
	for i, other := range others {
		anchoredOthers[i] = settings.Glob("/" + path.Join(othersDir, other.Pattern()))
	}
	var difference []string
	for _, glob := range globs {
		pattern := path.Join(dir, glob.Pattern())
		// An ancestor's glob matters only where it applies under c.dir.
		if rest, ok := strings.CutPrefix(glob.Pattern(), "**/"); ok {
			pattern = path.Join(c.dir, "**", rest)
		} else if !mayOverlap(pattern, c.dir) {
			continue
		}
		if !isCovered(pattern, anchoredOthers) {
			difference = append(difference, string(glob))
		}
	}
	return difference
}

// mayOverlap reports whether the literal prefix of pattern is above or under dir.
func mayOverlap(pattern, dir string) bool {
	prefix := pattern + "/"
	if i := strings.IndexAny(pattern, `*?[{\`); i >= 0 {
		prefix = pattern[:i]
	}
	return dir == "." || strings.HasPrefix(prefix, dir+"/") || strings.HasPrefix(dir+"/", prefix)
}

// isCovered reports whether globs select everything that pattern does. It matches them against sample
// paths in which each wildcard is empty or is text that only another wildcard matches.
func isCovered(pattern string, globs []settings.Glob) bool {
	if slices.Contains(globs, settings.Glob("/"+pattern)) {
		return true
	}
	const text = "\x01\x01\x01\x01\x01\x01\x01\x01"
	long := strings.NewReplacer("**", text+"/"+text+"/"+text, "*", text, "?", "\x01").Replace(pattern)
	short := strings.NewReplacer("**/", "", "**", text, "*", text, "?", "\x01").Replace(pattern)
	return settings.AnyMatches(globs, long) && settings.AnyMatches(globs, short)
}

// groupTestFlags joins each flag with its value, so that "-skip", "X" equals "-skip=X".
func groupTestFlags(args []string) []string {
	var flags []string
	for _, arg := range args {
		if strings.HasPrefix(arg, "-") || len(flags) == 0 {
			flags = append(flags, "-"+strings.TrimPrefix(strings.TrimLeft(arg, "-"), "test."))
		} else {
			flags[len(flags)-1] += "=" + arg
		}
	}
	return flags
}

// mayReduceTesting is true of unknown flags, which the tests define and may use to skip themselves.
func mayReduceTesting(flag string) bool {
	name, value, _ := strings.Cut(flag, "=")
	switch name {
	case "-race", "-msan", "-asan":
		return value == "false"
	case "-count":
		return value == "0"
	case "-v", "-p", "-parallel", "-cpu", "-timeout", "-tags", "-trimpath", "-buildvcs", "-mod", "-fullpath", "-failfast", "-shuffle":
		return false
	}
	return true
}

func mayExtendTesting(flag string) bool {
	name, _, _ := strings.Cut(flag, "=")
	return slices.Contains([]string{"-race", "-msan", "-asan", "-tags"}, name)
}

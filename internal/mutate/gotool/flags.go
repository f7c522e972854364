package gotool

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Flags are the flags of go test, grouped by the program that receives them.
type Flags struct {
	// Build is for every go command, so that loading and building agree.
	Build []string
	// Binary is for the test binary.
	Binary []string
	// Run and Skip are the user's test selection.
	Run, Skip string
	// Timeout is the value of -timeout. Zero means none.
	Timeout time.Duration
	// Sanitized is set under -race, -msan and -asan, which reserve far more memory than they use.
	Sanitized bool

	trimsPaths bool
}

// A flagTarget is the program that receives a flag.
type flagTarget int

const (
	forBuild flagTarget = iota
	forBinary
	// Coverage would make the go command ignore the overlay, and shuffling would make results vary.
	dropped
	refused
)

type flagKind struct {
	target     flagTarget
	takesValue bool
	names      string
}

var flagKinds = [...]flagKind{
	{forBuild, false, "race msan asan trimpath buildvcs modcacherw linkshared"},
	{forBuild, true, "tags ldflags gcflags asmflags gccgoflags mod modfile pgo p buildmode compiler installsuffix pkgdir toolexec"},
	{forBinary, false, "short v fullpath"},
	{forBinary, true, "run skip timeout count cpu parallel benchtime fuzztime fuzzminimizetime blockprofilerate memprofilerate mutexprofilefraction"},
	{dropped, false, "cover json failfast benchmem a x work"},
	{dropped, true, "covermode coverpkg coverprofile vet shuffle"},
	{refused, false, "c n artifacts"},
	{refused, true, "C o overlay exec list bench fuzz outputdir trace cpuprofile memprofile blockprofile mutexprofile"},
}

func findFlagKind(name string) (flagKind, bool) {
	i := slices.IndexFunc(flagKinds[:], func(k flagKind) bool { return slices.Contains(strings.Fields(k.names), name) })
	if i < 0 {
		return flagKind{}, false
	}
	return flagKinds[i], true
}

func splitFlag(arg string) (name, value string, hasValue bool) {
	return strings.Cut(strings.TrimPrefix(strings.TrimLeft(arg, "-"), "test."), "=")
}

// The go command lets quotes group a whole word of GOFLAGS, and has no escapes.
var goflagsWord = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)

// parseFlags reads GOFLAGS, then the tags, then args, so that the later one wins.
func parseFlags(goflags string, tags, args []string) (Flags, error) {
	var all []string
	for _, word := range goflagsWord.FindAllString(goflags, -1) {
		if len(word) > 1 && (word[0] == '"' || word[0] == '\'') {
			word = word[1 : len(word)-1]
		}
		// Flags of other go commands may appear there too.
		name, _, _ := splitFlag(word)
		if _, known := findFlagKind(name); known {
			all = append(all, word)
		}
	}
	if len(tags) > 0 {
		all = append(all, "-tags="+strings.Join(tags, ","))
	}
	flags := Flags{Timeout: 10 * time.Minute}
	for all = append(all, args...); len(all) > 0; {
		arg := all[0]
		all = all[1:]
		name, value, hasValue := splitFlag(arg)
		kind, known := findFlagKind(name)
		switch {
		case !strings.HasPrefix(arg, "-"):
			return flags, fmt.Errorf("%q is not a flag of go test; packages go before the --", arg)
		case name == "args":
			flags.Binary = append(flags.Binary, all...)
			return flags, nil
		case !known:
			flags.Binary = append(flags.Binary, arg)
			if !hasValue && len(all) > 0 && !strings.HasPrefix(all[0], "-") {
				flags.Binary, all = append(flags.Binary, all[0]), all[1:]
			}
			continue
		case hasValue:
		case !kind.takesValue:
			value = "true"
		case len(all) == 0:
			return flags, fmt.Errorf("the test flag %s requires a value", arg)
		default:
			value, all = all[0], all[1:]
		}
		if err := flags.set(kind.target, name, value); err != nil {
			return flags, fmt.Errorf("the test flag -%s: %w", name, err)
		}
	}
	return flags, nil
}

func (f *Flags) set(target flagTarget, name, value string) (err error) {
	switch {
	case target == refused:
		return errors.New("cannot be used with mutation testing")
	case target == forBuild:
		f.Build = append(f.Build, "-"+name+"="+value)
		switch name {
		case "trimpath":
			f.trimsPaths, err = strconv.ParseBool(value)
		case "race", "msan", "asan":
			f.Sanitized, err = strconv.ParseBool(value)
		}
	case name == "run":
		f.Run = value
	case name == "skip":
		f.Skip = value
	case name == "timeout":
		f.Timeout, err = time.ParseDuration(value)
		f.Timeout = max(f.Timeout, 0)
	case target == forBinary:
		f.Binary = append(f.Binary, "-test."+name+"="+value)
	}
	return err
}

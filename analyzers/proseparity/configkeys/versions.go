package configkeys

import (
	"cmp"
	"math"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/evalvet/evalvet/analyzers/internal/configtype"
	"github.com/evalvet/evalvet/internal/lexicon"
)

var (
	versionDirectory = regexp.MustCompile(`^(?:v(\d+)(?:(alpha|beta)(\d*))?|latest|current)$`)
	versionSuffix    = regexp.MustCompile(`V(\d+)$`)
	versionValue     = regexp.MustCompile(`(?:^|/)v?(\d+)[^/]*$`)
)

// A version is that of a config type, from the name of its package or its own.
type version struct {
	// major is math.MaxInt for a type with no version, which is the current one.
	major int
	// stage orders the prereleases of one major version.
	stage string
}

func (v version) isBefore(other version) bool {
	return v.major < other.major || v.major == other.major && v.stage < other.stage
}

// parseVersion returns the version of a struct, and the name that all its versions share.
func parseVersion(s *configtype.Struct) (family string, v version) {
	directory, name := s.Package(), s.Name
	v = version{math.MaxInt, "stable"}
	if match := versionDirectory.FindStringSubmatch(path.Base(directory)); match != nil {
		directory = path.Dir(directory)
		if major, err := strconv.Atoi(match[1]); err == nil {
			v = version{major, cmp.Or(match[2]+match[3], "stable")}
		}
	} else if match := versionSuffix.FindStringSubmatch(name); match != nil {
		name = strings.TrimSuffix(name, match[0])
		v.major, _ = strconv.Atoi(match[1]) // on overflow it is the largest version
	}
	return directory + "." + strings.ToLower(name), v
}

// findSupersededStructs returns the major version of each struct that has a later
// version, and of the other structs in a versioned package that has such a struct.
func findSupersededStructs(index *configtype.Index) map[*configtype.Struct]int {
	latest := map[string]version{}
	for _, s := range index.Structs {
		if family, v := parseVersion(s); s.Name != "" && latest[family].isBefore(v) {
			latest[family] = v
		}
	}
	superseded, isSupersededPackage := map[*configtype.Struct]int{}, map[string]bool{}
	for _, s := range index.Structs {
		if family, v := parseVersion(s); s.Name != "" && v.isBefore(latest[family]) {
			superseded[s] = v.major
			isSupersededPackage[s.Package()] = versionDirectory.MatchString(path.Base(s.Package()))
		}
	}
	for _, s := range index.Structs {
		if isSupersededPackage[s.Package()] {
			_, v := parseVersion(s)
			superseded[s] = v.major
		}
	}
	return superseded
}

// findDeclaredVersion returns the major version that an example states in a top-level key, or -1.
func (s *sample) findDeclaredVersion() int {
	for _, e := range s.root.entries {
		if match := versionValue.FindStringSubmatch(e.value.text); match != nil && lexicon.LastWord(e.key) == "version" {
			if major, err := strconv.Atoi(match[1]); err == nil {
				return major
			}
		}
	}
	return -1
}

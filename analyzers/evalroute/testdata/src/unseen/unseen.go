// Package unseen passes routes through the standard library, of which only signatures are known.
package unseen

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync/atomic"
)

//evalvet:subject
var subject string

//evalvet:evaluation
const pinned = "large"

//evalvet:subject
const small = "small"

//evalvet:consumer judge
func grade(model string) {}

func texts(b *strings.Replacer, other string) {
	grade(strings.ToLower(subject)) // want `subject's route: unseen.subject → strings.ToLower\(\) → unseen.grade$`
	grade(strings.TrimPrefix(pinned, subject))
	grade(path.Join("models", subject)) // want `subject's route: unseen.subject → path.Join\(\) → unseen.grade$`
	grade(path.Join("models", pinned))
	grade(path.Join("models", "large"))  // want `not known to be an evaluation route: path.Join\(\) → unseen.grade$`
	grade(url.PathEscape(subject))       // want `subject's route: unseen.subject → url.PathEscape\(\) → unseen.grade$`
	grade(fmt.Sprintf("us.%s", subject)) // want `subject's route: unseen.subject → fmt.Sprintf\(\) → unseen.grade$`
	grade(fmt.Sprintf("us.%s", pinned))
	grade(fmt.Errorf("%s", pinned).Error()) // want `not known`
	grade(strconv.Quote(pinned))            // want `not known to be an evaluation route: strconv.Quote\(\) → unseen.grade$`
	grade(b.Replace(pinned))                // want `not known to be an evaluation route: b.Replace\(\) → unseen.grade$`
	grade("us." + "large")                  // want `not known to be an evaluation route: "us." \+ "large" → unseen.grade$`
	grade(subject + ".us")                  // want `subject's route: unseen.subject → unseen.grade$`
	grade(max(pinned, subject))             // want `subject's route: unseen.subject → unseen.grade$`
	grade(min(subject, pinned))             // want `subject's route: unseen.subject → unseen.grade$`
	grade(small)                            // want `subject's route: unseen.small → unseen.grade$`
	grade(os.Args[0])                       // want `not known to be an evaluation route: os.Args → unseen.grade$`
	grade(string(os.PathSeparator))         // want `not known`
	get := os.Getenv
	grade(get("MODEL")) // want `not known to be an evaluation route: os.Getenv → get → get\(\) → unseen.grade$`
}

func firstSet() {
	grade(cmp.Or("", pinned))
	grade(cmp.Or(pinned, ""))               // want `unset.*: "" → cmp.Or\(\) → unseen.grade$`
	grade(slices.Max([]string{"", pinned})) // want `unset.*: "" → slices.Max\(\) → unseen.grade$`
}

func containers() {
	to, from := map[string]string{"a": pinned}, map[string]string{"a": subject}
	maps.Copy(to, from)
	grade(to["a"]) // want `subject's route: unseen.subject → from → to → unseen.grade$`

	good := map[string]string{"a": pinned}
	maps.Copy(from, good)
	grade(good["a"])

	sorted := []string{pinned, subject}
	sort.Strings(sorted)
	grade(sorted[0]) // want `subject's route: unseen.subject → sorted → unseen.grade$`

	joined := []string{pinned, subject}
	strings.Join(joined, "")
	grade(joined[0])

	for i, model := range slices.All([]string{pinned}) {
		_ = i
		grade(model)
	}
	for key := range maps.Keys(map[string]int{subject: 1}) {
		grade(key) // want `subject's route: unseen.subject → maps.Keys\(\) → key → unseen.grade$`
	}

	var cell atomic.Pointer[string]
	cell.Store(new(pinned))
	grade(*cell.Load())
	grade(*cell.Swap(new(subject))) // want `subject's route: unseen.subject → cell.Swap\(\) → unseen.grade$`
}

type file struct {
	Tagged   string `json:"tagged"`
	Untagged string
	Computed string
	private  string
}

func decoded(data []byte) {
	var f file
	f.Tagged, f.Computed = pinned, pinned
	json.Unmarshal(data, &f)
	grade(f.Tagged)   // want `not known to be an evaluation route: json.Unmarshal\(\) → f.Tagged → unseen.grade$`
	grade(f.Untagged) // want `not known to be an evaluation route: json.Unmarshal\(\) → f.Untagged → unseen.grade$`
	grade(f.Computed)
	grade(f.private)

	model := pinned
	json.Marshal(&model)
	grade(model)
	fmt.Sscan("", &model)
	json.Unmarshal(data, &model)
	grade(model) // want `not known to be an evaluation route: json.Unmarshal\(\) → model → unseen.grade$`
}

func anyStringer(s fmt.Stringer) { grade(s.String()) } // want `not known to be an evaluation route: Stringer.String → s → s.String\(\) → unseen.grade$`

package criterion

import (
	"context"
	"os"
	"strings"
	"unicode"
)

func bindFileExists(b *binding) Func {
	path := WorkspacePath(b.Criterion, b.renderer)
	return func(_ context.Context, e Evidence) (Verdict, error) {
		exists, err := e.Workspace.Exists(path)
		if err != nil {
			return Verdict{}, err
		}
		return newVerdict(exists, "%s %s", path, choose(exists, "exists", "does not exist"))
	}
}

// gradeFile scores 0 if the workspace has no file at path.
func gradeFile(path string, grade func(text string) (Verdict, error)) Func {
	return func(_ context.Context, e Evidence) (Verdict, error) {
		text, found, err := e.Workspace.Read(path)
		if err != nil {
			return Verdict{}, err
		}
		if !found {
			return newVerdict(false, "there is no file %s", path)
		}
		return grade(text)
	}
}

func bindFileSearch(b *binding) Func {
	path, s := WorkspacePath(b.Criterion, b.renderer), newSearch(b.Criterion, b.renderer)
	return gradeFile(path, func(text string) (Verdict, error) { return s.grade(path, text) })
}

// bindReference compares the workspace file at the criterion's path or, if it is unset, the answer.
func bindReference(b *binding) Func {
	reference, path := b.resolveFile(), WorkspacePath(b.Criterion, b.renderer)
	compare := func(text string) (Verdict, error) {
		expected, err := os.ReadFile(reference)
		if err != nil {
			return Verdict{}, err
		}
		return computeSimilarity(normalizeWhitespace(text), normalizeWhitespace(string(expected))), nil
	}
	if path != "" {
		return gradeFile(path, compare)
	}
	return func(_ context.Context, e Evidence) (Verdict, error) { return compare(e.getAnswer()) }
}

// normalizeWhitespace removes the differences that editors introduce: a BOM and trailing white space.
func normalizeWhitespace(text string) string {
	lines := strings.Split(normalizeText(strings.TrimPrefix(text, "\uFEFF"), false), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRightFunc(line, unicode.IsSpace)
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

// computeSimilarity is Dice's coefficient on word bigrams, which is sensitive to
// their order and takes linear time. Only equal texts score 1.
func computeSimilarity(a, b string) Verdict {
	if a == b {
		return Verdict{Score: 1, Reason: "it equals the reference"}
	}
	pairs := func(text string) (counts map[[2]string]int, total int) {
		counts = map[[2]string]int{}
		previous := ""
		for _, word := range append(strings.Fields(text), "") {
			counts[[2]string{previous, word}]++
			previous, total = word, total+1
		}
		return counts, total
	}
	inA, totalA := pairs(a)
	inB, totalB := pairs(b)
	shared := 0
	for pair, count := range inA {
		shared += min(count, inB[pair])
	}
	const maxUnequalScore = 0.99
	return Verdict{Score: min(maxUnequalScore, 2*float64(shared)/float64(totalA+totalB)), Reason: "it differs from the reference"}
}

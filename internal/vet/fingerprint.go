package vet

import (
	"path/filepath"
	"regexp"
	"strings"
)

// A fingerprint identifies a finding independently of its line number.
type fingerprint struct{ rule, message, file, lineText string }

var positionPattern = regexp.MustCompile(`[^\s(]*:\d+`)

func removePositions(message string) string { return positionPattern.ReplaceAllString(message, "") }

func computeFingerprints(findings []finding, root string, overlay Overlay) ([]fingerprint, error) {
	linesByFile := map[string][]string{}
	fingerprints := make([]fingerprint, len(findings))
	for i, f := range findings {
		if linesByFile[f.File] == nil {
			content, err := overlay.readFile(f.File)
			if err != nil {
				return nil, err
			}
			linesByFile[f.File] = strings.Split(string(content), "\n")
		}
		path, err := filepath.Rel(root, f.File)
		if err != nil {
			return nil, err
		}
		fingerprints[i] = fingerprint{rule: f.Rule, message: removePositions(f.Message), file: filepath.ToSlash(path)}
		if lines := linesByFile[f.File]; 0 < f.Line && f.Line <= len(lines) {
			fingerprints[i].lineText = strings.Join(strings.Fields(lines[f.Line-1]), " ")
		}
	}
	return fingerprints, nil
}

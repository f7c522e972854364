package analyze

import (
	"errors"
	"path/filepath"
	"slices"
)

// Errors say why some code could not be checked.
type Errors []error

// With appends the non-nil errors with new messages, so that each cause is
// reported once, however many packages it affects.
func (e Errors) With(more ...error) Errors {
	for _, err := range more {
		if err != nil && !slices.ContainsFunc(e, func(known error) bool { return known.Error() == err.Error() }) {
			e = append(e, err)
		}
	}
	return e
}

func (g *graph) convertListErrors(n *node) Errors {
	var errs Errors
	for _, err := range n.Errors {
		if err.Pos == "" {
			errs = append(errs, errors.New(n.PkgPath+": "+err.Msg))
			continue
		}
		// The go command names files relative to its working directory, which may be a nested module's.
		if !filepath.IsAbs(err.Pos) {
			err.Pos = g.relativePath(filepath.Join(g.Modules[0], err.Pos))
		}
		errs = append(errs, err)
	}
	return errs
}

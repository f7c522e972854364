// Package baddirective reports evalvet directives that have no effect.
//
// A directive that is misspelled, or is on the wrong declaration, would leave the
// code unchecked while it appears to be checked. This rule reports:
//
//   - an unknown or malformed directive, and one with a space after the slashes
//   - a directive on a kind of declaration that it does not apply to
//   - a consumer directive that names a parameter that the function lacks
//   - a consumer directive on a function or a field to which no code passes a route,
//     unless it is a library's exported API and the package's tests use it
//   - an ignore directive with no reason, with an unknown rule, or that suppresses nothing
//
// Before:
//
//	//evalvet:ignore evalroute
//	judge := NewJudge(subject)
//
// After:
//
//	//evalvet:ignore evalroute this experiment measures self-grading
//	judge := NewJudge(subject)
//
// The rule cannot be disabled or ignored: fix the directive or remove it.
package baddirective

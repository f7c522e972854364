// Package narration reports comments that tell the history of a change or guess at the future.
//
// A comment is read long after its pull request has merged. By then "this PR"
// points at nothing, and a promise such as "intended to grow" justifies code that
// has no reason today. An alias that let the simulated user follow the subject
// came with just such a comment. Tests are checked too.
//
// Before:
//
//	// simulatorRoute is split out in this PR. It equals route until the
//	// simulator grows its own settings.
//
// After:
//
//	// evalRoute serves the simulated user, so that scores stay comparable.
//
// Say what is true now and why, and leave the history to the commit message.
//
// By default the rule looks for "this PR", "added in PR #123", "a follow-up PR",
// "this commit adds", "before this fix", "per review feedback", "intended to grow" and
// "until X grows". Two settings in .evalvet.yaml add to them:
//
//	narration:
//	  wide: true                   # also "previously", "no longer", "for now", "in the future"
//	  patterns: ['(?i)phase \d+']  # regular expressions of your own
//
// # If you meant it
//
// History that comes with today's reason is fine: the comment says "because" or
// "so that", or names a regression that the code guards against. For "this PR" and
// "this commit", the reason must be in the same sentence.
//
// Text in quotes, indented examples and the output of an Example are not
// checked. A reference to another project's pull request is fine if it has a
// link, a repository's name or the word "upstream". So is a number that is cited with
// no word of a change, as in "see PR #123" or "the PR #123 incident". A test may say what
// happened "before this fix". Otherwise write
//
//	//evalvet:ignore narration the number is the only record of this decision
//
// # Limits
//
// The phrases are English. In a package whose own identifiers, strings or comments
// refer to pull requests or commits, "this PR" or "this commit" is taken to mean the one that
// the code handles. Markdown is not checked.
package narration

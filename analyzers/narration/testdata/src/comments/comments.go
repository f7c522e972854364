package comments

// Split out in this PR. // want `"this PR" tells the history of a change`

// See PR #123, which this PR follows. // want `tells the history`

// The list is intended to grow. // want `"intended to grow" guesses at the future`

// It equals route until the // want `"until the simulator grows" guesses`
// simulator grows its own settings.

// An alias until Config grows. // want `"until Config grows"`

// One field is enough until it grows a second use. // want `"until it grows"`

// Retries land in a follow-up PR. // want `"follow-up PR" guesses`

// Before this fix, the judge ran twice. // want `"Before this fix"`

// This commit adds a cache. // want `"This commit adds"`

// Renamed per review feedback. // want `"per review feedback"`

/*
 * A block comment,
 * new in this pull request. */ // want `"this pull request"`

// What follows is right.

// The scanner is used to parse replies. Streaming is not yet available.

// Grey is #808080, and item #2 comes first.

// Works around https://github.com/golang/go/issues/12345 and golang/go#999.

// Needed until upstream PR #77 is released.

// Remove once this PR is merged.
// https://github.com/acme/sdk/pull/236

// Notes are for this PR's reviewer.

// It runs until no answer grows. Poll until the ledger grows.

// Mirrors acme/sdk PR #12.

// The order matters (PR #13). See PR #14. Regression test for PR #15.

// The build fails until the stub grows a method.
// Spin until the buffer grows. Wait until the file grows past the limit.

// The buffer is intended to grow as needed.

// This prints a table, and this process owns it.

// A comment such as "added in this PR" is refused:
//
//	// intended to grow

// Previously seen keys are no longer valid, for now.
func F() {}

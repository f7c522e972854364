package comments

// Added in PR #9. // want `"PR #9"`
//
// Before this fix, the judge ran twice.
func ExampleF() {
	// Output:
	// this PR is fine
}

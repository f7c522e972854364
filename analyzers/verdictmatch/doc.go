// Package verdictmatch reports a verdict that is taken from a substring of the judge's
// reply, or from the first of several matches.
//
// "INCORRECT" contains "CORRECT", and "FAIL: does not pass" contains "pass". A judge
// that explains itself mentions several labels and numbers before its verdict, so the
// first match is often not the verdict, and the last number of "3/5" is the scale. The wrong
// score comes with no error.
//
// Before:
//
//	return Verdict{Passed: strings.Contains(reply, "CORRECT")}, nil
//
// After:
//
//	switch strings.TrimSpace(reply) {
//	case "CORRECT":
//		return Verdict{Passed: true}, nil
//	case "INCORRECT":
//		return Verdict{Passed: false}, nil
//	}
//	return Verdict{}, fmt.Errorf("unknown verdict %q", reply)
//
// If the judge should explain itself, ask for JSON or for a labelled last line.
//
// These are not reported: a search of the subject's own output, which is an assertion;
// a test of the reply's prefix; a search for a label directly after its key, such as
// "verdict: pass" or `score:\s*(\d+)`; a search that rejects a reply with both labels;
// one that tests the negated label first and fails if it finds neither; and a search for
// "yes", or for a pattern's first match, in a reply of at most 16 tokens. There is no
// suggested fix, because the prompt has to change together with the parser.
//
// # If you meant it
//
// A comment may give the reason for the search, or say that it follows an official
// protocol. Otherwise write above the search
//
//	//evalvet:ignore verdictmatch the reply is limited to one token
//
// # Limits
//
// Judges and their replies are found as for judgeerror. A pattern is read only if it
// is a constant. Each function has at most one finding of each check.
package verdictmatch

// Package judgeerror reports a failure of the judge that becomes a score or is dropped.
//
// A judge that timed out, or whose reply does not parse, has measured nothing.
// If that counts as 0, an outage reads as a regression of the subject. If it
// counts as a pass, the eval cannot fail. If it is logged and skipped, the
// average is over fewer cases than the report says.
//
// Before:
//
//	var v struct{ Score float64 }
//	if err := json.Unmarshal(judgeReply, &v); err != nil {
//		return Verdict{Passed: true, Score: 0.5}, nil
//	}
//
// After:
//
//	var v struct{ Score *float64 }
//	if err := json.Unmarshal(judgeReply, &v); err != nil {
//		return Verdict{}, fmt.Errorf("reading the judge's reply: %w", err)
//	}
//	if v.Score == nil {
//		return Verdict{}, errors.New("the judge's reply has no score")
//	}
//
// The rule reports:
//
//   - an error from the judge's call, its stream or the decoding of its reply that
//     becomes a constant or zero score, or a verdict such as StatusFail, directly or through a helper;
//   - such an error that is dropped, also after a worker has passed it on in a field,
//     or collected in a slice that is only logged;
//   - a branch that scores a reply that is empty, has an error status, or does not match
//     its pattern, and a score that keeps its initial value for such a reply;
//   - a reply that is decoded into a plain number, bool or map, so that a missing
//     verdict reads as 0 or false (at the field, if that is in a list's named element type),
//     also through a helper that converts an entry of the map and cannot fail, or a nil pointer
//     that leaves a default; and a missing list that is scored as an empty one;
//   - a reply that is scored with fewer verdicts than items, or an item whose verdict is looked up
//     by name and not found;
//   - an unknown label that gets a default score, from a map, a switch or a loop, or that is
//     overwritten with a known label, and a verdict that tests for only one of two labels;
//   - a score that is clamped, or never compared with its scale;
//   - a failing model or route selector that falls through to a default.
//
// A judge is a model call whose reply decides a score: the reply is parsed into one or
// compared with labels such as "pass", or the prompt says that the model is a judge. A call
// of a common SDK, an HTTP request or a subprocess that is given a prompt, and any function or
// interface that wraps one count as model calls. So does any call whose result goes to a parser
// of the judge's reply. An embedding that scores the subject's output counts as a judge, and so
// does an eval's scorer interface. Behind another interface, names such as judge and grader
// identify it. The subject's own bad output, which is compared with an expected value,
// may score 0.
//
// # If you meant it
//
// Return the error, keep it in an error field beside the score, set a status such as
// "errored" or "skipped", return a false ok result, pass it to t.Fatal, or try again. A counter
// or a flag that only errors set, and a logged error that decides the exit code,
// show the failure too. If no score is given, a verdict pointer that stays nil or
// a count of verdicts is enough, and a command that adds up no scores may print the error.
//
// A field may be missing from the reply if a schema in the package requires it, or if it is
// recomputed when it is 0. A score needs no range check if a schema has a maximum, or if the
// user's prompt defines the scale. A tool's schema counts only in strict mode, because providers
// do not enforce it otherwise. A match that can only be a number cannot fail to parse.
//
// A finding is not reported if the code says that its outcome was chosen:
//
//   - a comment in the branch or at the clamp says "deliberate", "by design", "fail open",
//     "non-fatal" or the like, or gives a reason with "because", "so that" or "rather than";
//   - a sentence near it does so about a failure, or says what a failure "counts as";
//   - the doc of its function, of that function's only caller, or of its receiver or result type
//     states the outcome, as in "an error fails the case" or "is recorded as 0";
//   - a comment or a message calls the outcome "unscored" or "inconclusive", or announces
//     a fallback to another scorer.
//
// Otherwise write above the branch
//
//	//evalvet:ignore judgeerror the chat must go on while the judge is down
//
// # Limits
//
// Code in which a score steers the program, such as a guardrail or a reranker, is not
// checked. That is code whose package, file, type or function has a name such as guardrail or
// router, outside an eval's own directory. Unless its import path or its file's name has a
// word such as eval or benchmark, a judge is also taken for such code if
//
//   - its package only branches on the verdict, stores no score, and is not named for a judge; or
//   - it is a small part of its package or in one such as agent or rag, no caller there
//     averages its scores, it is not from an eval's package, and neither its module, its
//     directory nor its file is named for scoring.
//
// Outside such a path, a judge that is not named as one needs a graded answer or an
// instruction to grade in its prompt. A parser in another package than the judge is checked
// fully if its name or its doc comment says that it reads a judge's reply. Otherwise only
// its default for a reply that it cannot read is reported, at the call. An error that is
// passed to a dependency or an interface method counts as kept, unless that is a logger.
// A fallback that computes its score, as a second scorer does, is not reported. Nor is a
// dropped error in a function that has no verdict to store: it discards the results of
// another function of its package, or logs the error and returns the reply's text or nothing.
// One range check in a package counts for all its scores, unless it is in the parser of another
// reply. A file has one finding for the lack of one.
package judgeerror

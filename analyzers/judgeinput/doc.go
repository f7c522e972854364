// Package judgeinput reports text that is cut with no marker or at a byte offset, or put
// between fixed fences that it can close, on its way to a judge.
//
// A judge that gets the first 4,000 bytes of an answer, and no sign that there was more,
// grades it as unfinished or misses its mistakes, so long answers score differently for
// no reason of their own. A cut at a byte offset can also split a UTF-8 sequence. An
// answer that contains the closing fence or tag ends its own quotation, and the judge
// reads the rest as instructions.
//
// Before:
//
//	if len(answer) > limit {
//		answer = answer[:limit]
//	}
//	prompt := "Grade this answer:\n<answer>" + answer + "</answer>"
//
// After:
//
//	if len(answer) > limit {
//		answer = strings.ToValidUTF8(answer[:limit], "") + "\n[truncated]"
//	}
//	prompt := "Grade this answer:\n<answer>" + html.EscapeString(answer) + "</answer>"
//
// A fence is also safe if it is computed from the text or contains a random token, or
// if the text is quoted with %q or encoded as JSON. Text that is cut for a log, a
// terminal or the subject is not reported, nor is a fence around a rubric, a reference or the judge's own reply.
// A label such as "Excerpt:" is a marker, and a cut of a URL or at a separator splits no rune.
// A limit of 256 KiB or more is taken to protect storage.
// A cut that is stored in a record before it reaches the prompt is reported only if the text is
// named as the subject's output or, if it has a marker, in a judge's package. In a package whose path says
// nothing of an eval, a judge counts only if it or its file is named for judging, or its scores are averaged.
//
// The suggested fix for a cut removes a partial UTF-8 sequence and, if the cut is
// known to drop text, appends a marker.
//
// # If you meant it
//
// Write above the cut or the prompt
//
//	//evalvet:ignore judgeinput only the opening sentence is graded
//
// # Limits
//
// Judges are found as for judgeerror, and by a prompt that says "You are a judge". Text is
// followed backward from the judge's call through the variables, fields and functions of
// its package, and into a helper of another package that cuts its argument. A template in
// a file is read only if it is embedded, and not under go vet or golangci-lint; the finding
// is at its variable. A list of messages or records that is shortened is not reported.
package judgeinput

// Package deadknob reports an option or a config key that is accepted and has no effect.
//
// Users who set a judge, a threshold or a retry count believe that their scores
// were measured with it. Nothing tells them otherwise: the option compiles and
// the key parses.
//
// Before:
//
//	func WithJudge(j Judge) Option {
//		return func(c *config) { c.judge = j } // nothing reads c.judge
//	}
//
//	client := ClientConfig{Model: file.Model, Steps: file.Steps, Tokens: file.Tokens}
//	// both types also have MinScore
//
// After:
//
//	verdict, err := c.judge.Grade(ctx, answer)
//
//	client := ClientConfig{Model: file.Model, Steps: file.Steps, Tokens: file.Tokens, MinScore: file.MinScore}
//
// The rule reports:
//
//   - the assignment by which an option, a setter, a constructor or a flag fills
//     a field that nothing reads;
//   - a key of a config file or of an eval's dataset, or a field of an options struct, that nothing reads;
//   - a threshold, an expectation or another scoring setting of an eval's case or
//     criteria that is at most logged or written out;
//   - a flag, or the viper key bound to it, that nothing looks up;
//   - a parameter that its function never uses, if it is an option's, an eval's
//     threshold, limit, scoring function or model (if the function may call one),
//     or a setting of a request to a model;
//   - a conversion between two config types or two result types, or a Clone method,
//     that leaves out a field which both sides have;
//   - a count, a score or an error in an eval's result that nothing sets;
//   - a temperature of 0 that omitempty, a default or a test such as "!= 0" takes for unset,
//     so that the judge samples at the provider's default.
//
// These uses are not reads: giving a field its default, cloning it, checking its
// range in a Validate function, comparing a judge with nil, copying it to a field or a variable
// that nothing reads, decoding into it, returning it from a getter with no caller, and passing its struct to
// a hash or a log. Nor is a read in a test, except
// in an internal package: of a key if only its own tests use the package, or of an eval's case that is written in Go.
//
// A finding belongs to the check deadknob/evals if it is in eval code and the setting
// decides a score, as a judge, a threshold or the expected answer does. An unread timeout
// or prompt, and a field of a result that nothing sets, are hygiene.
// Exported fields, flags and temperatures need the whole module, so only the evalvet
// command checks them.
//
// # If you meant it
//
// Say that it is deprecated, ignored, reserved or informational ("ignored if nil" does
// not count): in the comment of the field or the option, in the flag's help, or in a
// sentence of the struct's or the package's comment that names it. For a key, a sentence
// or a table row of the Markdown docs that has it in backticks counts too. Or write
//
//	//evalvet:ignore deadknob read by the dashboard, which is another module
//
// For a temperature, say beside the constant, on the field, or where the setting is passed on, that
// 0 selects the provider's default.
//
// # Limits
//
// A struct that is passed to a template, to reflection or to a package that did not
// load counts as read in full. So does one that is sent or formatted as a string, which
// may be a prompt. One that is only written to a file or a report counts as read too,
// unless it is an eval's specification whose other keys the module reads by name.
//
// The rule does not report:
//
//   - keys that describe rather than set, such as a name (but not expected_name), a type or free text in a task,
//     or a number in the rows of a file that is neither settings nor an eval;
//   - keys that a script (Python, shell and the like) or an agent's command file in the project reads;
//   - the keys of another tool's file, of a catalog, of a server's reply or of a record
//     that the program fills, and those that it reads through a second struct for the same file;
//   - an importable struct that goes to a factory or a scorer which users supply, or of
//     which the module reads less than a third, since some other module probably reads it;
//   - outside eval code, the keys of an importable struct that is not named as settings;
//   - a field that is filled from a variable with another use;
//   - mocks, and a struct whose comment says "TODO: implement".
//
// Two structs of one package with the same fields, types and tags count as one.
package deadknob

// Package links has a [Runner], which reads an [io.Reader] and a [*Config].
package links

import "io"

type Config struct {
	io.Reader
	// Model is not [Config.JudgeModel]. // want `the link .Config.JudgeModel. is broken: Config has no field or method JudgeModel`
	Model string
	route string
}

// Runner uses [Config.Model], [Config.route], [Config.Read] and [links.Config].
// It no longer has [Runner.simulatorRoute], // want `Runner has no field or method simulatorRoute`
// nor a [Judge], // want `package links has no Judge`
// nor [NewSimulator]. // want `has no NewSimulator`
// It is not an [io.Judge] // want `package io has no Judge`
// with [io.Reader.Grade]. // want `Reader has no field or method Grade`
// Only tests declare [Runner.fake]. // want `no field or method fake`
// It is also
// [Gone]. // want `has no Gone`
type Runner struct{}

// Run is [Run], and is not [OnOtherPlatform].
//
// [Deprecated] usage: run [OPTIONS] [name] [file.txt], as in `x [NotALink]`, a[Index] or
// [Guide](https://example.test). See the [Manual] and [http.Missing].
//
//	code [NotALink]
//
// Task = Name [TaskBody] .
//
// [Manual]: https://example.test
func (Runner) Run() {
	// [NotInDocs]
}

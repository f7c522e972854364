// Package bakeddefault reports a save path that writes a default in place of an unset model or route.
//
// "Unset" is a choice: follow the router, the suite or today's default. Once a
// default is saved in its place, the next load takes it for the user's explicit
// choice. It then overrides routing and outlives changes of the default, and the
// file looks as if someone had meant it.
//
// Before:
//
//	func (e Experiment) Save(path string) error {
//		if e.JudgeModel == "" {
//			e.JudgeModel = DefaultJudgeModel
//		}
//		data, err := json.Marshal(e)
//
// After:
//
//	func (e Experiment) Save(path string) error {
//		data, err := json.Marshal(e)
//
//	func (e Experiment) judgeModel() string {
//		return cmp.Or(e.JudgeModel, DefaultJudgeModel)
//	}
//
// A save path is a Marshal method, or a function such as Save or writeConfig that
// encodes a value, together with the helpers of its package that prepare that
// value. The default may come from an if or a switch, from cmp.Or, or from a function such as
// judgeModel above. Requests, responses, results and other records do not count. Under a
// vaguer name than Save or Marshal, a type counts only if the package decodes it
// or it is named as settings, a suite or an experiment.
//
// # If you meant it
//
// To record which model was used, write it to a result, or to a field of its own
// such as ResolvedModel. To pin it on purpose, write
//
//	//evalvet:ignore bakeddefault a frozen suite must keep its judge
//
// # Limits
//
// A default that is applied on load and saved by some later call is not found.
package bakeddefault

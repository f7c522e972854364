package lexicon

var (
	settingsNouns = Table{"config", "configuration", "cfg", "conf", "settings", "options", "opts", "preferences", "prefs"}
	userFileNouns = Table{"spec", "suite", "experiment", "scenario", "profile", "benchmark"}
	outputNouns   = Table{"request", "req", "response", "resp", "reply", "payload", "body", "message", "event", "chunk",
		"result", "results", "outcome", "output", "report", "summary", "trace", "transcript", "log", "stats", "status", "info", "lock", "lockfile"}
	outcomeNouns = Table{"verdict", "score", "result", "outcome", "report", "summary", "record", "row"}
	recordNouns  = outputNouns.With("input", "context", "record", "row", "entry", "verdict", "score", "scores",
		"metadata", "meta", "metrics", "data", "case", "sample", "item", "key", "error", "job", "task", "run", "params", "args", "usage", "cost")
)

// IsSettingsName reports whether a type with this name contains settings.
func IsSettingsName(name string) bool {
	return settingsNouns.MatchesAnyWord(name) && !IsOutputName(name)
}

// IsUserFileName reports whether a type with this name contains settings or
// another document that users write, such as an eval suite.
func IsUserFileName(name string) bool {
	return IsSettingsName(name) || userFileNouns.MatchesLastWord(name)
}

// IsOutputName reports whether a program, not a user, writes the values of a type with this name.
func IsOutputName(name string) bool { return outputNouns.MatchesLastWord(name) }

// IsRecordName reports whether a type with this name describes a call or its
// outcome. A model field of such a type records a route and does not select one.
func IsRecordName(name string) bool { return recordNouns.MatchesLastWord(name) }

// IsOutcomeName reports whether a type with this name describes a call that has already happened.
func IsOutcomeName(name string) bool { return outcomeNouns.MatchesLastWord(name) }

package lexicon

// The tables that find what measures an eval: an evaluator's prompt, rubric, model and threshold.
var (
	// GradingWords name a judge in code that has none of the words of [RoleOfName].
	GradingWords = Table{"rubric", "rubrics", "evaluator", "evaluators", "scorer", "critic", "grade"}
	// PromptTextNouns occur in the names of text that is sent to a model.
	PromptTextNouns = Table{"prompt", "prompts", "rubric", "rubrics", "instruction", "instructions", "persona", "personas"}
	// TemplateNouns also do, if the text is prose.
	TemplateNouns = Table{"template", "tmpl", "system", "criteria", "content", "message", "messages"}
	// ModelNameSuffixes may follow "model" in the name of a model ID.
	ModelNameSuffixes = Table{"id", "ids", "name", "names", "version", "flag", "default"}
	// ThresholdNouns occur in the names of the scores at which a verdict changes.
	ThresholdNouns = Table{"threshold", "thresholds", "cutoff"}
	// ScoreBoundQualifiers make a threshold of "score".
	ScoreBoundQualifiers = Table{"min", "minimum", "pass", "passing", "required"}
	// NonPromptCallWords occur in the names of functions whose text arguments are for people or parsers.
	NonPromptCallWords = Table{"errorf", "error", "errors", "wrap", "wrapf", "panic", "fatal", "fatalf", "log", "logf", "slog", "logger",
		"print", "printf", "println", "debug", "debugf", "info", "infof", "warn", "warnf", "compile", "flag", "flags", "stderr", "stdout"}
	// PromptFileExtensions are those of embedded files that may be prompts.
	PromptFileExtensions = Table{"", ".txt", ".md", ".tmpl", ".gotmpl", ".tpl", ".prompt", ".j2", ".jinja", ".jinja2", ".mustache", ".hbs",
		".yaml", ".yml", ".json", ".toml", ".xml"}
)

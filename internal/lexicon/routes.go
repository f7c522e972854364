package lexicon

// The tables of the data-flow analysis of routes.
var (
	// ModelSelectorNouns denote the parts of a route that decide which model answers.
	// A client or a key is often shared harmlessly, with the model named in each call.
	ModelSelectorNouns = Table{"model", "route", "provider", "backend", "deployment"}
	// ModelHostNouns denote where a model runs. A judge with its own model often shares that.
	ModelHostNouns = Table{"provider", "backend"}
	// RouteFillerWords do not change which route a name denotes.
	RouteFillerWords = Table{"get", "effective", "resolved", "llm", "ai", "id", "name", "flag", "config", "cfg", "spec", "ref",
		"settings", "user", "simulated", "sim", "under", "test", "base", "api"}
	// PrimaryRouteQualifiers distinguish the main route from one for embeddings or another purpose.
	PrimaryRouteQualifiers = AnsweringRouteQualifiers.With("main", "chat")
	// AnsweringRouteQualifiers are those that describe the subject's work, even in a judge's own type.
	AnsweringRouteQualifiers = Table{"target", "run", "task", "answer", "gen", "generation", "generator", "solver", "student", "actor"}
	// SubjectRouteQualifiers name the subject, but only as the first word of a route name.
	SubjectRouteQualifiers = Table{"candidate", "tested"}
	// IdentifierSuffixes turn a role into a label: "judgeName" is not a judge.
	IdentifierSuffixes = Table{"id", "name", "flag"}
	// RunSettingsWords make up the names of types that configure a whole eval run.
	RunSettingsWords = Table{"config", "cfg", "options", "opts", "settings", "flags", "app", "eval", "run", "runner", "suite",
		"experiment", "benchmark", "harness"}
	// EvaluatorSettingsWords occur in the names of types whose unqualified model is an evaluator's.
	EvaluatorSettingsWords = Table{"evaluator", "scorer", "rubric", "critic", "calibration"}
	// RouteConstructorVerbs start the names of functions that build or configure a client.
	RouteConstructorVerbs = Table{"new", "make", "create", "build", "with", "set", "open", "dial", "connect", "must"}
	// ComparisonVerbs start the names of functions that test a route and do not select one.
	ComparisonVerbs = Table{"same", "is", "has", "equal", "match", "matches", "compare", "warn"}
	// FirstNonZeroWords occur in the names of functions like cmp.Or.
	FirstNonZeroWords = Table{"or", "coalesce", "first", "default", "fallback", "nonempty"}
	// SettingLookupWords occur in the names of functions that read an environment variable, a flag or a key.
	SettingLookupWords = Table{"getenv", "env", "get", "string"}
	// SettingStoreWords occur in the names of functions that set an environment variable, a flag or a key.
	SettingStoreWords = Table{"set", "setenv", "put"}
	// SettingDefaultWords occur in the names of functions that take the default of a setting.
	SettingDefaultWords = Table{"default", "or", "get", "getenv", "env", "lookup"}
	// PointerFillVerbs occur in the names of functions that write external input through a pointer.
	PointerFillVerbs = Table{"unmarshal", "decode", "scan", "var", "process", "bind"}
	// SendRequestVerbs occur in the names of functions that send a request to a model.
	SendRequestVerbs = Table{"complete", "completion", "chat", "generate", "call", "ask", "invoke", "predict", "send", "prompt"}
	// RequestTypeNouns end the names of the types of model requests.
	RequestTypeNouns = Table{"request", "params"}
	// RunSubjectWords occur in the names of functions that get the answer to be graded.
	RunSubjectWords = Table{"run", "runner", "execute", "executor", "answer", "solve"}
	// WholeCaseWords occur in the names of functions that both run the subject and grade it.
	WholeCaseWords = Table{"run", "case", "cases", "task", "suite", "dataset", "and"}
	// AssessmentWords occur in the names of functions that assess an answer.
	AssessmentWords = Table{"evaluate", "evaluation", "evaluator", "score", "scorer", "metric", "check", "checker", "grade",
		"assert", "assertion", "rubric", "critic", "verify", "review"}
	// ScoringWords show that a package has to do with the results of an eval.
	ScoringWords = MeasurementWords.With("score", "scores", "scorer", "grade", "grades", "grader", "graders", "grading", "rubric", "verdict")
	// EvalToolWords name the users of a model that prepare an eval or explain its results.
	EvalToolWords = Table{"dataset", "synthesizer", "synthetic", "testset", "labeler", "annotator", "embedder", "embedding", "reporter", "tracker", "usage"}
	// SubjectDescriptionWords, in a comment that names an evaluator, show that it is also about the subject.
	SubjectDescriptionWords = AnsweringRouteQualifiers.With("agent", "subject", "candidate", "test", "tested", "evaluated", "and", "both", "also", "unless", "not", "default")
	// SelfGradingWords name an option that requests the subject's model for an evaluator.
	SelfGradingWords = Table{"self", "same", "reuse"}
	// GuardrailWords name a judge that allows or blocks live traffic.
	GuardrailWords = Table{"guard", "guardrail", "guardrails", "screen", "screening", "moderation", "firewall", "permission", "approval"}
	// EnumSentinelWords occur in the names of constants that only count the others.
	EnumSentinelWords = Table{"num", "count", "max", "end", "sentinel"}
)

// The tables of the checks on code that dispatches on a provider's name.
var (
	// modelProviders omits names that are also those of clouds, such as azure and google.
	modelProviders = Table{"openai", "anthropic", "gemini", "bedrock", "vertexai", "ollama", "vllm", "litellm", "openrouter",
		"mistral", "mistralai", "cohere", "groq", "grok", "xai", "deepseek", "huggingface", "perplexity", "fireworks", "cerebras",
		"lmstudio", "llamacpp", "qwen", "dashscope", "moonshot", "zhipu", "watsonx", "copilot", "codex"}
	modelProviderAliases = map[string]string{"claude": "anthropic", "genai": "gemini", "googleai": "gemini"}
	// ProviderCallVerbs occur in the names of functions that send the request themselves and return no client.
	ProviderCallVerbs = Table{"call", "complete", "chat", "generate"}
	// MockProviderWords occur in the names of providers that call no model.
	MockProviderWords = Table{"mock", "fake", "stub"}
	// ClientMethodVerbs occur in the names of the methods with which a client does its work.
	ClientMethodVerbs = SendRequestVerbs.With("stream", "embed", "run", "do", "execute", "query", "create")
	// UserNotificationWords occur in the names of functions that show the user a warning or an error.
	UserNotificationWords = Table{"warn", "warnf", "warning", "warningf", "printf", "println", "fprintf", "fprintln", "panic", "fatal", "fatalf"}
	// NameValidationWords occur in the names of functions that check a name against the known ones.
	NameValidationWords = Table{"validate", "valid", "contains", "known", "supported", "check"}
	// ConfigLoadVerbs occur in the names of functions that every configuration passes through.
	ConfigLoadVerbs = Table{"load", "parse", "normalize", "normalise"}
	// GenericProviderWords describe a client for any server that implements a provider's protocol.
	GenericProviderWords = Table{"compat", "compatible", "generic", "custom"}
)

// FindProvider returns the first model provider that name mentions, or "".
func FindProvider(name string) string {
	words := Split(name)
	for i, word := range words {
		candidates := []string{word}
		if i+1 < len(words) {
			candidates = append(candidates, word+words[i+1]) // OpenAI, DeepSeek
		}
		for _, candidate := range candidates {
			if modelProviders.Contains(candidate) {
				return candidate
			}
			if provider, ok := modelProviderAliases[candidate]; ok {
				return provider
			}
		}
	}
	return ""
}

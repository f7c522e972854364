package lexicon

import (
	"slices"
	"strings"
)

// Words for judges and for what they do.
var (
	gradeVerbs      = Table{"grade", "regrade"}
	evaluationWords = Table{"eval", "evals", "evaluate", "evaluator", "evaluators", "evaluation",
		"score", "scorer", "scorers", "scoring", "metric", "rate", "rater", "assess", "rubric", "verdict"}
	// WholeEvalNouns name a whole run, which includes the subject.
	WholeEvalNouns = Table{"eval", "evals", "evaluation"}
	// candidateNouns name the subject unless another word gives the name a role.
	candidateNouns = Table{"candidate", "target"}
	// VerdictNouns, in the name of a parser, say that it reads the judge's reply.
	VerdictNouns = Table{"verdict", "verdicts", "judgement", "judgements", "judgment", "judgments"}
)

// Words for calls.
var (
	completionVerbs = Table{"complete", "completion", "completions", "chat", "generate", "predict", "infer", "converse", "ask", "llm", "embed", "embeddings"}
	invocationVerbs = Table{"judge", "grader", "evaluate", "eval", "score", "assess", "rate", "check", "compare", "review", "verify",
		"decide", "classify", "run", "call", "invoke", "send", "query", "prompt", "execute", "do", "stream"}
	// setupVerbs construct something or move data.
	setupVerbs = Table{"build", "make", "load", "read", "write", "save", "store", "list", "find", "open", "close", "init", "setup",
		"render", "format", "marshal", "validate", "register", "resolve", "insert", "update", "delete", "commit", "record", "persist", "upsert", "set", "with", "parse", "extract"}
	// creationVerbs are setup verbs except in the SDKs' "CreateChatCompletion".
	creationVerbs   = Table{"new", "create", "get"}
	completionNouns = Table{"completion", "message", "response", "embedding", "embeddings"}
	// RequestVerbs make "callJudgeModel" a request, where "judgeModel" is a getter.
	RequestVerbs = Table{"call", "ask", "query", "invoke"}
	// ScoringVerbs start the method of a scorer.
	ScoringVerbs = Table{"score", "evaluate", "grade", "assess", "measure"}
	// LookupVerbs name a call that returns stored text.
	LookupVerbs = Table{"lookup", "fetch", "cached", "cache", "row", "download"}
	// RunVerbs start a function that may run the subject.
	RunVerbs = Table{"run", "execute"}
	// ModelFunctionWords name a function value that calls a model.
	ModelFunctionWords = Table{"call", "invoke", "send", "query", "model"}
	// ModelNouns end the name of a function such as callModel.
	ModelNouns = Table{"model", "api"}
	// SDKServiceNouns end the name of the receiver in client.Messages.New, and SDKServiceVerbs start that of the method.
	SDKServiceNouns = Table{"messages", "completions", "responses"}
	SDKServiceVerbs = Table{"new", "create"}
	// GeneratedArtifactNouns end the name of a function such as generateID, which calls no model.
	GeneratedArtifactNouns = Table{"prompt", "schema", "id", "report"}
	// ParseVerbs name a function that converts text to a value; so do NumberParsers.
	ParseVerbs    = Table{"parse", "extract", "decode", "unmarshal", "interpret"}
	NumberParsers = Table{"atoi", "sscan", "sscanf"}
	// SearchVerbs start the names of the functions of strings and regexp that search.
	SearchVerbs = Table{"contains", "has", "find", "match", "index"}
)

// Words for the text that goes to and comes from a model.
var (
	// PromptNouns end the name of a prompt.
	PromptNouns = Table{"prompt"}
	// RequestPartNouns end the name of a function that builds or locates a part of a request.
	RequestPartNouns = Table{"input", "inputs", "messages", "request", "payload", "context", "system", "instructions", "template", "schema", "key", "dir", "path"}
	// ReplyNouns end the name of a parameter that may hold a reply.
	ReplyNouns = Table{"reply", "response", "resp", "raw", "output", "out", "text", "content", "json", "answer", "body"}
	// RawReplyNouns end the name of a field that keeps a whole reply.
	RawReplyNouns = Table{"reply", "response", "raw", "output"}
	// ReplyDocNouns name the reply in a parser's doc comment.
	ReplyDocNouns = Table{"reply", "response", "output", "completion"}
	// ReplyParserNouns end the name of a judge's parser.
	ReplyParserNouns = Table{"response", "reply", "score", "scores", "rating"}
	// ReplyContainerNouns end the name of a list without which a reply is empty.
	ReplyContainerNouns = Table{"choices", "content", "candidates", "resp", "response", "reply"}
	// ReplyTypeNouns end the name of a type that a judge may return.
	ReplyTypeNouns = Table{"result", "response", "reply", "completion", "message", "output", "outcome", "evaluation", "assessment", "decision"}
	// ReplyMetadataNouns name the fields of a response that the model did not write.
	ReplyMetadataNouns = Table{"model", "usage", "tokens", "id", "role", "header", "code", "finish", "stop", "cost", "latency", "duration"}
	// ToolArgumentNouns end the name of the arguments of a tool call.
	ToolArgumentNouns = Table{"args", "arguments"}
	// ToolRequestNouns follow "tool" in the parts of a request that make a model reply with a tool call.
	ToolRequestNouns = Table{"choice", "schema", "desc", "description"}
	// ToolHandlerWords name a function that handles a tool call.
	ToolHandlerWords = Table{"tool", "handle", "handler", "submit"}
	// InstructionNouns name text that tells a judge how to grade.
	InstructionNouns = Table{"prompt", "template", "rubric", "criteria", "instructions"}
	// LocatorNouns end the name of text that identifies content and is not the content.
	LocatorNouns = Table{"path", "file", "name", "id"}
	// AppendVerbs start the name of a method that adds its arguments to its receiver.
	AppendVerbs = Table{"write", "add", "append", "with", "set", "encode"}
	// BufferTypeNames are the types that collect text.
	BufferTypeNames = Table{"Builder", "Buffer", "Writer"}
	// ProducedOutputNouns end the name of a field that the subject filled. Answer may be the dataset's.
	ProducedOutputNouns = Table{"output", "response", "actual", "transcript"}
	// subjectOutputNouns name the text that is graded, unless SubjectOutputExclusions qualify them.
	subjectOutputNouns      = Table{"output", "response", "answer", "actual", "transcript", "completion", "submission"}
	SubjectOutputExclusions = Table{"expected", "want", "reference", "gold", "correct", "dir", "path", "file", "format"}
)

// Words for the purpose of code that asks a model for a score.
var (
	// MeasurementWords, in an import path, name code whose scores are results.
	MeasurementWords = Table{"eval", "evals", "evaluation", "evaluations", "benchmark", "benchmarks", "bench", "e2e"}
	// EvalTestWords, at the end of the name of a test file, say that it may run an eval.
	EvalTestWords = Table{"eval", "evals"}
	// ScoringPathWords, in the name of a directory or a file, say that it computes such results.
	ScoringPathWords = MeasurementWords.With("evaluate", "evaluator", "evaluators", "score", "scorer", "scorers", "scoring", "grade", "grader", "graders", "grading",
		"rubric", "assert", "assertion", "assertions", "quality", "detector", "detectors", "experiment", "experiments",
		"metric", "scenario", "scenarios", "suite", "dataset", "datasets", "arena", "leaderboard", "calibrate", "calibration")
	// GradingPackageWords, in an import path, name a library of judges for evals. A package named judge may be a product's.
	GradingPackageWords = MeasurementWords.With("graders", "scorers", "scoring", "evaluators", "llmjudge")
	// ControlWords name code in which a score steers a program, and a fallback is usually the design.
	ControlWords = Table{"guard", "guards", "guardrail", "guardrails", "moderation", "moderator", "firewall", "proxy", "policy", "permission",
		"authorization", "authorizer", "approval", "auditor", "enforcement", "inspector", "intercept", "interceptor",
		"rerank", "reranker", "ranker", "retriever", "retrieval", "router", "routing", "intent", "complexity", "importance", "memory", "compaction",
		"reflect", "reflection", "reflexion", "refine", "critic", "planner", "supervisor", "debate",
		"evolution", "learning", "attack", "attacker", "tot", "mcts"}
	// ProductPackageWords name a package whose judges are features, however much of it they are.
	ProductPackageWords = Table{"rag", "agent", "agentic", "safety", "security", "middleware", "inference", "classifier", "critique",
		"orchestration", "orchestrator", "workflow"}
	// ControlPackageWords are ControlWords in a package name only. Elsewhere they name what a judge grades.
	ControlPackageWords = Table{"reasoning", "thought", "thoughts"}
)

// Words for the choice of a model.
var (
	// SelectionWords name a function or type that chooses.
	SelectionWords = Table{"select", "selector", "router", "routing", "pick", "picker", "choose", "chooser"}
	// SelectorNouns name the type that chooses.
	SelectorNouns = Table{"selector", "router"}
	// ResolutionWords name a choice only in eval code, as in "modelFor".
	ResolutionWords = Table{"route", "for", "resolve", "resolver"}
	// ResolutionVerbs name the method of a router that chooses.
	ResolutionVerbs = Table{"route", "resolve"}
	// SelectedNouns name what is chosen.
	SelectedNouns = Table{"model", "route", "router"}
	// SelectionConditionVerbs name a call that decides whether a routing rule applies.
	SelectionConditionVerbs = Table{"match", "matches", "eval", "evaluate", "compile", "run", "classify"}
)

// IsJudge reports whether n has the role [Judge].
func (n Name) IsJudge() bool { return RoleOfWords(n) == Judge }

// IsGrading reports whether n names a judge or says "grade".
func (n Name) IsGrading() bool { return n.IsJudge() || n.Has(gradeVerbs) }

// IsEvaluation reports whether n names something that gives scores, with or without a model.
func (n Name) IsEvaluation() bool { return n.IsGrading() || n.Has(evaluationWords) }

// IsConversationParty reports whether n names the subject or the simulated user.
func (n Name) IsConversationParty() bool {
	role := RoleOfWords(n)
	return role == Subject || role == Simulator || role == NoRole && n.Has(candidateNouns)
}

// IsSetup reports whether n names a function that constructs something or moves data.
func (n Name) IsSetup() bool {
	if n.StartsWith(creationVerbs) {
		return !n.Has(completionNouns)
	}
	return n.StartsWith(setupVerbs)
}

// IsCompletion reports whether n names a function that sends a prompt.
func (n Name) IsCompletion() bool { return n.Has(completionVerbs) && !n.IsSetup() }

// IsInvocation reports whether n names a function that invokes a judge or a client.
func (n Name) IsInvocation() bool {
	return !n.IsSetup() && (n.Has(completionVerbs) || n.Has(gradeVerbs) || n.Has(invocationVerbs))
}

// IsSubjectOutput reports whether n names the text that is graded.
func (n Name) IsSubjectOutput() bool {
	return n.Has(subjectOutputNouns) && !n.Has(SubjectOutputExclusions)
}

// IsEvalCompound reports whether word is an unseparated name of an eval, such as evalrunner or mathbench.
func IsEvalCompound(word string) bool {
	return strings.HasPrefix(word, "eval") || word != "retrieval" && strings.HasSuffix(word, "eval") || word != "workbench" && strings.HasSuffix(word, "bench")
}

// IsEvalTag reports whether a build tag, such as eval, llmjudge or live_evals, marks the code of an eval.
func IsEvalTag(tag string) bool {
	return slices.ContainsFunc(Split(tag), func(word string) bool {
		return strings.HasSuffix(word, "judge") || strings.HasPrefix(word, "eval") || strings.HasSuffix(strings.TrimSuffix(word, "s"), "eval") && IsEvalCompound(strings.TrimSuffix(word, "s"))
	})
}

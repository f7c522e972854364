package lexicon

// Words for what is done to text on its way into a prompt, or out of a reply.
var (
	// LengthLimitWords name the maximum length of a text.
	LengthLimitWords = Table{"max", "maximum", "limit", "cap", "budget"}
	// TruncationNoticeWords name or spell a notice that text was cut.
	TruncationNoticeWords = Table{"truncated", "truncation", "omitted", "elided", "ellipsis", "marker", "snip"}
	// PartialTextLabels tell a judge that a text is not whole.
	PartialTextLabels = TruncationNoticeWords.With("snippet", "excerpt", "preview", "abridged")
	// CatalogTextNouns name text that only describes the item that is graded.
	CatalogTextNouns = Table{"title", "description", "snippet"}
	// ASCIITextNouns end the name of text that has no multi-byte rune.
	ASCIITextNouns = Table{"url", "uri", "hash", "digest", "hex", "id"}
	// RuneWords show that code keeps UTF-8 sequences whole.
	RuneWords = Table{"utf", "rune", "runes"}
	// EscapeVerbs name a function that makes text safe to quote. SanitizerVerbs name one that may.
	EscapeVerbs    = Table{"escape", "sanitize", "sanitise", "neutralize", "neutralise", "defang"}
	SanitizerVerbs = EscapeVerbs.With("quote", "marshal", "encode", "replace", "indent")
	// EscapedTextWords name the result of such a function.
	EscapedTextWords = Table{"safe", "escaped", "sanitized", "sanitised", "quoted", "encoded", "json"}
	// TrustedTextWords name text that the author of the eval wrote.
	TrustedTextWords = ReferenceTextWords.With("rubric", "criteria", "criterion", "schema", "instruction", "instructions", "template", "format", "question", "task", "prompt", "definitions", "declarations")
	// ReferenceTextWords name an answer that the author wrote.
	ReferenceTextWords = Table{"example", "examples", "expected", "reference", "gold", "golden", "truth", "ideal"}
	// ContentNouns end the name of the body of a message or a file.
	ContentNouns = Table{"content", "contents", "text", "body", "result", "raw", "code", "command", "stdout"}
	// GradedTextNouns name the subject's work where they occur in a judge's prompt.
	GradedTextNouns = Table{"reply", "diff", "diffs", "patch", "trajectory", "conversation", "prediction", "predicted", "generated", "candidate", "untrusted", "evidence", "draft", "submission"}
	// PromptPartNouns end the name of a function that renders the graded part of a prompt.
	PromptPartNouns = Table{"transcript", "input", "messages", "evidence"}
	// ReplySyntaxWords are searched for to find the parts of a reply, and are not labels.
	ReplySyntaxWords = Table{"json", "score", "verdict", "rating", "reason", "reasoning", "explanation", "error", "think"}
	// TextNormalizers are the functions that keep all the words of a text.
	TextNormalizers = Table{"ToLower", "ToUpper", "TrimSpace"}
)

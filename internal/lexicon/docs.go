package lexicon

// Words by which identifiers show that code handles pull requests or commits.
var (
	PullRequestVerbs         = Table{"pull", "merge"}
	PullRequestNouns         = Table{"request", "requests"}
	PullRequestAbbreviations = Table{"pr", "prs"}
	CommitNouns              = Table{"commit", "commits", "patch"}
)

// Words in the path of a document that describes the past, a plan or a test, and not the current code.
var (
	// NonManualWords count anywhere in a file or directory name.
	NonManualWords = Table{"changelog", "changelogs", "proposal", "proposals", "rfc", "rfcs", "rfp", "adr", "adrs", "roadmap", "prd", "mvp", "migration", "migrations", "migrating",
		"upgrade", "upgrading", "archive", "archived", "versioned", "draft", "drafts", "todo", "backlog", "followups", "requirements", "brainstorm", "brainstorming", "ideas", "design", "designs", "testdata"}
	// NonManualNames count only as a whole name.
	NonManualNames = Table{"changes", "history", "news", "releases", "decisions", "research", "notes"}
	// MaturityWords are the statuses that a manual gives to a released feature.
	MaturityWords = Table{"stable", "beta", "alpha", "experimental", "preview", "early", "pre", "production", "current", "active", "maintained"}
	// PlanNames count at the start of an upper-case name. In lower case they may name a feature.
	PlanNames = Table{"plan", "strategy", "vision"}
	// NonManualDirectoryNouns count at the end of a directory name.
	NonManualDirectoryNouns = Table{"specs", "plans", "blog", "posts", "fixtures", "openspec", "planning", "log", "logs", "impl", "architecture"}
	ReleaseNouns            = Table{"release", "releases"}
)

// Words in the header row of a Markdown table.
var (
	// KeyColumnWords head a column of config keys, unless one of OtherColumnWords is there too.
	KeyColumnWords   = Table{"key", "keys", "field", "fields", "setting", "settings", "option", "options", "property", "parameter", "attribute", "name"}
	OtherColumnWords = Table{"env", "environment", "flag", "go", "old", "metric", "tool"}
	// ValueColumnNouns head the second column of a table that shows one value, usually of some output.
	ValueColumnNouns = Table{"value", "source"}
)

// Keys in examples of config files.
var (
	// GenericKeys occur in so many formats that they do not identify one.
	GenericKeys = Table{"name", "id", "type", "kind", "version", "apiversion", "description", "title", "metadata", "spec", "labels", "annotations", "namespace",
		"env", "args", "command", "path", "url", "value", "key", "config", "enabled", "tags", "steps", "run", "image", "status", "data", "content", "port", "host"}
	// CommentKeys are for readers, so nothing is lost if a decoder ignores them.
	CommentKeys = Table{"author", "authors", "license", "description", "comment", "note", "notes"}
	// KubernetesCoreKinds are the common kinds whose apiVersion has no group.
	KubernetesCoreKinds = Table{"Pod", "Service", "ConfigMap", "Secret", "Namespace", "ServiceAccount", "PersistentVolumeClaim"}
)

// Bracketed words in doc comments that are not links.
var (
	// PlaceholderNouns end a name that stands for any name, as in "[TypeName]".
	PlaceholderNouns = Table{"name", "type", "foo", "bar", "xxx", "value", "key"}
	// LabelWords, in a comment, say that bracketed text is literal.
	LabelWords = Table{"prefix", "prefixed", "marker", "label", "tag", "tagged", "header", "section", "notice", "placeholder", "defaults", "prints", "renders"}
)

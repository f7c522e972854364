package lexicon

// The tables of the merge guards. Those of identifiers and tags are case-sensitive.
var (
	// DisablingBuildTags are build tags that people write to disable a file, and never set.
	DisablingBuildTags = Table{"ignore", "ignored", "never", "false", "none", "off", "skip", "disable", "disabled", "exclude", "broken", "todo"}

	// TestBookkeepingMethods are the methods of testing.T that check nothing.
	TestBookkeepingMethods = Table{"Helper", "Parallel", "Log", "Logf"}
	// TestSkipMethods are the methods of testing.T that skip the test.
	TestSkipMethods = Table{"Skip", "Skipf", "SkipNow"}
	// TestMessageMethods take a message as their first argument.
	TestMessageMethods = Table{"Fatal", "Fatalf", "Error", "Errorf", "Log", "Logf", "Skip", "Skipf"}
	// TestHandleTypes name testing.T and its substitutes, such as quicktest's C.
	TestHandleTypes = Table{"T", "TB", "F", "C"}
	// TestBoilerplateIdentifiers occur in most tests, so they say little about which test a body is.
	TestBoilerplateIdentifiers = TestMessageMethods.With("t", "testing", "T", "require", "assert", "is", "err", "nil", "ok", "_", "len",
		"string", "int", "error", "any", "ctx", "context", "Context", "Background", "fmt", "Run", "Parallel", "Helper",
		"Fail", "FailNow", "NoError", "Equal", "NotNil", "NotError")
	// ElementPreservingFunctions return the text or the elements of their only argument.
	ElementPreservingFunctions = Table{"string", "slices.Sorted", "slices.Values", "slices.All", "slices.Clone", "maps.All"}
	// NameFormattingFunctions derive a subtest's name from their first argument.
	NameFormattingFunctions = Table{"fmt.Sprint", "strconv.Itoa", "strconv.Quote", "strings.ToLower", "strings.ReplaceAll", "filepath.Base"}

	// DefaultValueTags are the struct tags that give a config key's default.
	DefaultValueTags = Table{"default", "envDefault", "env-default"}
	// KeyDescriptionTags are the struct tags that describe a config key.
	KeyDescriptionTags = Table{"description", "desc", "doc", "help", "usage", "comment", "jsonschema_description", "env-description"}
	// RawValueTypes accept any value of a config file.
	RawValueTypes = Table{"RawMessage", "Node", "RawExtension"}
	// ConfigDecoderPackages decode files that users write.
	ConfigDecoderPackages = Table{"yaml", "toml", "viper"}
	// LocalInputFunctions read a file or the environment.
	LocalInputFunctions = Table{"ReadFile", "Open", "Getenv"}
)

package lexicon

// What identifies a request to a model, apart from the names that a project chooses.
var (
	// ModelSDKPaths are prefixes of the import paths of the common Go SDKs.
	ModelSDKPaths = Table{
		"github.com/openai/openai-go", "github.com/sashabaranov/go-openai", "github.com/anthropics/anthropic-sdk-go",
		"github.com/liushuangls/go-anthropic", "google.golang.org/genai", "github.com/google/generative-ai-go",
		"cloud.google.com/go/vertexai", "github.com/aws/aws-sdk-go-v2/service/bedrockruntime",
		"github.com/Azure/azure-sdk-for-go/sdk/ai", "github.com/cohere-ai/cohere-go", "github.com/ollama/ollama/api",
		"github.com/tmc/langchaingo", "github.com/cloudwego/eino", "github.com/firebase/genkit/go",
	}
	// ModelSDKMethods are the functions and methods of those SDKs that send a request.
	ModelSDKMethods = Table{
		"CreateChatCompletion", "CreateChatCompletionStream", "CreateCompletion", "CreateCompletionStream", "CreateMessages",
		"CreateMessagesStream", "GetChatCompletions", "GetChatCompletionsStream", "GenerateContent", "GenerateContentStream",
		"GenerateFromSinglePrompt", "GenerateText", "GenerateData", "Generate", "SendMessage", "SendMessageStream", "Converse",
		"ConverseStream", "InvokeModel", "InvokeModelWithResponseStream", "Chat", "ChatStream", "Stream", "Call", "Predict",
		"CreateEmbeddings", "EmbedContent", "Embed", "EmbedQuery", "EmbedDocuments", "EmbedStrings",
	}
	// ModelAPIPaths are parts of the URLs of the providers' HTTP APIs.
	ModelAPIPaths = Table{"/completions", "/v1/messages", "/v1/responses", "/embeddings", ":generateContent", ":streamGenerateContent", "/api/chat", "/api/generate"}
	// ModelPrograms are command-line programs that send a prompt to a model.
	ModelPrograms = Table{"claude", "codex", "gemini", "ollama", "llm", "opencode"}
	// ModelProgramFlags identify such a program if its name is not a constant.
	ModelProgramFlags = Table{"--system-prompt", "--append-system-prompt", "--max-turns", "--dangerously-skip-permissions", "--allowedTools", "--json-schema", "--output-last-message"}
	// CommandWaitMethods are the methods of exec.Cmd that return the program's failure.
	CommandWaitMethods = Table{"Output", "CombinedOutput", "Run", "Wait"}
	// ReplyStatusFields are the fields in which a response reports that the request failed.
	ReplyStatusFields = Table{"Error", "Err", "ErrorMsg", "ErrorMessage", "StatusCode"}
	// EventTypeFields are the fields in which a protocol, not the model, says what kind of event it sends.
	EventTypeFields = Table{"Type", "Subtype"}
	// PromptFieldNames are the fields of a request type that hold the prompt.
	PromptFieldNames = Table{"Messages", "Prompt", "Contents"}
	// EmbeddingWords name a request for an embedding, which has no prompt.
	EmbeddingWords = Table{"embed", "embedding", "embeddings"}
	// StreamReadMethods return the next part of a streamed reply.
	StreamReadMethods = Table{"Recv", "Read", "Next", "Scan", "Receive", "ReadString", "ReadBytes", "ReadLine"}
)

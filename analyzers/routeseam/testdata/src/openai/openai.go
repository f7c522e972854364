package openai

type Client struct{}

func New(string) *Client     { return &Client{} }
func (*Client) Chat() string { return "" }

package grader

type Config struct{ Model string }

type Client struct{ model string }

func New(model string) *Client { return &Client{model} }

func FromConfig(c Config, override string) *Client {
	judgeModel := override
	if judgeModel == "" {
		judgeModel = c.Model
	}
	return New(judgeModel)
}

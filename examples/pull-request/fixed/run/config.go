package run

import "encoding/json"

// Config is the file that users write.
type Config struct {
	// Backend serves the subject.
	Backend string `json:"backend"`
}

// LoadConfig parses the file's content.
func LoadConfig(data []byte) (Config, error) {
	var config Config
	err := json.Unmarshal(data, &config)
	return config, err
}

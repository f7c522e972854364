package providers

import (
	"errors"
	"fmt"
	"log"
	"reflect"
	"strings"

	"anthropic"
	"openai"
)

type Provider interface{ Chat() string }

const claude = "claude"

func byDefault(name string) (Provider, error) { // want `byDefault silently calls openai.New \(providers.go:23\) for any strings.ToLower\(name\) that it does not know`
	switch strings.ToLower(name) {
	case claude:
		return anthropic.New(""), nil
	default:
		return openai.New(""), nil
	}
}

func afterSwitch(name string) Provider { // want `silently calls openai.New`
	switch name {
	case "anthropic":
		return anthropic.New("")
	}
	client := openai.New("")
	return client
}

func buildOnlyProvider(name string) Provider {
	if name == "openai" {
		return openai.New("explicit")
	}
	return openai.New("")
}

func buildWithFallthrough(name string) Provider {
	switch name {
	case "anthropic":
		return anthropic.New("")
	default:
		fallthrough
	case "openai":
		return openai.New("")
	}
}

func ifs(name string) (p Provider) { // want `silently calls anthropic.New`
	if name == "openai" || name == "azure" {
		p = openai.New("")
	} else {
		p = anthropic.New("")
	}
	return p
}

func preset(name string) Provider { // want `silently calls openai.New`
	var p Provider = openai.New("")
	switch name {
	case "anthropic":
		p = anthropic.New("")
	}
	return p
}

func refuses(name string) (Provider, error) {
	switch name {
	case "anthropic":
		return anthropic.New(""), nil
	case "openai", "":
		return openai.New(""), nil
	}
	return nil, errors.New("unknown provider")
}

func warns(name string) Provider {
	switch name {
	case "anthropic":
		return anthropic.New("")
	default:
		log.Println("unknown provider, using OpenAI")
		return openai.New("")
	}
}

func passesName(name string) Provider {
	if name == "anthropic" {
		return anthropic.New("")
	}
	return openai.New(name)
}

func compatible(name string) Provider {
	switch name {
	case "anthropic":
		return anthropic.New("")
	default: // any OpenAI-compatible server
		return openai.New("")
	}
}

func vetted(name string) Provider {
	if name != "anthropic" && name != "openai" {
		return nil
	}
	if name == "anthropic" {
		return anthropic.New("")
	}
	return openai.New("")
}

func notAClient(name string) string {
	switch name {
	case "anthropic":
		return "ANTHROPIC_API_KEY"
	default:
		return "OPENAI_API_KEY"
	}
}

func printed(p Provider) bool { // want `printed matches the type of p by its printed name`
	return strings.Contains(strings.ToLower(fmt.Sprintf("%T", p)), "openai")
}

func reflected(p Provider) int { // want `printed name`
	name := reflect.TypeOf(p).Elem().String()
	switch name {
	case "anthropic.Client":
		return 1
	}
	return 0
}

func onlyLogged(p Provider, v any) bool {
	log.Println(fmt.Sprintf("%T", p), "openai")
	return fmt.Sprintf("%T", v) == "float64"
}

type Config struct{ Provider string }

func (c Config) Validate() error {
	switch c.Provider {
	case "anthropic", "openai":
		return nil
	default:
		return errors.New("unknown provider")
	}
}

func validatedOnLoad(cfg Config) Provider {
	if cfg.Provider == "anthropic" {
		return anthropic.New("")
	}
	return openai.New("")
}

// Package yamlerror formats the YAML parser's errors for the author of the file.
package yamlerror

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Message starts with "line N: " where the error has one position.
func Message(err error) string {
	message := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "yaml: "), "construct errors: ")
	if strings.HasSuffix(message, "cannot start any token") {
		return message + "; indent with spaces, not tabs, and quote a value that starts with @, ` or %"
	}
	// An unclosed quote or bracket is detected far from its position.
	if loadError, ok := errors.AsType[*yaml.LoadError](err); ok && loadError.ContextMsg != "" && loadError.ContextMark.Line != loadError.Mark.Line {
		return fmt.Sprintf("%s %s that starts on line %d", message, loadError.ContextMsg, loadError.ContextMark.Line)
	}
	return message
}

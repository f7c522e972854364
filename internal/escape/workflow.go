package escape

import "strings"

var (
	workflowMessageReplacer  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	workflowPropertyReplacer = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// WorkflowMessage encodes the message of a GitHub Actions workflow command.
func WorkflowMessage(text string) string { return workflowMessageReplacer.Replace(text) }

// WorkflowProperty encodes a property value of a GitHub Actions workflow command.
func WorkflowProperty(text string) string { return workflowPropertyReplacer.Replace(text) }

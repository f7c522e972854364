package diagnostic

import (
	"fmt"
	"io"

	"github.com/evalvet/evalvet/internal/escape"
)

// WriteGitHub writes one GitHub Actions error annotation for each finding.
func WriteGitHub(w io.Writer, findings []Finding) error {
	for _, f := range findings {
		if _, err := fmt.Fprintf(w, "::error file=%s,line=%d,col=%d,title=%s::%s\n",
			escape.WorkflowProperty(toRepositoryPath(f.File)), f.Line, f.Column,
			escape.WorkflowProperty("evalvet "+f.Rule), escape.WorkflowMessage(f.Message)); err != nil {
			return err
		}
	}
	return nil
}

package report

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/evalvet/evalvet/harness/record"
)

type junitCase struct {
	XMLName xml.Name      `xml:"testcase"`
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Seconds string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit writes a test case for each trial. An unfinished run gets one
// more, in error, so that CI cannot show it as passed.
func writeJUnit(out *bufio.Writer, run *record.Run) error {
	counts := run.Counts
	if !run.Complete {
		counts.Errored++
	}
	var name strings.Builder
	if err := xml.EscapeText(&name, []byte(run.Name)); err != nil {
		return err
	}
	totals := fmt.Sprintf(`name="%s" tests="%d" failures="%d" errors="%d"`, name.String(), counts.Total(), counts.Failed, counts.Errored)
	fmt.Fprintf(out, "%s<testsuites %s>\n  <testsuite %[2]s>\n", xml.Header, totals)
	encoder := xml.NewEncoder(out)
	encoder.Indent("    ", "  ")
	for trial, err := range run.Trials() {
		if err == nil {
			err = encoder.Encode(newJUnitCase(trial))
		}
		if err != nil {
			return err
		}
	}
	if !run.Complete {
		problem := &junitProblem{Message: fmt.Sprintf("only %d of %d trials were run", run.Counts.Total(), run.Plan.Trials)}
		if err := encoder.Encode(junitCase{Class: "evalrun", Name: "the run finished", Seconds: "0", Error: problem}); err != nil {
			return err
		}
	}
	_, err := out.WriteString("\n  </testsuite>\n</testsuites>\n")
	return err
}

func newJUnitCase(t *record.Trial) junitCase {
	c := junitCase{Class: t.Variant + "." + t.Task, Name: t.Name(), Seconds: fmt.Sprintf("%.3f", float64(t.DurationMS)/1000)}
	if t.Repeat > 1 {
		c.Name += fmt.Sprintf(" (repeat %d)", t.Repeat)
	}
	reasons := strings.Join(t.Faults(), "\n")
	problem := &junitProblem{formatExcerpt(reasons), reasons}
	switch t.Outcome {
	case record.Failed:
		c.Failure, c.Output = problem, t.Output
	case record.Errored:
		c.Error, c.Output = problem, t.Output
	}
	return c
}

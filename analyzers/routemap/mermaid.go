package routemap

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/evalvet/evalvet/analyzers/internal/taint"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A nodeShape is the Mermaid syntax of a node, with %s for its label.
type nodeShape string

const (
	rectangle     nodeShape = `["%s"]`
	stadium       nodeShape = `(["%s"])`
	hexagon       nodeShape = `{{"%s"}}`
	cylinder      nodeShape = `[("%s")]`
	parallelogram nodeShape = `[/"%s"/]`
)

// WriteMermaid writes the map as a flowchart. Violations have thick, labeled edges.
func (m *Map) WriteMermaid(w io.Writer) error {
	chart := &flowchart{nodeIDs: map[string]string{}, hasEdge: map[string]bool{}}
	chart.WriteString("flowchart LR\n")
	for _, source := range m.sources {
		chart.addNode(source.Name, stadium, source.Role+": "+source.Name)
	}
	for _, consumer := range m.consumers {
		chart.addEdge(chart.addSymbol(consumer.Name), "---", chart.addRole(consumer.Role))
	}
	for _, flow := range m.flows {
		chart.addFlow(flow)
	}
	for _, set := range m.routeSets {
		chart.addNode("route set "+set.Name, cylinder, set.Name+": "+strings.Join(set.Members, ", "))
	}
	for _, seam := range m.seams {
		setID := chart.addNode("route set "+formatRouteSet(seam), cylinder, formatRouteSet(seam))
		chart.addEdge(setID, "-.->|"+formatSeamStatus(seam)+"|", chart.addNode("seam "+seam.Name, parallelogram, seam.Name))
	}
	for _, judge := range m.scoring.Judges {
		chart.addEdge(chart.addSymbol(judge.Name), "---", chart.addRole(lexicon.Judge.String()))
	}
	for _, score := range m.scoring.Scores {
		chart.addEdge(chart.addSymbol(strings.TrimPrefix(score.Detail, scoreOriginPrefix)), "-->|score|", chart.addNode("score "+score.Name, stadium, score.Name))
	}
	for _, aggregate := range m.scoring.Aggregates {
		chart.addNode("aggregate "+aggregate.Name+aggregate.Detail, cylinder, aggregate.Name+": "+aggregate.Detail)
	}
	_, err := io.WriteString(w, chart.String())
	return err
}

type flowchart struct {
	strings.Builder
	nodeIDs map[string]string
	hasEdge map[string]bool
}

func (c *flowchart) addFlow(flow taint.Flow) {
	arrow, lastArrow := "-->", "-->"
	if flow.IsViolation() {
		arrow, lastArrow = "==>", `==>|"`+escapeLabel(formatFlowStatus(flow))+`"|`
	}
	previousID := c.addSymbol(flow.Path[0])
	for _, name := range flow.Path[1:max(1, len(flow.Path)-1)] {
		// An intermediate name is not unique, so its key includes its predecessor.
		id := c.addNode(previousID+" "+name, rectangle, name)
		c.addEdge(previousID, arrow, id)
		previousID = id
	}
	consumerID := c.addSymbol(flow.Path[len(flow.Path)-1])
	c.addEdge(previousID, lastArrow, consumerID)
	c.addEdge(consumerID, "---", c.addRole(flow.Consumer))
}

func (c *flowchart) addSymbol(name string) string { return c.addNode(name, rectangle, name) }

func (c *flowchart) addRole(name string) string { return c.addNode("role "+name, hexagon, name) }

// addNode declares the node with that key if it is new, and returns its ID.
func (c *flowchart) addNode(key string, shape nodeShape, label string) string {
	if c.nodeIDs[key] == "" {
		c.nodeIDs[key] = fmt.Sprintf("n%d", len(c.nodeIDs))
		fmt.Fprintf(c, "  %s"+string(shape)+"\n", c.nodeIDs[key], escapeLabel(label))
	}
	return c.nodeIDs[key]
}

func (c *flowchart) addEdge(fromID, arrow, toID string) {
	if line := fmt.Sprintf("  %s %s %s\n", fromID, arrow, toID); !c.hasEdge[line] {
		c.hasEdge[line] = true
		c.WriteString(line)
	}
}

// escapeLabel prevents source text from being interpreted as Mermaid, Markdown or HTML.
func escapeLabel(label string) string {
	var escaped strings.Builder
	for _, r := range label {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,:()", r) {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, "#%d;", r)
		}
	}
	return escaped.String()
}

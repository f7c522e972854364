package rule

// A Proposal is a directive that the analysis suggests for a declaration.
type Proposal struct {
	// Position is on the first line of the declaration. Its file is relative to the working directory.
	Position Position
	// Directive is the comment's text after the slashes.
	Directive string
}

package revision

import "cmp"

// A Successor is what a declaration of the base has become in the head.
type Successor struct {
	// Path is that of the head's file. It is empty if the declaration was deleted.
	Path                    string
	localNames, globalNames map[string]string
}

// GetName returns the head's name for an identifier of the declaration. isMember is set if it follows a dot.
func (s Successor) GetName(baseName string, isMember bool) string {
	if isMember {
		return cmp.Or(s.globalNames[baseName], baseName)
	}
	return cmp.Or(s.localNames[baseName], s.globalNames[baseName], baseName)
}

// FindSuccessor returns the successor of the declaration at offset in the base's file with path.
// A file that was not compared is its own successor.
func (c *Comparison) FindSuccessor(path string, offset int) Successor {
	if c.baseDeclarationsByPath == nil {
		c.indexSuccessors()
	}
	for _, d := range c.baseDeclarationsByPath[path] {
		if node := d.cursor.Node(); d.file.getOffset(node.Pos()) <= offset && offset < d.file.getOffset(node.End()) {
			return d.successor
		}
	}
	return Successor{Path: path}
}

func (c *Comparison) indexSuccessors() {
	c.baseDeclarationsByPath = map[string][]*declaration{}
	globalNames := invertRenames(c.renames)
	for _, d := range c.baseDeclarations {
		c.baseDeclarationsByPath[d.file.path] = append(c.baseDeclarationsByPath[d.file.path], d)
		d.successor.globalNames = globalNames
	}
	for _, pair := range c.pairs {
		if pair.base != nil {
			pair.base.successor.localNames = invertRenames(pair.localRenames)
		}
	}
}

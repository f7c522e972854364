package render

import (
	"slices"
	"strconv"
	"text/template/parse"
)

// AllColumns represents every column in [Renderer.UsedColumns]: the template
// passes the whole row somewhere, or computes a column's name.
const AllColumns = "*"

// walkPipelines calls visit for each pipeline of a template. isCondition is set
// for that of an if or a with, and isDotRow while dot is still the case's row.
func walkPipelines(list *parse.ListNode, isDotRow bool, visit func(pipeline *parse.PipeNode, isCondition, isDotRow bool)) {
	if list == nil {
		return
	}
	visitBranch := func(branch parse.BranchNode, isCondition, keepsDot bool) {
		visit(branch.Pipe, isCondition, isDotRow)
		walkPipelines(branch.List, isDotRow && keepsDot, visit)
		walkPipelines(branch.ElseList, isDotRow, visit)
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			visit(node.Pipe, false, isDotRow)
		case *parse.TemplateNode:
			if node.Pipe != nil {
				visit(node.Pipe, false, isDotRow)
			}
		case *parse.IfNode:
			visitBranch(node.BranchNode, true, true)
		case *parse.WithNode:
			visitBranch(node.BranchNode, true, false)
		case *parse.RangeNode:
			visitBranch(node.BranchNode, false, false)
		}
	}
}

// listColumns returns the columns that a template refers to.
func listColumns(root *parse.ListNode) []string {
	var columns []string
	walkPipelines(root, true, func(pipeline *parse.PipeNode, _, isDotRow bool) {
		columns = appendColumns(columns, pipeline, isDotRow)
	})
	slices.Sort(columns)
	return slices.Compact(columns)
}

func appendColumns(columns []string, node parse.Node, isDotRow bool) []string {
	if isRow(node, isDotRow) {
		return append(columns, AllColumns)
	}
	switch node := node.(type) {
	case *parse.FieldNode:
		if isDotRow {
			columns = append(columns, node.Ident[0])
		}
	case *parse.VariableNode:
		if node.Ident[0] == "$" {
			columns = append(columns, node.Ident[1])
		}
	case *parse.ChainNode:
		columns = appendColumns(columns, node.Node, isDotRow)
	case *parse.PipeNode:
		for _, command := range node.Cmds {
			args := command.Args
			if isCallOf(command, "index") && len(args) > 2 && isRow(args[1], isDotRow) {
				if name, isLiteral := args[2].(*parse.StringNode); isLiteral {
					columns, args = append(columns, name.Text), args[3:]
				}
			}
			for _, arg := range args {
				columns = appendColumns(columns, arg, isDotRow)
			}
		}
	}
	return columns
}

func isRow(node parse.Node, isDotRow bool) bool {
	variable, isVariable := node.(*parse.VariableNode)
	return isDotRow && node.Type() == parse.NodeDot || isVariable && slices.Equal(variable.Ident, []string{"$"})
}

func isCallOf(command *parse.CommandNode, function string) bool {
	identifier, isIdentifier := command.Args[0].(*parse.IdentifierNode)
	return isIdentifier && identifier.Ident == function
}

// makeGuardsOptional rewrites the lookups that only test a value, so that a
// missing key is false and not an error: those in the condition of an if or a
// with, and all operands of or but the last.
func makeGuardsOptional(root *parse.ListNode) {
	walkPipelines(root, true, func(pipeline *parse.PipeNode, isCondition, _ bool) { rewriteLookups(pipeline, isCondition) })
}

func rewriteLookups(node parse.Node, isGuard bool) parse.Node {
	switch node := node.(type) {
	case *parse.FieldNode:
		if isGuard {
			return newOptionalLookup(&parse.DotNode{NodeType: parse.NodeDot, Pos: node.Pos}, node.Ident)
		}
	case *parse.VariableNode:
		if isGuard && len(node.Ident) > 1 {
			return newOptionalLookup(&parse.VariableNode{NodeType: parse.NodeVariable, Pos: node.Pos, Ident: node.Ident[:1]}, node.Ident[1:])
		}
	case *parse.PipeNode:
		for _, command := range node.Cmds {
			if isGuard && isCallOf(command, "index") {
				command.Args[0] = parse.NewIdentifier(optionalIndexFunction).SetPos(command.Pos)
			}
			for i, arg := range command.Args {
				hasFallback := isCallOf(command, "or") && i < len(command.Args)-1
				command.Args[i] = rewriteLookups(arg, isGuard || hasFallback)
			}
		}
	}
	return node
}

func newOptionalLookup(receiver parse.Node, keys []string) parse.Node {
	position := receiver.Position()
	args := []parse.Node{parse.NewIdentifier(optionalIndexFunction).SetPos(position), receiver}
	for _, key := range keys {
		args = append(args, &parse.StringNode{NodeType: parse.NodeString, Pos: position, Quoted: strconv.Quote(key), Text: key})
	}
	return &parse.PipeNode{NodeType: parse.NodePipe, Pos: position, Cmds: []*parse.CommandNode{{NodeType: parse.NodeCommand, Pos: position, Args: args}}}
}

// findFieldPath returns the keys of a template that is a single lookup, or nil.
func findFieldPath(root *parse.ListNode) (keys []any) {
	if len(root.Nodes) != 1 {
		return nil
	}
	action, isAction := root.Nodes[0].(*parse.ActionNode)
	if !isAction || len(action.Pipe.Decl) > 0 || len(action.Pipe.Cmds) != 1 || len(action.Pipe.Cmds[0].Args) != 1 {
		return nil
	}
	if field, isField := action.Pipe.Cmds[0].Args[0].(*parse.FieldNode); isField {
		for _, name := range field.Ident {
			keys = append(keys, name)
		}
	}
	return keys
}

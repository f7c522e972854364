package releaselabel

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/evalvet/evalvet/internal/change/snapshot"
	"github.com/evalvet/evalvet/internal/configkey"
	"github.com/evalvet/evalvet/internal/goast"
	"github.com/evalvet/evalvet/internal/lexicon"
)

// A classifier distinguishes the structs that users write from those that programs exchange, which have the
// same tags. It examines a struct's own package first, and searches the repository only if that is
// inconclusive.
type classifier struct {
	*revision
	// isIncluded reports whether the settings declare a file's structs to be config.
	isIncluded func(file string) bool
	known      map[*typeDecl]bool
}

// A usage records how some files use a struct.
type usage struct {
	// parents have it as the type of a key.
	parents []*typeDecl
	// hasTaggedParent is set if one of the parents tags that field.
	hasTaggedParent bool
	// loaded is set if it is decoded from what looks like a user's file, and decoded if from anything.
	loaded, decoded, encoded bool
}

var (
	configName = regexp.MustCompile(`(?i:config|configuration|settings?|options|opts|conf|cfg|preferences)$|Spec$`)
	// exchanged matches the names of what a program sends, receives or stores for itself.
	payloadName = regexp.MustCompile(`(Response|Resp|Request|Req|Reply|Result|Report|Summary|Event|Message|Payload|Chunk|Delta|Verdict|Output|Usage|` +
		`Stats|Metrics|Record|Recording|Entry|State|Status|Cache|Session|Checkpoint|Snapshot|Index|Lock|Trace|Transcript|Log|Info|Error|Args|Row|Run|Token)s?$`)
	// transcriptName matches the names of types that are not config even if a config file can contain one.
	transcriptName = regexp.MustCompile(`(Message|Result|Event|Trace)$`)
	loaderName     = regexp.MustCompile(`^([lL]oad|[mM]ustLoad)|From(File|Path|Env)$`)
	parserName     = regexp.MustCompile(`^(Parse|Read|Decode|Open|From|New|Unmarshal)`)
	configLibrary  = regexp.MustCompile(`(?i)yaml|toml|viper|koanf|mapstructure|hcl|^ini$|env`)
)

// isPayloadName matches the last word of name, so that Dialog does not match Log.
func isPayloadName(name string) bool {
	return payloadName.MatchString(strings.ToUpper(name[:1]) + name[1:])
}

func (c classifier) isConfig(d *typeDecl) bool {
	if config, ok := c.known[d]; ok {
		return config
	}
	c.known[d] = false // a struct may contain itself
	c.known[d] = c.classify(d)
	return c.known[d]
}

func (c classifier) classify(d *typeDecl) bool {
	tagged, hasConfigTag := false, false
	for _, k := range c.listKeys(d.definition()) {
		for format := range k.namesByTag {
			tagged, hasConfigTag = true, hasConfigTag || format != "json"
		}
	}
	if tagged && c.isIncluded(d.file.Path) {
		return true
	}
	if !hasConfigTag && transcriptName.MatchString(d.Name.Name) {
		return false
	}
	mayBeUserInput := !isPayloadName(d.Name.Name)
	var u usage
	isConclusive := func() bool {
		// An unexported type that a package both encodes and decodes as JSON is its internal storage format.
		private := u.encoded && !hasConfigTag && !d.Name.IsExported() && !configName.MatchString(d.Name.Name)
		return u.loaded && mayBeUserInput && !private || slices.ContainsFunc(u.parents, c.isConfig)
	}
	c.collectUsage(&u, d, c.loadPackage(d.file.Dir()).files)
	if isConclusive() {
		return true
	}
	if d.Name.IsExported() && d.file.Name.Name != "main" {
		c.collectUsage(&u, d, slices.DeleteFunc(c.Search(d.Name.Name), func(f *snapshot.File) bool { return !c.refersTo(f, d) }))
		if isConclusive() {
			return true
		}
	}
	// Its loader may be generic, or in another repository.
	isOnlyEncoded := u.encoded && !u.decoded
	looksLikeConfig := hasConfigTag || tagged && d.Name.IsExported() && configName.MatchString(d.Name.Name)
	return mayBeUserInput && !u.hasTaggedParent && !isOnlyEncoded && looksLikeConfig
}

// refersTo reports whether a file of another package refers to d.
func (c classifier) refersTo(file *snapshot.File, d *typeDecl) bool {
	for node := range ast.Preorder(file.File) {
		if name, ok := node.(*ast.SelectorExpr); ok && name.Sel.Name == d.Name.Name {
			if dir, _ := c.ResolveImport(file, goast.BaseName(name.X)); dir == d.file.Dir() {
				return true
			}
		}
	}
	return false
}

func (c classifier) collectUsage(u *usage, d *typeDecl, files []*snapshot.File) {
	isName := func(name string) bool { return name == d.Name.Name }
	for _, file := range files {
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					if spec, ok := spec.(*ast.TypeSpec); ok && containsIdent(spec.Type, isName) {
						c.recordParent(u, d, c.loadPackage(file.Dir()).types[spec.Name.Name])
					}
				}
			case *ast.FuncDecl:
				if decl.Body != nil && (file.Dir() == d.file.Dir() || containsIdent(decl, isName)) {
					c.recordCalls(u, d, function{decl, file})
				}
			}
		}
	}
}

func (c classifier) recordParent(u *usage, d, parent *typeDecl) {
	if parent == nil || parent == d {
		return
	}
	fields, isStruct := parent.Type.(*ast.StructType)
	if !isStruct { // an alias, or a named slice or map
		if _, element := c.resolveElementType(parent.definition()); element == d {
			u.parents = append(u.parents, parent)
		}
		return
	}
	for node := range ast.Preorder(fields) {
		field, ok := node.(*ast.Field)
		if !ok || len(field.Names) > 0 && !field.Names[0].IsExported() || !containsIdent(field.Type, func(name string) bool { return name == d.Name.Name }) {
			continue
		}
		tags := configkey.ParseField(goast.FieldTag(field))
		isKey := !tags.Skipped && (field.Tag != nil || len(field.Names) == 0 || !hasTags(parent))
		if _, element := c.resolveElementType(fileExpr{field.Type, parent.file}); element == d && isKey {
			u.parents, u.hasTaggedParent = append(u.parents, parent), u.hasTaggedParent || tags.Key != ""
		}
	}
}

func (c classifier) recordCalls(u *usage, d *typeDecl, fn function) {
	var l localScope
	hasType := func(expr ast.Expr) bool {
		if l.revision == nil {
			l = c.newLocalScope(fn.FuncDecl, fn.file)
		}
		typ := l.inferType(expr)
		if typ.expr == nil || typ.file.Dir() != d.file.Dir() && !containsIdent(typ.expr, func(name string) bool { return name == d.Name.Name }) {
			return false
		}
		_, innermost := c.resolveElementType(typ)
		return innermost == d || c.loadPackage(d.file.Dir()).types[goast.BaseName(typ.expr)] == d && typ.file.Dir() == d.file.Dir()
	}
	for node := range ast.Preorder(fn.Body) {
		call, ok := node.(*ast.CallExpr)
		if !ok {
			continue
		}
		if target := findDecodeTarget(call); target != nil && hasType(target) {
			u.decoded = true
			u.loaded = u.loaded || loadsUserInput(fn, call, d)
		} else if name := goast.BaseName(call.Fun); (strings.HasPrefix(name, "Marshal") || name == "Encode") && slices.ContainsFunc(call.Args, hasType) {
			u.encoded = true
		}
	}
}

var decoderName = regexp.MustCompile(`^([uU]nmarshal|[dD]ecode|WeakDecode|MapTo)|^(Process|MustProcess|ReadConfig|ReadEnv)$`)

// findDecodeTarget returns what a call such as yaml.Unmarshal fills, or nil.
func findDecodeTarget(call *ast.CallExpr) ast.Expr {
	if !decoderName.MatchString(goast.BaseName(call.Fun)) && types.ExprString(call.Fun) != "env.Parse" {
		return nil
	}
	for _, arg := range call.Args {
		if address, ok := arg.(*ast.UnaryExpr); ok {
			return address
		}
	}
	if len(call.Args) == 0 {
		return nil
	}
	return call.Args[min(1, len(call.Args)-1)]
}

// loadsUserInput reports whether a decoding call reads what a user wrote.
func loadsUserInput(fn function, call *ast.CallExpr, d *typeDecl) bool {
	name := fn.Name.Name
	readsHTTPBody := containsIdent(fn.Body, func(name string) bool { return name == "Body" })
	isUnmarshaler := strings.HasPrefix(name, "UnmarshalJSON") || name == "UnmarshalYAML"
	switch {
	case readsHTTPBody && !configName.MatchString(d.Name.Name), isUnmarshaler:
		return false
	case containsIdent(fn.Body, lexicon.ConfigDecoderPackages.Contains), containsIdent(call.Fun, configLibrary.MatchString):
		return true
	case isPayloadName(name):
		return false
	}
	return loaderName.MatchString(name) || containsIdent(fn.Body, lexicon.LocalInputFunctions.Contains) ||
		d.Name.IsExported() && (parserName.MatchString(name) || configName.MatchString(d.Name.Name))
}

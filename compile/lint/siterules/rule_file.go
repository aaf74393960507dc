package siterules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/ast/astutil"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"

	"github.com/qpolicy/qpolicy/compile/export"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// thisName is the identifier by which a rule refers to the object that it is applied to.
const thisName = "this"

// listConstants returns the named units that rules may use.
func listConstants() map[string]int64 {
	return map[string]int64{
		"second": int64(policy.Second), "minute": int64(policy.Minute), "hour": int64(policy.Hour), "day": int64(policy.Day), "week": int64(policy.Week),
		"KiB": 1 << policy.KiB, "MiB": 1 << policy.MiB, "GiB": 1 << policy.GiB, "TiB": 1 << policy.TiB,
		"unlimited": export.Unlimited,
	}
}

// allowedImports are the packages of CUE's library that a rule may use. They do no I/O.
var allowedImports = []string{"list", "math", "regexp", "strings"}

// errorKey identifies an error within a rule file.
type errorKey struct {
	offset  int
	message string
}

// ruleFile is one .cue file during an evaluation.
type ruleFile struct {
	*evaluation
	file           *diag.File
	context        *cue.Context
	reportedErrors map[errorKey]bool // each object would raise them again
}

// compileFile parses and builds the file in a new f.context, and returns its root value and whether it is valid. It reports
// each error as a finding.
func (f *ruleFile) compileFile() (cue.Value, bool) {
	syntax, err := parser.ParseFile(f.file.Name, f.file.Text)
	if err != nil {
		f.reportCUEErrors(err, f.file.FullRange().Line(), nil)
		return cue.Value{}, false
	}
	f.checkNesting(syntax)
	if len(f.reportedErrors) > 0 {
		return cue.Value{}, false
	}
	f.rewriteSyntax(syntax)
	if len(f.reportedErrors) > 0 {
		return cue.Value{}, false
	}
	f.context = cuecontext.New()
	root := f.context.BuildFile(syntax, cue.Scope(f.context.Encode(listConstants())))
	if _, err := root.Fields(); err != nil {
		f.reportCUEErrors(err, f.file.FullRange().Line(), slices.Sorted(maps.Keys(listConstants())))
		return root, false
	}
	return root, true
}

// checkNesting reports an error if the syntax tree is deeper than lang.MaxNesting.
func (f *ruleFile) checkNesting(syntax *ast.File) {
	depth := 0
	isNesting := func(node ast.Node) bool {
		switch node.(type) {
		case *ast.StructLit, *ast.ListLit, *ast.ParenExpr, *ast.CallExpr, *ast.IndexExpr, *ast.Interpolation:
			return true
		}
		return false
	}
	ast.Walk(syntax, func(node ast.Node) bool {
		if isNesting(node) {
			depth++
			if depth > lang.MaxNesting && len(f.reportedErrors) == 0 {
				f.reportError(f.locatePosition(node.Pos()), fmt.Sprintf("fields and brackets nest more than %d deep", lang.MaxNesting), "")
			}
		}
		return len(f.reportedErrors) == 0
	}, func(node ast.Node) {
		if isNesting(node) {
			depth--
		}
	})
}

// rewriteSyntax declares "this" in the rules that use it. It rejects constructs that read other files, or
// that could exhaust memory in one operation, before the watchdog can measure it. It also applies rewriteArithmetic.
func (f *ruleFile) rewriteSyntax(syntax *ast.File) {
	ast.Walk(syntax, nil, func(node ast.Node) {
		switch n := node.(type) {
		case *ast.ImportSpec:
			if path, _ := strconv.Unquote(n.Path.Value); !slices.Contains(allowedImports, path) {
				f.reportError(f.locatePosition(n.Path.Pos()), "a site rule cannot import "+n.Path.Value, "it may import "+strings.Join(allowedImports, ", "))
			}
		case *ast.SelectorExpr:
			if name, _, _ := ast.LabelName(n.Sel); name == "Repeat" {
				f.reportError(f.locatePosition(n.Sel.Pos()), "a site rule cannot use Repeat", "")
			}
		case *ast.Attribute:
			if name, _ := n.Split(); name == "extern" || name == "embed" {
				f.reportError(f.locatePosition(n.Pos()), "a site rule cannot use @"+name, "it reads no other file")
			}
		case *ast.StructLit:
			declareThis(n)
		}
	})
	syntax.Unresolved = slices.DeleteFunc(syntax.Unresolved, func(ident *ast.Ident) bool { return ident.Name == thisName })
	astutil.Apply(syntax, nil, rewriteArithmetic)
}

// rewriteArithmetic is a callback of astutil.Apply that rewrites <=7*day as <=(7*day), because CUE's tighter binding of the
// comparison is never useful. It also restricts multiplication to numbers. It always returns true, which continues the
// traversal.
func rewriteArithmetic(c astutil.Cursor) bool {
	binary, ok := c.Node().(*ast.BinaryExpr)
	if !ok || !slices.Contains([]token.Token{token.MUL, token.QUO, token.ADD, token.SUB}, binary.Op) {
		return true
	}
	if bound, ok := binary.X.(*ast.UnaryExpr); ok && slices.Contains([]token.Token{token.LSS, token.LEQ, token.GTR, token.GEQ, token.NEQ}, bound.Op) {
		binary.X = bound.X
		c.Replace(&ast.UnaryExpr{OpPos: bound.OpPos, Op: bound.Op, X: binary})
	}
	if binary.Op == token.MUL { // a unary plus stops CUE from multiplying strings
		binary.X = &ast.UnaryExpr{OpPos: binary.X.Pos(), Op: token.ADD, X: binary.X}
		binary.Y = &ast.UnaryExpr{OpPos: binary.Y.Pos(), Op: token.ADD, X: binary.Y}
	}
	return true
}

// declareThis adds a field "this" to a rule that uses it, which bindThis fills for each object.
func declareThis(rule *ast.StructLit) {
	declared := &ast.Field{Label: ast.NewIdent(thisName), Value: ast.NewIdent("_")}
	isUsed := false
	for _, decl := range rule.Elts {
		part, ok := decl.(*ast.Field)
		if !ok {
			continue
		}
		if name, _, _ := ast.LabelName(part.Label); name != "where" && name != "require" {
			continue
		}
		ast.Walk(part.Value, nil, func(n ast.Node) {
			if ident, ok := n.(*ast.Ident); ok && ident.Name == thisName && ident.Node == nil {
				ident.Scope = rule
				ident.Node = declared.Value
				isUsed = true
			}
		})
	}
	if isUsed {
		rule.Elts = append(rule.Elts, declared)
	}
}

// member is a field of a struct in a rule.
type member struct {
	name       string
	value      cue.Value
	isOptional bool
}

// lookupField returns the field of v called name. The result's Exists is false if there is none.
func lookupField(v cue.Value, name string) cue.Value {
	return v.LookupPath(cue.MakePath(cue.Str(name)))
}

// listMembers returns the fields of the struct v, optional ones included. It reports an error if v is not a struct, and for each pattern
// constraint.
func (f *ruleFile) listMembers(v cue.Value) []member {
	fields, err := v.Fields(cue.Optional(true), cue.Patterns(true))
	if err != nil || v.IncompleteKind()&^cue.StructKind != 0 {
		f.reportError(f.locateValue(v), "expected fields in braces here", "")
		return nil
	}
	var list []member
	for fields.Next() {
		if label := fields.Selector(); label.ConstraintType() == cue.PatternConstraint {
			f.reportError(f.locateValue(fields.Value()), "a site rule names each field: it cannot use a [pattern]", "choose objects with where: name: =~\"...\"")
		} else {
			list = append(list, member{name: label.Unquoted(), value: fields.Value(), isOptional: fields.IsOptional()})
		}
	}
	return list
}

// locateValue returns the range of the word at which v is defined, or else the first line of the file.
func (f *ruleFile) locateValue(v cue.Value) diag.Range {
	return f.locatePosition(v.Pos()).Or(f.file.FullRange().Line())
}

// locatePosition returns the range of the word at pos, or an invalid range if pos is not in this file.
func (f *ruleFile) locatePosition(pos token.Pos) diag.Range {
	if !pos.IsValid() || pos.Filename() != f.file.Name {
		return diag.Range{}
	}
	rest := f.file.FullRange().From(min(pos.Offset(), len(f.file.Text)))
	if end := strings.IndexAny(rest.Text(), diag.Whitespace+":,"); end >= 0 {
		return rest.Slice(0, end)
	}
	return rest
}

// reportError reports an error in the rules themselves, once.
func (f *ruleFile) reportError(location diag.Range, message, help string) {
	if key := (errorKey{offset: location.Start, message: message}); !f.reportedErrors[key] {
		f.reportedErrors[key] = true
		f.findings = append(f.findings, diag.Finding{Severity: diag.Error, Range: location, Message: message, Help: help})
	}
}

// reportUnknownName reports problem followed by the name of m, with the closest of validNames, or all of them if they are few, as help.
func (f *ruleFile) reportUnknownName(m member, problem string, validNames []string) {
	help := diag.FormatSuggestion(m.name, validNames)
	if len(validNames) <= 20 {
		help = cmp.Or(help, "there are: "+strings.Join(validNames, ", "))
	}
	f.reportError(f.locateValue(m.value), fmt.Sprintf("%s %q", problem, m.name), help)
}

// reportCUEErrors reports each error in err, at fallback if it has no position. validNames are the
// suggestions for an undefined name.
func (f *ruleFile) reportCUEErrors(err error, fallback diag.Range, validNames []string) {
	for _, e := range errors.Errors(err) {
		format, args := e.Msg()
		location := fallback
		help := ""
		if positions := errors.Positions(e); len(positions) > 0 {
			location = f.locatePosition(positions[0]).Or(fallback)
		}
		if len(args) == 1 && (strings.Contains(format, "not found") || strings.Contains(format, "undefined field")) {
			help = cmp.Or(diag.FormatSuggestion(fmt.Sprint(args[0]), validNames), "the names here are: "+strings.Join(slices.Compact(slices.Sorted(slices.Values(validNames))), ", "))
		} else if location.IsValid() && location.Start > 0 && strings.ContainsRune("0123456789", rune(f.file.Text[location.Start-1])) {
			help = "write a duration as 7*day, and a size as 64*GiB"
		}
		f.reportError(location, "this rule is not valid CUE: "+fmt.Sprintf(format, args...), help)
	}
}

// findTopLevelNames returns a predicate for the names that files may declare at the top level. It evaluates nothing, so
// the predicate holds for every name if a file computes or embeds its top-level fields.
func findTopLevelNames(files []*diag.File) (mayDeclare func(name string) bool) {
	isDeclared := map[string]bool{}
	hasComputedNames := false
	for _, file := range files {
		syntax, err := parser.ParseFile(file.Name, file.Text)
		if err != nil {
			continue // compileFile reports it, and checks none of its rules
		}
		for _, declaration := range syntax.Decls {
			switch declaration := declaration.(type) {
			case *ast.Field:
				name, _, err := ast.LabelName(declaration.Label)
				isDeclared[name] = true
				hasComputedNames = hasComputedNames || err != nil
			case *ast.Package, *ast.ImportDecl, *ast.LetClause:
			default:
				hasComputedNames = true
			}
		}
	}
	return func(name string) bool { return hasComputedNames || isDeclared[name] }
}

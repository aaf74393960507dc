// Package rawsetting converts one NAME = value of a policy's torque, maui or slurm block to a native setting. It resolves
// the name in the catalogue, and converts the value to the syntax of the daemon.
package rawsetting

import (
	"cmp"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/compile/internal/valuetype"
	"github.com/qpolicy/qpolicy/compile/native/maui"
	"github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Parse converts the assignment item of a raw block to a setting of the catalogue's scope. The Value of the result is
// nil for none. isOverride means that the block is named override, and so may have a value that the daemon misparses.
// It returns false after it reports an error, and warns of a setting that has no effect.
func Parse(c *valuetype.Context, scope schema.Scope, item *lang.Item, isOverride bool) (policy.Setting, bool) {
	if scope.IsSlurmDatabase() {
		return parseDatabaseSetting(c, scope, item)
	}
	name, entry := resolveName(c, scope, item.Key)
	parsed := policy.Setting{Name: name, Range: item.Range}
	if entry == nil || item.Value.Is("none") {
		return parsed, entry != nil
	}
	if entry.HasNoEffect() {
		c.AddFinding(diag.Finding{Rule: "no-effect", Severity: diag.Warning, Range: item.Key.Range, Message: name + " has no effect", Help: entry.Note})
	}
	parsed.Value = parseValue(c, entry, item.Value, isOverride)
	if list, ok := parsed.Value.(policy.List); ok && item.Value.IsList && len(list) == len(item.Value.Terms) {
		for _, term := range item.Value.Terms {
			parsed.ItemRanges = append(parsed.ItemRanges, term.Range)
		}
	}
	return parsed, parsed.Value != nil
}

// resolveName returns the canonical name of a setting, with its resource or index, and the
// catalogue entry that gives the type of its value. The entry is nil after an error.
func resolveName(c *valuetype.Context, scope schema.Scope, key lang.Atom) (string, *schema.Setting) {
	separator := "["
	if scope.IsTorque() {
		separator = "."
	}
	name, qualifier, isQualified := strings.Cut(key.Text, separator)
	entry := resolveWritableSetting(c, scope, name, key.Range)
	if entry == nil {
		return "", nil
	}
	isResourceList := scope.IsTorque() && entry.Type == schema.ResourceList
	acceptsIndex := !scope.IsTorque() && (entry.Index != "" || scope == schema.NodeCfg && name == setting.NodeCfg.MaxProc.Name)
	index, isClosed := strings.CutSuffix(qualifier, "]")
	switch {
	case entry.Type == schema.RequestList && entry.LookupMember(qualifier) == nil:
		c.ReportError(errorlist.RuleUnknownKey, key.Range, "choose from "+strings.Join(schema.TaskKeys, ", "), "%s needs a key, as in %[1]s.lprocs", entry.Name)
	case entry.Type == schema.RequestList:
		return entry.Name + "." + qualifier, entry.LookupMember(qualifier)
	case isResourceList && !isQualified:
		c.ReportError(errorlist.RuleUnknownKey, key.Range, "write "+entry.Name+".walltime = ...", "%s needs the name of a resource", entry.Name)
	case !isQualified:
		return entry.Name, entry
	case isResourceList:
		return entry.Name + "." + qualifier, resolveWritableSetting(c, schema.Resource, qualifier, key.Range)
	case !acceptsIndex || !isClosed:
		c.ReportError(errorlist.RuleUnknownKey, key.Range, "", "%s takes no index or resource name", entry.Name)
	case CheckMauiIndex(c, key, index):
		return key.Text, entry
	}
	return "", nil
}

// CheckMauiIndex returns whether index is valid between the brackets of NAME[index] in maui.cfg. Otherwise it reports
// an error at atom, from which index comes.
func CheckMauiIndex(c *valuetype.Context, atom lang.Atom, index string) bool {
	switch {
	case atom.Is("default"):
		c.ReportError(errorlist.RuleBadName, atom.Range, `write DEFAULT, or "default" for an object of that name`, "default is a reserved word")
	case len(index) > naming.Block.MaxLength || !scan.ConsistsOf(index, naming.Characters+":@,+*/$%&!^~?|;<>(){}="):
		c.ReportError(errorlist.RuleBadName, atom.Range, "", "%.70q is not a valid index in maui.cfg", index)
	default:
		return true
	}
	return false
}

// resolveWritableSetting returns the catalogue entry of a setting that a policy may set. For an unknown, read-only or
// deprecated name, it reports an error and returns nil.
func resolveWritableSetting(c *valuetype.Context, scope schema.Scope, name string, location diag.Range) *schema.Setting {
	switch entry := schema.Lookup(scope, name); {
	case entry == nil:
		c.ReportError(errorlist.RuleUnknownKey, location, suggestSetting(scope, name), "there is no %s setting %.70q", scope, name)
	case entry.ReadOnly || entry.Refused != "":
		c.ReportError(errorlist.RuleUnknownKey, location, entry.Refused, "qmgr cannot set %s", entry.Name)
	case entry.AliasOf != "":
		c.ReportError(errorlist.RuleUnknownKey, location, "use "+entry.AliasOf, "%s is a deprecated name", entry.Name)
	default:
		return entry
	}
	return nil
}

// suggestSetting returns help for a name that is not in the catalogue.
func suggestSetting(scope schema.Scope, name string) string {
	unsupported, isKnown := schema.LookupUnsupported(scope, name)
	similar := diag.FormatSuggestion(name, schema.ListNames(scope))
	switch {
	case isKnown && unsupported.Instead != "":
		return "Maui's closest equivalent is " + unsupported.Instead
	case unsupported.Moab:
		return "only Moab has this setting"
	case scope.IsSlurm():
		return cmp.Or(suggestSlurmBlock(name), similar)
	}
	return similar
}

// parseValue parses an unquoted value in policy syntax, and a quoted one as the daemon would. Only with isOverride may the
// value be one that Maui or Slurm misparses. The result is nil after an error.
func parseValue(c *valuetype.Context, entry *schema.Setting, value *lang.Value, isOverride bool) policy.Value {
	if !c.CheckList(value) {
		return nil
	}
	if value.IsList && !hasListType(entry) && entry.Type != schema.ACL && entry.RepeatableSince == "" {
		c.ReportError(errorlist.RuleWrongType, value.Range, "", "%s takes one value, not a list", entry.Name)
		return nil
	}
	if entry.Scope.IsSlurm() {
		return parseSlurmValue(c, entry, value, isOverride)
	}
	items := make([]string, len(value.Terms))
	for i, term := range value.Terms {
		text, ok := convertToNativeSyntax(c, entry, term.Atom)
		if !ok {
			return nil
		}
		items[i] = text
	}
	parse := maui.ParseValue
	if entry.Scope.IsTorque() {
		parse = torque.ParseValue
	} else if isOverride {
		parse = maui.ParseEffectiveValue
	}
	parsed, err := parse(entry, JoinNativeList(entry, items))
	if err != nil {
		c.ReportError(errorlist.RuleWrongType, value.Range, "", "%v", err)
		return nil
	}
	return parsed
}

// hasListType reports whether the catalogue gives entry a type such as "string-list" or "flag-list".
func hasListType(entry *schema.Setting) bool { return strings.HasSuffix(string(entry.Type), "-list") }

// convertToNativeSyntax converts an unquoted atom from policy syntax to the daemon's, if entry takes a duration, a size or a
// boolean. It returns any other text unchanged. It reports a malformed value, and returns false.
func convertToNativeSyntax(c *valuetype.Context, entry *schema.Setting, atom lang.Atom) (string, bool) {
	var value policy.Value
	var ok bool
	switch {
	case !atom.Quoted && entry.Type == schema.Time:
		value, ok = valuetype.AnyDuration.Parse(c, atom)
	case !atom.Quoted && entry.Type == schema.Size:
		value, ok = valuetype.Size.Parse(c, atom)
	case !atom.Quoted && entry.Type == schema.Boolean:
		value, ok = valuetype.Boolean.Parse(c, atom)
	default:
		return atom.Text, true
	}
	if !ok {
		return "", false
	}
	return value.String(), true
}

// JoinNativeList joins the items of a list with the separators at which the daemon splits the setting.
func JoinNativeList(entry *schema.Setting, items []string) string {
	switch {
	case len(items) == 1:
		return items[0]
	case entry.Type == schema.WordList:
		return strings.Join(items, " ")
	case entry.Name == setting.SRCfg.NodeFeatures.Name:
		return "[" + strings.Join(items, "][") + "]"
	case entry.Name == setting.Credential.DefaultFeatures.Name:
		return strings.Join(items, ":")
	case entry.Name == setting.NodeCfg.Features.Name:
		return items[0] + ":" + strings.Join(items[1:], ",")
	}
	return strings.Join(items, ",")
}

// NoteType is a string that qmgr can set as a node's note.
var NoteType = valuetype.Type[policy.Text]{Description: "a string", Format: valuetype.String.Format, Parse: parseNote}

// parseNote accepts a quoted string that qmgr can set as a node's note, and reports any other atom.
func parseNote(c *valuetype.Context, atom lang.Atom) (policy.Text, bool) {
	if _, ok := valuetype.String.Parse(c, atom); !ok {
		return "", false
	}
	value := &lang.Value{Range: atom.Range, Terms: []lang.Term{{Atom: atom}}}
	note, ok := parseValue(c, schema.Lookup(schema.Node, setting.Node.Note.Name), value, false).(policy.Text)
	return note, ok
}

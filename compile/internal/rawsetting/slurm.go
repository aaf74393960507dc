package rawsetting

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/internal/slurmvalue"
	"github.com/qpolicy/qpolicy/compile/internal/valuetype"
	"github.com/qpolicy/qpolicy/compile/native/sacctmgr"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// suggestSlurmBlock returns help that names the slurm block which has the setting name, or "" if none has.
func suggestSlurmBlock(name string) string {
	for i, description := range []string{"at the top of a file", "of a node class", "of a queue"} {
		if schema.Lookup(schema.SlurmScopes[i], name) != nil {
			return "it belongs in the slurm block " + description
		}
	}
	return ""
}

// parseSlurmValue converts a value of a slurm block to slurm.conf syntax. The result is nil after an error. It is a
// policy.List, split at commas too, if value or entry is a list, and otherwise a policy.Text.
func parseSlurmValue(c *valuetype.Context, entry *schema.Setting, value *lang.Value, isOverride bool) policy.Value {
	if !value.IsList && !hasListType(entry) {
		if text, ok := parseSlurmAtom(c, entry, value.Terms[0].Atom, isOverride); ok {
			return policy.Text(text)
		}
		return nil
	}
	var list policy.List
	for _, term := range value.Terms {
		for item := range strings.SplitSeq(term.Text, ",") {
			text, ok := parseSlurmAtom(c, entry, lang.Atom{Text: strings.TrimSpace(item), Range: term.Range, Quoted: term.Quoted}, isOverride)
			if !ok {
				return nil
			}
			list = append(list, text)
		}
	}
	return list
}

// parseSlurmAtom returns atom in slurm.conf syntax. It converts an unquoted boolean, duration or size from policy
// syntax; any other atom must already be in Slurm's. It reports an invalid value, and returns false.
func parseSlurmAtom(c *valuetype.Context, entry *schema.Setting, atom lang.Atom, isOverride bool) (string, bool) {
	if atom.Quoted {
		return parseSlurmLiteral(c, entry, atom, isOverride)
	}
	switch entry.Type {
	case schema.Boolean:
		isEnabled, ok := valuetype.Boolean.Parse(c, atom)
		if isEnabled {
			return "YES", ok
		}
		return "NO", ok
	case schema.Seconds:
		duration, ok := valuetype.NewDuration(0, math.MaxInt32).Parse(c, atom)
		return policy.Int(duration).String(), ok
	case schema.Minutes:
		duration, ok := valuetype.NewDuration(0, math.MaxUint16*policy.Minute).Parse(c, atom)
		return policy.Int(duration / policy.Minute).String(), ok && c.CheckType(duration%policy.Minute == 0, atom, "whole minutes", "")
	case schema.SlurmTime:
		duration, ok := valuetype.NewDuration(0, math.MaxInt32).Parse(c, atom)
		return fmt.Sprintf("%d-%s", duration/policy.Day, duration%policy.Day), ok
	case schema.Megabytes:
		size, ok := valuetype.Size.Parse(c, atom)
		return policy.Int(size.Bytes() >> 20).String(), ok && c.CheckType(size.Bytes()%(1<<20) == 0, atom, "whole MiB", "")
	}
	return parseSlurmLiteral(c, entry, atom, isOverride)
}

// parseSlurmLiteral validates an atom in slurm.conf syntax, and returns it in the catalogue's spelling. In an override
// block, a quoted atom may be any text that can be written. It reports an invalid value, and returns false.
func parseSlurmLiteral(c *valuetype.Context, entry *schema.Setting, atom lang.Atom, isOverride bool) (string, bool) {
	text, problem := slurmvalue.Parse(entry, atom.Text)
	if problem != nil && isOverride && atom.Quoted {
		problem = slurmvalue.CheckWritable(entry.Name, text)
	}
	if problem != nil {
		c.ReportError(errorlist.RuleWrongType, atom.Range, problem.Help, "%s", problem.Message)
	}
	return text, problem == nil
}

// parseDatabaseSetting parses NAME = value in the slurm block of a QOS or an association. The value has sacctmgr's
// syntax, and is nil for none. It returns false after it reports an error.
func parseDatabaseSetting(c *valuetype.Context, scope schema.Scope, item *lang.Item) (policy.Setting, bool) {
	names := sacctmgr.ListSettableOptions(scope == schema.SlurmQOS)
	index := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, item.Key.Text) })
	if index < 0 {
		c.ReportError(errorlist.RuleUnknownKey, item.Key.Range, diag.FormatSuggestion(item.Key.Text, names), "sacctmgr has no %s option %.70q", scope, item.Key.Text)
		return policy.Setting{}, false
	}
	parsed := policy.Setting{Name: names[index], Range: item.Range}
	if item.Value.Is("none") {
		return parsed, true
	}
	var items []string
	isValid := c.CheckList(item.Value)
	for _, term := range item.Value.Terms {
		term.Quoted = true
		text, ok := parseSlurmLiteral(c, &schema.Setting{Name: parsed.Name}, term.Atom, true)
		items = append(items, text)
		isValid = isValid && ok
	}
	parsed.Value = policy.Text(strings.Join(items, ","))
	return parsed, isValid
}

// ParseSlurmName returns the name of a record such as NodeSet. It reports a name that Slurm's files cannot hold. It returns
// such a name unchanged.
func ParseSlurmName(c *valuetype.Context, recordType string, name lang.Atom) string {
	text, _ := parseSlurmLiteral(c, &schema.Setting{Name: recordType}, name, false)
	return text
}

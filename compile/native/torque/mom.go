package torque

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/mom"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// ReadMOM reads mom_priv/config. Static resources are stored as Text, under names without a "$". It marks the MOM component as
// loaded, and logs each line.
func ReadMOM(cluster *policy.Cluster, log *policy.StatementLog, file *diag.File) error {
	r := reader{cluster: cluster, log: log, file: file}
	cluster.LoadedComponents |= policy.MOMComponent
	lines := mom.Parse(file)
	severity := diag.Note
	if len(lines) > 0 && lines[0].Range.Line().Start == 0 {
		severity = diag.Error
	}
	r.checkByteOrderMark(severity, "pbs_mom takes its first line for a resource")
	for _, line := range lines {
		r.readMOMLine(line)
	}
	return nil
}

// readMOMLine stores and logs one line of mom_priv/config: a directive or a static resource. It logs without storing a
// directive that is unknown, that the Torque release lacks, or that has no "$".
func (r *reader) readMOMLine(line mom.Line) {
	name := line.Name.Text()
	switch entry := schema.Lookup(schema.MOM, name); {
	case entry != nil && r.cluster.Version.IsKnown() && !r.cluster.Version.HasSetting(entry):
		finding, _ := r.checkRelease(schema.MOM, name, line.Name, RuleMOMIgnored, "pbs_mom skips the line")
		r.logStatement(policy.Ignored, finding)
	case entry != nil:
		r.readMOMDirective(entry, line)
	case strings.HasPrefix(name, "$"):
		finding := newFinding(RuleMOMIgnored, line.Name, "pbs_mom has no directive %.40q, and skips the line", name)
		finding.Help = diag.FormatSuggestion(name, schema.ListNames(schema.MOM))
		if finding.Help == "" {
			finding.Severity = diag.Warning
			finding.Help = "another release, or PBS Pro, may have it"
		}
		r.logStatement(policy.Ignored, finding)
	case schema.Lookup(schema.MOM, "$"+name) != nil:
		finding := newFinding(RuleMOMIgnored, line.Name, "without its $, pbs_mom takes %s for a resource to report", name)
		r.logStatement(policy.Misread, withHelp(finding, "write $"+name, diag.Edit{Range: line.Name, Text: "$" + name}))
	default:
		r.cluster.MOM.Set(policy.Setting{Name: name, Value: policy.Text(line.Value.Text()), Range: line.Value})
		r.log.AddApplied(line.Range)
	}
}

// readMOMDirective stores and logs a directive, or logs it as ignored if its value is invalid. Repeating a list
// directive such as $usecp appends to it.
func (r *reader) readMOMDirective(entry *schema.Setting, line mom.Line) {
	value, err := parseMOMValue(entry, line.Value.Text())
	if err != nil {
		r.logStatement(policy.Ignored, newFinding(RuleMOMIgnored, line.Range, "%v, so %s does not take effect", err, entry.Name))
		return
	}
	directive := newSetting(entry.Name, value, line.Value)
	if _, isList := value.(policy.List); isList {
		appendToList(&r.cluster.MOM, directive)
	} else {
		r.setAndLogOverride(&r.cluster.MOM, directive)
	}
	if !line.IsTruncated {
		r.log.AddApplied(line.Range)
		return
	}
	finding := newFinding(RuleMOMIgnored, line.Range, "pbs_mom 4.2.10 reads only the first %d characters of the line", mom.MaxLineLength)
	r.logStatement(policy.Misread, withHelp(withSeverity(diag.Warning, finding), "shorten it"))
}

// parseMOMValue parses a value as pbs_mom does: a boolean is "on", "off", or decided by its first
// letter, and a number ends at the first character that cannot be part of it.
func parseMOMValue(entry *schema.Setting, text string) (policy.Value, error) {
	if text == "" {
		return nil, errors.New("the value is missing")
	}
	if text[0] == '=' {
		return nil, errors.New("pbs_mom expects a space after the name, not =")
	}
	switch entry.Type {
	case schema.Boolean:
		if isOn := strings.EqualFold(text, "on"); isOn || strings.EqualFold(text, "off") {
			return policy.Bool(isOn), nil
		}
		if value, err := parseBoolean(text[:1]); err == nil {
			return value, nil
		}
		return parseBoolean(text) // for an error that quotes all of text
	case schema.Integer, schema.Float:
		suffix := strings.TrimLeft(text, scan.Digits+"+-.")
		number, err := strconv.ParseFloat(strings.TrimSuffix(text, suffix), 64)
		if err != nil {
			return nil, fmt.Errorf("%.40q is not a number", text)
		}
		if entry.Type == schema.Float {
			return policy.Float(number), nil
		}
		return policy.Int(number), nil
	case schema.StringList:
		return policy.List{text}, nil
	}
	return policy.Text(text), nil
}

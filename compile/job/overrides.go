package job

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/policy"
)

// accumulatingOptions are those whose values qsub joins when they are repeated. It keeps the last value of any other.
var accumulatingOptions = []string{"-v", "-W x", "-W stagein", "-W stageout"}

// logOverride logs that later replaces earlier, a value of the same option or resource. It logs nothing if earlier is
// nil or equal, or if qsub joins the values.
func (p *parser) logOverride(earlier *policy.Setting, later policy.Setting) {
	if earlier == nil || earlier.Value.String() == later.Value.String() || slices.Contains(accumulatingOptions, later.Name) {
		return
	}
	separator := "="
	if len(later.Name) == len("-q") && later.Name[0] == '-' {
		separator = " "
	}
	finding := diag.Finding{
		Rule:    RuleOverridden,
		Range:   later.Range,
		Message: fmt.Sprintf("%s%s%s replaces the earlier value %s", later.Name, separator, later.Value, earlier.Value),
		Label:   "qsub keeps only the last value",
		Help:    "remove one of them",
		Related: []diag.Related{{Range: earlier.Range, Message: "this value has no effect"}},
	}
	if later.Name == "-W depend" || later.Name == "-M" {
		finding.Help = "join the values with a comma, in one directive"
	}
	p.log.Add(policy.Applied, finding)
}

// logUnusedOutputPaths logs each -o or -e that has no effect because of -j or -k.
func (p *parser) logUnusedOutputPaths() {
	options := p.request.Options
	for _, stream := range []struct{ letter, name, joinValue string }{
		{letter: "o", name: "standard output", joinValue: "eo"},
		{letter: "e", name: "standard error", joinValue: "oe"},
	} {
		path := options.Find("-" + stream.letter)
		if path == nil {
			continue
		}
		finding := diag.Finding{Rule: RuleOverridden, Range: path.Range, Help: "remove one of them"}
		var cause *policy.Setting
		switch {
		case options.Text("-j") == stream.joinValue:
			cause = options.Find("-j")
			finding.Severity = diag.Note
			finding.Label = stream.name + " is merged into the other stream"
		case strings.Contains(options.Text("-k"), stream.letter):
			cause = options.Find("-k")
			finding.Label = stream.name + " stays in the home directory on the first node"
		default:
			continue
		}
		finding.Message = fmt.Sprintf("%s has no effect with %s %s", path.Name, cause.Name, cause.Value)
		finding.Related = []diag.Related{{Range: cause.Range, Message: "this option overrides it"}}
		p.log.Add(policy.Applied, finding)
	}
}

// logEmbeddedAttribute logs each NAME=VALUE after a comma in the value of a -W, if NAME is a job attribute. qsub does not split
// that value at commas.
func (p *parser) logEmbeddedAttribute(pair qsub.Pair) {
	for _, item := range strings.Split(pair.Value.Text, ",")[1:] {
		name, _, hasValue := strings.Cut(strings.TrimSpace(item), "=")
		if hasValue && slices.Contains(settableAttributes, name) {
			p.log.Add(policy.Ignored, diag.Finding{
				Rule:    RuleIgnored,
				Range:   pair.Value.Range,
				Message: fmt.Sprintf("qsub reads %q as part of the value of %s", item, pair.Name.Text),
				Help:    "give each attribute its own -W",
			})
		}
	}
}

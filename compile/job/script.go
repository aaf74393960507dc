package job

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// The lint rules of the findings that ParseScript logs.
const (
	RuleScriptFormat      = "script-format-refused"
	RuleRefused           = "directive-refused"
	RuleIgnored           = "directive-ignored"
	RuleUnknownResource   = "unknown-resource"
	RulePBSProScript      = "pbs-pro-script"
	RuleOverridden        = "directive-overridden"
	RuleMissingUnit       = "directive-missing-unit"
	RuleDependencyOnArray = "dependency-on-array"
)

// ParseScript parses a job script's directives as qsub does. Unless log is nil, it appends the status of
// each directive to log, including an entry for each of the request's Errors.
func ParseScript(file *diag.File, log *policy.StatementLog) *policy.Request {
	script := qsub.ParseScript(file)
	p := &parser{request: &policy.Request{Range: getLineAt(file, 0)}}
	if len(script.Directives) > 0 {
		p.request.Range = script.Directives[0]
	}
	p.checkEncoding(file)
	for _, directive := range script.Directives {
		entryCount := len(p.log)
		p.addDirective(directive)
		if len(p.log) == entryCount {
			p.log.AddApplied(directive)
		}
	}
	p.checkExclusiveResources()
	p.checkProxyOptions()
	p.logUnusedOutputPaths()
	p.logIgnoredDirectives(script)
	if selection := setting.Resource.Select.Find(p.request.Resources); selection != nil {
		p.logPBSProScript(selection.Range)
	}
	if log != nil {
		*log = append(*log, p.log...)
	}
	return p.request
}

func getLineAt(file *diag.File, offset int) diag.Range {
	return file.FullRange().Slice(offset, offset).Line()
}

// asciiPrefixLength is the number of leading bytes that qsub requires to be ASCII text.
const asciiPrefixLength = 50

// checkEncoding records the errors for which qsub rejects a whole script: a byte order mark, a byte that is not ASCII text
// among the first asciiPrefixLength, and CRLF line ends.
func (p *parser) checkEncoding(file *diag.File) {
	isBinary := func(c rune) bool { return c > '~' || c < ' ' && (c < '\t' || c > '\r') }
	prefix := file.Text[:min(asciiPrefixLength, len(file.Text))]
	if file.ByteOrderMark != diag.NoByteOrderMark {
		p.addError(RuleScriptFormat, policy.RequestError{
			Range:   getLineAt(file, 0),
			Message: "qsub refuses a script that begins with a byte order mark",
			Help:    "save it as plain ASCII or UTF-8, with no mark",
		})
	} else if offset := strings.IndexFunc(prefix, isBinary); offset >= 0 {
		p.addError(RuleScriptFormat, policy.RequestError{
			Range:   getLineAt(file, offset),
			Message: fmt.Sprintf("qsub refuses a script whose first %d bytes are not all ASCII", asciiPrefixLength),
		})
	}
	if offset := strings.Index(file.Text, "\r\n"); offset >= 0 {
		p.addError(RuleScriptFormat, policy.RequestError{
			Range:   getLineAt(file, offset),
			Message: "qsub refuses a script with DOS line ends (CRLF)",
			Help:    "convert it with dos2unix",
		})
	}
}

// addDirective applies the options of one #PBS line, and logs the first word that belongs to no option. A line that cannot be
// split into words, as with an unclosed quote, is recorded as an error, and applies nothing.
func (p *parser) addDirective(directive diag.Range) {
	words, err := qsub.Split(directive.From(len(qsub.Prefix)))
	if err != nil {
		p.addError(RuleRefused, policy.RequestError{Range: directive, Message: err.Error() + "; qsub reads the whole line, comment and all"})
		return
	}
	options, operands := qsub.ParseOptions(words)
	for _, option := range options {
		p.addOption(option)
	}
	if commentIndex := slices.IndexFunc(operands, func(word qsub.Word) bool { return strings.HasPrefix(word.Text, "#") }); commentIndex >= 0 {
		operands = operands[:commentIndex]
	}
	if len(operands) > 0 {
		p.logIgnoredOperand(operands[0], len(options) > 0)
	}
}

// logIgnoredOperand reports a directive's word that belongs to no option, which qsub skips without a message. If
// directiveHasOption, a plain word is only a warning.
func (p *parser) logIgnoredOperand(word qsub.Word, directiveHasOption bool) {
	finding := diag.Finding{Rule: RuleIgnored, Range: word.Range, Message: fmt.Sprintf("qsub skips %q, which belongs to no option", word.Text)}
	switch {
	case qsub.StartsWithTypographicDash(word.Text):
		dash := word.Slice(0, len("–")) // each typographic dash is three bytes long
		finding.Message = fmt.Sprintf("qsub skips this option: %q is a typographic dash", dash.Text)
		finding.Help = `type a plain "-"`
		finding.Fix = []diag.Edit{{Range: dash.Range, Text: "-"}}
	case strings.Contains(word.Text, "="):
		finding.Help = "resources follow -l, joined by commas with no blanks"
	case directiveHasOption:
		finding.Severity = diag.Warning
	}
	p.log.Add(policy.Ignored, finding)
}

// logIgnoredDirectives reports the lines that are meant as directives, but that qsub treats as comments.
func (p *parser) logIgnoredDirectives(script qsub.Script) {
	for _, line := range script.LateDirectives {
		p.log.Add(policy.Ignored, diag.Finding{
			Rule:    RuleIgnored,
			Range:   line,
			Message: "qsub ignores a directive that follows the script's first command",
			Help:    "move it above that command",
			Related: []diag.Related{{Range: script.FirstCommand, Message: "the first command"}},
		})
	}
	for _, line := range script.WrongCaseDirectives {
		prefix := line.Slice(0, len(qsub.Prefix))
		p.log.Add(policy.Ignored, diag.Finding{
			Rule:    RuleIgnored,
			Range:   prefix,
			Message: fmt.Sprintf("qsub takes %q for a comment", prefix.Text()),
			Help:    "write " + qsub.Prefix + " in capitals",
			Fix:     []diag.Edit{{Range: prefix, Text: qsub.Prefix}},
		})
	}
}

// logPBSProScript logs one finding for a script that uses select=, and suppresses the findings already logged for
// refused directives and unknown resources, which are probably PBS Pro's too.
func (p *parser) logPBSProScript(selectRange diag.Range) {
	for i, entry := range p.log {
		if entry.Rule == RuleUnknownResource || entry.Rule == RuleRefused {
			p.log[i].Rule = ""
		}
	}
	p.log.Add(policy.Ignored, diag.Finding{
		Rule:    RulePBSProScript,
		Range:   selectRange,
		Message: "this script is written for PBS Pro: Torque and Maui allocate nothing for select=",
		Help:    "ask for nodes=N:ppn=M, and for mem as a resource of its own",
	})
}

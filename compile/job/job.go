// Package job converts qsub command lines and job scripts to policy.Request values.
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

// ParseArgs parses the arguments of qsub. An option that qsub or pbs_server would reject is recorded in
// Request.Errors; an error is returned only if args cannot be a qsub command.
func ParseArgs(args []string) (*policy.Request, error) {
	return ParseArgsWithScript(args, nil, nil)
}

// ParseArgsWithScript parses script, unless it is nil, and then args, which override its directives. Unless log is nil,
// it appends the status of each directive to log. The errors are those of ParseArgs.
func ParseArgsWithScript(args []string, script *diag.File, log *policy.StatementLog) (*policy.Request, error) {
	p := &parser{request: &policy.Request{}}
	if script != nil {
		p.request = ParseScript(script, log)
	}
	return p.parseCommandLine(qsub.NewCommandLine(args).From(len("qsub")).Trim())
}

// ParseCommandLine parses a shell-quoted command line. The leading "qsub" is optional.
func ParseCommandLine(line diag.Range) (*policy.Request, error) {
	p := &parser{request: &policy.Request{}}
	return p.parseCommandLine(line)
}

// parser builds a request, one option at a time.
type parser struct {
	request *policy.Request
	log     policy.StatementLog // only ParseScript returns it
}

// parseCommandLine applies the options and the script operand of a qsub command to p.request, and returns it. A select= in line
// also sets mem. A rejected option goes to Request.Errors; the error is for a line that cannot be a qsub command.
func (p *parser) parseCommandLine(line diag.Range) (*policy.Request, error) {
	words, err := qsub.Split(line)
	if err != nil {
		return nil, err
	}
	if len(words) > 0 && words[0].Text == "qsub" {
		words = words[1:]
	}
	p.request.Range = p.request.Range.Or(line)
	options, operands := qsub.ParseOptions(words)
	for i, operand := range operands {
		switch {
		case qsub.StartsWithTypographicDash(operand.Text):
			return nil, fmt.Errorf("%q begins with a typographic dash: type a plain \"-\"", operand.Text)
		case i > 0 || strings.Contains(operand.Text, "="):
			return nil, fmt.Errorf("%q belongs to no option of qsub; resources are joined by commas, with no blanks", operand.Text)
		}
		p.request.Script = operand.Text
	}
	for _, option := range options {
		p.addOption(option)
	}
	p.checkExclusiveResources()
	p.checkProxyOptions()
	if selection := setting.Resource.Select.Find(p.request.Resources); selection != nil && selection.Range.File == line.File {
		p.setMemoryFromSelect(selection)
	}
	return p.request, nil
}

// addError adds requestError to the request, and to the statement log under the lint rule.
func (p *parser) addError(rule string, requestError policy.RequestError) {
	p.request.Errors = append(p.request.Errors, requestError)
	p.log.Add(policy.Refused, diag.Finding{Rule: rule, Message: requestError.Message, Help: requestError.Help, Range: requestError.Range})
}

// addErrorOnce adds requestError as addError does, unless the request has an error with that range. A check of the
// whole request runs for the script, and again for the command line.
func (p *parser) addErrorOnce(requestError policy.RequestError) {
	if !slices.ContainsFunc(p.request.Errors, func(recorded policy.RequestError) bool { return recorded.Range == requestError.Range }) {
		p.addError(RuleRefused, requestError)
	}
}

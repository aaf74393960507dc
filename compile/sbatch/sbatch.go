// Package sbatch converts sbatch command lines and job scripts to slurm.Request values.
package sbatch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/lang/sbatch"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// The lint rules of the findings that ParseScript logs.
const (
	RuleRefused = "sbatch-directive-refused"
	RuleIgnored = "sbatch-directive-ignored"
)

// ParseArgs parses script, unless it is nil, and then args, which override its directives. An option that sbatch
// would reject is recorded in Request.Errors; an error is returned only if args cannot be an sbatch command.
func ParseArgs(args []string, script *diag.File) (*slurm.Request, error) {
	line := &diag.File{Name: "sbatch", Text: qsub.Join(append([]string{"sbatch"}, args...)...)}
	return parseCommandLine(line.FullRange(), script)
}

// ParseCommandLine parses a shell-quoted command line. The leading "sbatch" is optional.
func ParseCommandLine(line diag.Range) (*slurm.Request, error) { return parseCommandLine(line, nil) }

// ParseScript parses a job script's directives as sbatch does. It appends to log an entry for each that
// sbatch rejects or ignores.
func ParseScript(file *diag.File, log *policy.StatementLog) *slurm.Request {
	p := &parser{request: &slurm.Request{}}
	p.addScript(file)
	p.applyOptions()
	*log = append(*log, p.log...)
	return p.request
}

// parser collects the options of a script and a command line, and then applies them to a request in order, so that a later one
// overrides an earlier one.
type parser struct {
	request *slurm.Request
	options []sbatch.Option
	log     policy.StatementLog
	script  sbatch.Script
}

// parseCommandLine parses script, unless it is nil, and then the shell-quoted line, whose options override the
// directives. It fails if line cannot be an sbatch command.
func parseCommandLine(line diag.Range, script *diag.File) (*slurm.Request, error) {
	words, err := qsub.Split(line)
	if err != nil {
		return nil, err
	}
	if len(words) > 0 && words[0].Text == "sbatch" {
		words = words[1:]
	}
	p := &parser{request: &slurm.Request{Range: line}}
	if script != nil {
		p.addScript(script)
	}
	options, operands := sbatch.ParseOptions(words)
	p.options = append(p.options, options...)
	switch {
	case len(operands) == 0:
	case operands[0].Text == ":":
		p.addUnsupported(operands[0].Range, "a heterogeneous job is not modelled")
	case strings.Contains(operands[0].Text, "=") || qsub.StartsWithTypographicDash(operands[0].Text):
		return nil, fmt.Errorf(`%q belongs to no option of sbatch; an option begins with a plain "-"`, operands[0].Text)
	default:
		p.request.Script = operands[0].Text // the other operands are the script's arguments
	}
	p.applyOptions()
	return p.request, nil
}

// addError records text that sbatch rejects, in Request.Errors and in the log.
func (p *parser) addError(source diag.Range, message, help string) {
	p.request.Errors = append(p.request.Errors, diag.Related{Range: source, Message: message})
	p.log.Add(policy.Refused, diag.Finding{Rule: RuleRefused, Range: source, Message: message, Help: help})
}

// addUnsupported adds to Request.Unsupported, which makes the verdict unknown.
func (p *parser) addUnsupported(source diag.Range, message string) {
	p.request.Unsupported = append(p.request.Unsupported, diag.Related{Range: source, Message: message})
}

// addScript appends the options of a job script's directives to p.options, and sets p.script and Request.Range. It records a
// script that sbatch refuses, and logs the directives that sbatch ignores.
func (p *parser) addScript(file *diag.File) {
	p.script = sbatch.ParseScript(file)
	firstLine := file.FullRange().Slice(0, 0).Line()
	p.request.Range = firstLine
	switch offset := strings.Index(file.Text, "\r\n"); {
	case file.ByteOrderMark != diag.NoByteOrderMark || !strings.HasPrefix(file.Text, "#!"):
		p.addError(firstLine, `sbatch refuses a script whose first bytes are not "#!"`, "begin with #!/bin/bash, without a byte order mark")
	case offset >= 0:
		p.addError(file.FullRange().Slice(offset, offset).Line(), "sbatch refuses a script with DOS line ends (CRLF)", "convert it with dos2unix")
	}
	if len(p.script.Directives) > 0 {
		p.request.Range = p.script.Directives[0]
	}
	p.addDirectives()
	for _, line := range p.script.LateDirectives {
		p.log.Add(policy.Ignored, diag.Finding{
			Rule: RuleIgnored, Range: line, Message: "sbatch ignores this directive, which follows a command", Help: "move it above the first command",
			Related: []diag.Related{{Range: p.script.FirstCommand, Message: "the first command"}},
		})
	}
	for _, line := range p.script.MisspeltDirectives {
		p.log.Add(policy.Ignored, diag.Finding{
			Rule: RuleIgnored, Range: line, Message: "sbatch reads this line as a comment", Help: "a directive starts with #SBATCH in upper case, in the first column",
		})
	}
}

// addDirectives appends the options of the script's directives to p.options, and records the words that belong to none. The
// directives form one argument list, so a value may be on the line after its option. It stops at a hetjob directive, which it
// records as unsupported.
func (p *parser) addDirectives() {
	var words []qsub.Word
	for _, directive := range p.script.Directives {
		lineWords, err := sbatch.SplitDirective(directive)
		if err != nil {
			p.addError(directive, err.Error(), "")
		}
		if len(lineWords) > 0 && slices.Contains([]string{"hetjob", "packjob"}, strings.ToLower(lineWords[0].Text)) {
			p.addUnsupported(directive, "a heterogeneous job is not modelled")
			break
		}
		words = append(words, lineWords...)
	}
	for len(words) > 0 {
		options, operands := sbatch.ParseOptions(words)
		p.options = append(p.options, options...)
		if len(operands) == 0 {
			return
		}
		// The word after an option of a plugin may be its value.
		if len(options) == 0 || options[len(options)-1].Err == nil {
			p.addError(operands[0].Range, fmt.Sprintf("%q belongs to no option of sbatch", operands[0].Text), `an option begins with a plain "-", and has no blank beside "="`)
		}
		words = operands[1:]
	}
}

// applyOptions stores p.options in the request, in order, and records the invalid ones and their invalid combinations. An
// unknown option that resembles none of sbatch's is both an error and unsupported, since a SPANK plugin may add it. A #PBS or
// #BSUB directive is unsupported without --ignore-pbs.
func (p *parser) applyOptions() {
	var pluginOptions []sbatch.Option
	for _, option := range p.options {
		switch unknown, isUnknown := errors.AsType[*sbatch.UnknownOptionError](option.Err); {
		case isUnknown && unknown.ClosestMatch == "":
			pluginOptions = append(pluginOptions, option)
		case isUnknown:
			p.addError(option.Range, unknown.Error(), fmt.Sprintf("did you mean --%s?", unknown.ClosestMatch))
		case option.Err != nil:
			p.addError(option.Range, option.Err.Error(), "")
		default:
			p.applyOption(option)
		}
	}
	p.applyHint()
	p.checkCombinations()
	if p.script.ForeignDirective.IsValid() && !p.request.Options.Has("ignore-pbs") {
		p.addUnsupported(p.script.ForeignDirective, "sbatch's translation of #PBS and #BSUB directives is not modelled")
	}
	for _, option := range pluginOptions {
		message := option.Err.Error() + ", unless a SPANK plugin adds it"
		p.request.Errors = append(p.request.Errors, diag.Related{Range: option.Range, Message: option.Err.Error()})
		p.addUnsupported(option.Range, message)
		p.log.Add(policy.Refused, diag.Finding{Rule: RuleRefused, Severity: diag.Warning, Range: option.Range, Message: message})
	}
}

// exclusiveOptions lists the pairs of options that sbatch rejects together, even if one is in the script.
var exclusiveOptions = [][2]string{
	{"mem", "mem-per-cpu"}, {"mem", "mem-per-gpu"}, {"mem-per-cpu", "mem-per-gpu"}, {"exclusive", "oversubscribe"},
	{"cpus-per-task", "cpus-per-gpu"}, {"quiet", "verbose"}, {"core-spec", "thread-spec"},
	{"ntasks-per-gpu", "gpus-per-task"}, {"ntasks-per-gpu", "gpus-per-socket"}, {"ntasks-per-gpu", "ntasks-per-node"},
}

// checkCombinations records the combinations of options that sbatch rejects, or that only some releases accept.
func (p *parser) checkCombinations() {
	r := p.request
	for _, pair := range exclusiveOptions {
		if r.Options.Has(pair[0]) && r.Options.Has(pair[1]) {
			p.addError(r.Options.GetRange(pair[1]), fmt.Sprintf("sbatch refuses --%s beside --%s", pair[1], pair[0]), "")
		}
	}
	if r.ThreadsPerCore > 0 && r.TasksPerCore > r.ThreadsPerCore {
		p.addError(r.Options.GetRange("ntasks-per-core"), "--ntasks-per-core is above --threads-per-core", "")
	}
	if r.Options.Has("gpus-per-node") && strings.Contains(r.Options.Text("gres"), "gpu") {
		p.addUnsupported(r.Options.GetRange("gpus-per-node"), "only some releases of sbatch accept --gpus-per-node beside --gres=gpu")
	}
}

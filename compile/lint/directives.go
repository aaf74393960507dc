package lint

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/mauicfg"
	"github.com/qpolicy/qpolicy/lang/mom"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// directivePrefix starts a directive: a comment that configures the linter.
const directivePrefix = "qpolicy:"

// DirectiveRules returns the rules about "# qpolicy:" comments. They have no Run: Linter.Check reports their findings itself.
func DirectiveRules() []*Rule { return []*Rule{invalidDirective, unusedSuppression} }

var invalidDirective = &Rule{
	Name:       "bad-qpolicy-comment",
	Severity:   diag.Warning,
	Summary:    "A \"# qpolicy:\" comment has invalid syntax, has no reason, or is in a position where a daemon parses it.",
	Effect:     "qpolicy does not apply it, and a daemon may read part of it as a setting.",
	Fix:        "Write \"# qpolicy: ignore RULE -- REASON\" on a line of its own, above the statement.",
	Bad:        Example{Maui: "# qpolicy: ignore cpuload-stall\nNODEALLOCATIONPOLICY CPULOAD"},
	Good:       Example{Maui: "# qpolicy: ignore cpuload-stall -- all our jobs are serial\nNODEALLOCATIONPOLICY CPULOAD"},
	Schedulers: AllSchedulers,
}

// directives holds the parsed "# qpolicy:" comments of a site.
type directives struct {
	linter        Linter
	suppressions  []suppression
	severities    Severities
	findings      diag.Findings // one for each invalid directive
	nextStatement statement     // cache: the statement after the last ignore comment
}

// parseDirectives returns the suppressions and severities that the "# qpolicy:" comments of files set, with a finding for each invalid
// comment.
func (l Linter) parseDirectives(files []*diag.File) *directives {
	d := &directives{linter: l, severities: Severities{}}
	for _, file := range files {
		if strings.Contains(file.Text, directivePrefix) {
			d.parseFile(mauicfg.MaskKeys(file), source.DetectType(file))
		}
	}
	return d
}

// parseFile records the effect of each "# qpolicy:" comment in file, or a finding if it is invalid or misplaced.
func (d *directives) parseFile(file *diag.File, fileType source.FileType) {
	isContinuation := false
	for line := range file.Lines() {
		line = line.Trim()
		if comment, body, found := cutDirective(line); found {
			err := validatePlacement(line, comment, fileType, isContinuation)
			if err == nil {
				err = d.parseBody(comment, body, fileType)
			}
			if err != nil {
				d.findings = append(d.findings, diag.Finding{
					Rule:     invalidDirective.Name,
					Severity: invalidDirective.Severity,
					Range:    comment,
					Label:    "not applied",
					Message:  err.Error(),
				})
			}
		}
		// Maui continues a statement across blank lines too.
		continuesAcrossBlank := isContinuation && line.Len() == 0 && fileType == source.Maui
		isContinuation = endsInContinuation(line) || continuesAcrossBlank
	}
}

// cutDirective returns the directive at the first "#" of a trimmed line, and its text after the prefix.
// A directive that is itself commented out, or is inside a string, is not found.
func cutDirective(line diag.Range) (comment, body diag.Range, found bool) {
	code, rest, _ := line.Cut("#")
	if code.Len() == 0 && isStatement(line) { // skip the "#" of #PBS or #INCLUDE
		code, rest, _ = rest.Cut("#")
	}
	beforePrefix, body, hasPrefix := rest.Cut(directivePrefix)
	isInString := strings.Count(code.Text(), `"`)%2 == 1
	found = hasPrefix && beforePrefix.Trim().Len() == 0 && !isInString
	return line.From(code.End - line.Start), body.Trim(), found
}

// isStatement reports whether a daemon, qsub or sbatch reads a trimmed line, which includes #PBS, #SBATCH and #INCLUDE lines.
func isStatement(line diag.Range) bool {
	const qsubPrefix = "#PBS"
	text := line.Text()
	if text == "" {
		return false
	}
	isQsubDirective := strings.EqualFold(text[:min(len(text), len(qsubPrefix))], qsubPrefix)
	return text[0] != '#' || isQsubDirective || strings.HasPrefix(text, "#SBATCH") || strings.HasPrefix(text, "#INCLUDE")
}

// endsInContinuation reports whether a trimmed line is a statement that a final backslash continues on the next line.
func endsInContinuation(line diag.Range) bool {
	return isStatement(line) && strings.HasSuffix(line.Text(), `\`)
}

// validatePlacement returns an error if a daemon would parse comment, a part of line, as something other than a comment.
// isContinuation means that the previous line ends in a backslash.
func validatePlacement(line, comment diag.Range, fileType source.FileType, isContinuation bool) error {
	switch {
	case comment.Start != line.Start:
		return errors.New("a qpolicy comment needs a line of its own, above the statement")
	case isContinuation:
		return errors.New("the previous line ends in a backslash, so this line is not a comment: move it above the statement's first line")
	case fileType == source.Qmgr && strings.HasSuffix(comment.Text(), `\`):
		return errors.New("qmgr joins the next line to a comment that ends in a backslash: remove the backslash")
	case fileType == source.MOM && comment.Line().Len() > mom.MaxLineLength:
		return fmt.Errorf("pbs_mom reads the text after the first %d bytes of a line as a setting: shorten the comment", mom.MaxLineLength)
	case fileType != source.Policy && strings.Contains(comment.Text(), "#INCLUDE"):
		return errors.New("#INCLUDE is processed even inside a comment: remove it")
	}
	return nil
}

// parseBody parses body, the text "VERB ARGUMENT, ARGUMENT -- REASON" of comment, and records its suppressions or severities.
// For the verbs that other packages read (unknown, torque and slurm) it only validates the arguments.
func (d *directives) parseBody(comment, body diag.Range, fileType source.FileType) error {
	command, reason, _ := body.Cut("--")
	fields := command.FieldsAny(" \t,")
	if len(fields) < 2 {
		return errors.New(`expected "ignore RULE -- REASON", "ignore-file RULE -- REASON" or "severity RULE=LEVEL"`)
	}
	switch verb := fields[0].Text(); verb {
	case "ignore", "ignore-file":
		if reason.Trim().Len() == 0 {
			return errors.New(`an ignore comment needs a reason: end it with "-- REASON"`)
		}
		return d.addSuppressions(comment, fields[1:], verb == "ignore-file")
	case "unknown": // used by plan and apply
		if !new(policy.Cluster).ApplyUnknownDirective(comment.Text()) {
			return errors.New(`expected "# qpolicy: unknown procct, neednodes", with one or both resources`)
		}
		return nil
	case "torque": // read when the site is loaded
		if len(fields) > 2 {
			return errors.New(`expected "# qpolicy: torque RELEASE", with one release`)
		}
		return policy.CheckVersionNumber(fields[1].Text())
	case "slurm": // read when the site is loaded
		if len(fields) > 2 {
			return errors.New(`expected "# qpolicy: slurm RELEASE", with one release`)
		}
		_, err := slurm.ParseRelease(fields[1].Text())
		return err
	case "severity":
		if fileType.IsScript() {
			return errors.New("a job script cannot set the site's severities: use ignore-file")
		}
		return d.addSeverities(command.From(fields[1].Start - command.Start))
	default:
		return fmt.Errorf("unknown directive %q: expected ignore, ignore-file, severity, torque or slurm", verb)
	}
}

// addSeverities records a comma-separated list of RULE=LEVEL, or none of it if any item is invalid.
func (d *directives) addSeverities(list diag.Range) error {
	var assignments []string
	for _, assignment := range list.FieldsAny(",") {
		assignments = append(assignments, assignment.Trim().Text())
	}
	severities, err := d.linter.ParseSeverities(assignments)
	if err != nil {
		return err
	}
	for _, ruleName := range slices.Sorted(maps.Keys(severities)) {
		if earlier, isSet := d.severities[ruleName]; isSet && earlier != severities[ruleName] {
			return fmt.Errorf("another comment gives %s a different severity", ruleName)
		}
	}
	maps.Copy(d.severities, severities)
	return nil
}

package slurm

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/qpolicy/qpolicy/compile/native/slurm/slurmlog"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/paste"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// checkEncoding reports a byte order mark, which a daemon reads as text on the first line.
func (p *lineParser) checkEncoding(file *diag.File) {
	if file.ByteOrderMark == diag.NoByteOrderMark {
		return
	}
	message := "the file is encoded in UTF-16"
	if file.ByteOrderMark == diag.UTF8 {
		message = "the file starts with a byte order mark, which Slurm reads as text"
	}
	p.Report(policy.Refused, diag.Finding{
		Rule: slurmlog.RuleSyntax, Range: file.FullRange().Slice(0, 0).Line(), Message: message, Help: "save it as UTF-8 without a byte order mark",
	})
}

// cutPair splits text after its first Key=Value pair, and logs an operator such as += or white space within a list. It
// also accepts, and logs, a known key whose "=" is a colon or is missing. ok is false for other text.
func (p *lineParser) cutPair(text slurmconf.Span) (pair slurmconf.Pair, rest slurmconf.Span, ok bool) {
	pair, rest, ok = slurmconf.CutPair(text)
	if !ok {
		return p.repairPair(text)
	}
	if pair.Operator.Text != "=" {
		p.Report(policy.Misread, diag.Finding{
			Rule: slurmlog.RuleMisreadValue, Range: pair.Operator.Range,
			Message: fmt.Sprintf("Slurm reads %q as \"=\", so this replaces any earlier value of %s", pair.Operator.Text, pair.Key.Text),
			Help:    `write the whole value after "="`,
		})
	}
	return pair, p.extendList(&pair, text, rest), true
}

// repairPair parses a known key whose "=" is a colon or is missing, and logs the refusal with a fix. For other text,
// it logs nothing and ok is false.
func (p *lineParser) repairPair(text slurmconf.Span) (pair slurmconf.Pair, rest slurmconf.Span, ok bool) {
	key, afterKey := slurmconf.CutKey(text)
	afterSeparator := afterKey.Trim()
	hasColon := strings.HasPrefix(afterSeparator.Text, ":")
	if hasColon {
		afterSeparator = afterSeparator.From(1)
	}
	value, rest := afterSeparator.CutWord()
	isSeparated := hasColon || value.Range.Start > key.Range.End && !strings.Contains(value.Text, "=")
	if value.Text == "" || !isSeparated || !p.isKnownKey(key.Text) {
		return slurmconf.Pair{}, text, false
	}
	separator := diag.Range{File: key.Range.File, Start: key.Range.End, End: value.Range.Start}
	p.Report(policy.Refused, diag.Finding{
		Rule: slurmlog.RuleSyntax, Range: key.Range.Through(value.Range), Fix: slurmlog.NewReplacementFix(separator, "="),
		Message: fmt.Sprintf("the key %s is not followed by \"=\"", key.Text), Help: fmt.Sprintf("write %s=%s", key.Text, value.Text),
	})
	return slurmconf.Pair{Key: key, Value: value}, rest, true
}

// extendList repairs a list with white space beside a comma, which ends the value for Slurm. It extends the value of
// pair, which starts text, over the following items, logs the refusal, and returns the text after them. Otherwise it
// returns rest.
func (p *lineParser) extendList(pair *slurmconf.Pair, text, rest slurmconf.Span) slurmconf.Span {
	end := len(text.Text) - len(rest.Text)
	if rest.Text == "" || text.Text[end-1] == '"' {
		return rest
	}
	start := end - len(pair.Value.Text)
	var fix []diag.Edit
	for {
		word, afterWord := rest.CutWord()
		key, _ := slurmconf.CutKey(word)
		isItem := word.Text != "" && (text.Text[end-1] == ',' || word.Text[0] == ',')
		if !isItem || strings.Contains(word.Text, "=") && p.isKnownKey(key.Text) {
			break
		}
		fix = append(fix, diag.Edit{Range: diag.Range{File: word.Range.File, Start: rest.Range.Start, End: word.Range.Start}})
		rest = afterWord
		end = len(text.Text) - len(rest.Text)
	}
	if fix != nil {
		pair.Value = text.Slice(start, end)
		p.Report(policy.Refused, diag.Finding{
			Rule: slurmlog.RuleSyntax, Range: pair.Value.Range, Fix: fix, Help: "remove the white space",
			Message: fmt.Sprintf("white space beside a comma ends the value of %s, and the next word is not a key", pair.Key.Text),
		})
	}
	return rest
}

// checkEndOfLine logs as refused any text in rest, the remainder of a complete line, and adds it to
// Cluster.Unsupported.
func (p *lineParser) checkEndOfLine(rest slurmconf.Span) {
	rest = rest.Trim()
	if rest.Text == "" {
		return
	}
	pair, _, isPair := slurmconf.CutPair(rest)
	if !isPair || !p.isKnownKey(pair.Key.Text) {
		p.reportStrayText(rest)
		return
	}
	p.Report(policy.Refused, diag.Finding{
		Rule: slurmlog.RuleSyntax, Range: rest.Range, Help: "move it to a line of its own",
		Message: pair.Key.Text + " is a second parameter on the line",
	})
	p.AddUnsupported(rest.Range, "Slurm cannot parse this text")
}

// reportStrayText logs as refused text that is not Key=Value, with its likely cause. It adds the text to
// Cluster.Unsupported, unless it is only a key without a value that cannot affect a verdict.
func (p *lineParser) reportStrayText(text slurmconf.Span) {
	text = text.Trim()
	finding := diag.Finding{Rule: slurmlog.RuleSyntax, Range: text.Range}
	finding.Message, finding.Help = describeStrayText(text)
	p.Report(policy.Refused, finding)
	if key, afterKey := slurmconf.CutKey(text); afterKey.Trim().Text != "=" || p.canAffectVerdict(key.Text) {
		p.AddUnsupported(text.Range, "Slurm cannot parse this text")
	}
}

// describeStrayText returns the message and the help for text that is not Key=Value, from its most likely cause.
func describeStrayText(text slurmconf.Span) (message, help string) {
	key, afterKey := slurmconf.CutKey(text)
	line := text.Range.Line()
	isWholeLine := line.Trim().Start == text.Range.Start
	isInvisible := func(c rune) bool { return c > unicode.MaxASCII && (unicode.IsSpace(c) || !unicode.IsGraphic(c)) }
	switch invisibleIndex := strings.IndexFunc(line.Text(), isInvisible); {
	case key.Text != "" && afterKey.Trim().Text == "=":
		return "the key " + key.Text + " has no value", "give it a value, or remove it"
	case secret.Contains(line.Slice(0, text.Range.Start-line.Start).Text()) && !isWholeLine:
		return "white space ends the password, and the rest of the line is not a key", "put a value that has spaces between double quotes"
	case invisibleIndex >= 0:
		return fmt.Sprintf("the line has the invisible character %U", []rune(line.Text()[invisibleIndex:])[0]), "type the line again"
	case isWholeLine && strings.EqualFold(key.Text, "include"):
		return "Include must be in the first column, and be followed by white space and a path", "write Include PATH"
	case isWholeLine && paste.DescribeArtifact(line) != "":
		return "the line has " + paste.DescribeArtifact(line), "remove the pasted decorations"
	case strings.Contains(line.Text(), "{{"), strings.Contains(line.Text(), "{%"), strings.Contains(line.Text(), "<%"):
		return "the line has the syntax of a template", "check the file that the template generates"
	case strings.HasPrefix(text.Text, "//"), text.Text[0] == ';':
		return fmt.Sprintf("%.40q is not a comment", text.Text), `start a comment with "#"`
	case strings.Count(line.Text(), `"`) == 2 && strings.Contains(line.Text(), "#") && !isWholeLine:
		return `"#" starts a comment even between quotes`, `write "\#"`
	case isWholeLine:
		return fmt.Sprintf("%.40q is not of the form Key=Value", text.Text), `start a comment with "#", and end a continued line with "\"`
	}
	return fmt.Sprintf("%.40q follows a value and is not of the form Key=Value", text.Text), "put a value that has spaces between double quotes"
}

// checkSwallowedPair reports an empty value, because of which the next pair on the line becomes the value.
func (p *lineParser) checkSwallowedPair(scope schema.Scope, pair slurmconf.Pair) {
	key, _, hasOperator := strings.Cut(pair.Value.Text, "=")
	if hasOperator && pair.Value.Range.Start > pair.Operator.Range.End && scan.ConsistsOf(key, scan.Alphanumerics) && p.findEntry(scope, key) != nil {
		p.Report(policy.Misread, diag.Finding{
			Rule: slurmlog.RuleMisreadValue, Severity: diag.Error, Range: pair.Key.Range.Through(pair.Value.Range),
			Message: fmt.Sprintf("%s has no value, so Slurm takes %s as its value and does not set %s", pair.Key.Text, pair.Value.Text, key),
			Help:    fmt.Sprintf("give %s a value, or remove it", pair.Key.Text),
		})
	}
}

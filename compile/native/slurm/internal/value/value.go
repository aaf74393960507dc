// Package value parses the value of one setting of Slurm's files, by its type in the catalogue, as the daemons do.
package value

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/native/slurm/slurmlog"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Parser converts values to the types of package setting, and logs those that a daemon refuses, ignores or misreads.
type Parser struct{ *slurmlog.Recorder }

// ParseSetting parses a value by the type of entry, and logs its faults. If it returns false, there is no value. A refused
// value whose meaning is evident, such as RealMemory=30GB, gives that meaning and true.
func (p Parser) ParseSetting(entry *schema.Setting, text slurmconf.Span) (parsed policy.Setting, ok bool) {
	parsed = policy.Setting{Name: entry.Name, Range: text.Range}
	if entry.Name == setting.Slurm.TaskPlugin.Name || entry.Name == setting.Slurm.ProctrackType.Name { // only slurmd loads these plugins
		defer func(daemon string) { p.File.Daemon = daemon }(p.File.Daemon)
		p.File.Daemon = "slurmd"
	}
	switch entry.Type {
	case schema.Integer, schema.Megabytes, schema.Port:
		parsed.Value, ok = p.parseInteger(entry, text)
	case schema.Seconds, schema.Minutes, schema.SlurmTime:
		parsed.Value, ok = p.parseDuration(entry, text)
	case schema.Count:
		count, isCount := slurmconf.ParseCount(text.Text)
		parsed.Value = policy.Int(count)
		ok = isCount || p.RefuseValue(entry, text, "is not a count", "write a whole number, with an optional suffix K, M, G, T or P")
	case schema.Float:
		number, err := strconv.ParseFloat(text.Text, 32)
		parsed.Value = policy.Float(number)
		ok = err == nil || slurmconf.IsUnlimited(text.Text) || p.RefuseValue(entry, text, "is not a number", "write a number without a unit")
	case schema.Boolean:
		parsed.Value, ok = parseBoolean(text.Text)
		ok = ok || p.RefuseValue(entry, text, "is not a boolean", "write YES or NO")
	case schema.Enum, schema.Plugin:
		var word string
		word, ok = p.parseWord(entry, text)
		parsed.Value = policy.Text(word)
	case schema.FlagList, schema.StringList:
		parsed.Value, parsed.ItemRanges = p.parseList(entry, text)
		ok = true
	default:
		parsed.Value, ok = p.parseText(entry, text)
	}
	return parsed, ok
}

// RefuseValue logs that a daemon exits on a value, and returns false. predicate completes the message after
// "KEY=VALUE".
func (p Parser) RefuseValue(entry *schema.Setting, text slurmconf.Span, predicate, help string) bool {
	p.Report(policy.Refused, diag.Finding{Rule: slurmlog.RuleBadValue, Range: text.Range, Message: fmt.Sprintf("%s=%.60s %s", entry.Name, text.Text, predicate), Help: help})
	return false
}

// reportMisread logs that a daemon accepts text as the value of entry, but reads it as meaning.
func (p Parser) reportMisread(entry *schema.Setting, text slurmconf.Span, meaning, help string) {
	p.Report(policy.Misread, diag.Finding{
		Rule: slurmlog.RuleMisreadValue, Range: text.Range, Message: fmt.Sprintf("Slurm reads %s=%.60s as %s", entry.Name, text.Text, meaning), Help: help,
	})
}

// parseBoolean parses yes, up, true or 1, and no, down, false or 0, in any letter case.
func parseBoolean(text string) (value policy.Bool, ok bool) {
	switch strings.ToLower(text) {
	case "yes", "up", "true", "1":
		return true, true
	case "no", "down", "false", "0":
		return false, true
	}
	return false, false
}

// parseInteger parses an unsigned integer of entry.Bits, which may be octal or hexadecimal. One of more than 16 bits
// takes the suffix K. UNLIMITED and the largest number give setting.Unlimited. It logs a refused value and returns
// false, unless a unit shows the number that was meant.
func (p Parser) parseInteger(entry *schema.Setting, text slurmconf.Span) (policy.Int, bool) {
	if entry.Bits == 0 {
		return p.parseIntegerPrefix(entry, text)
	}
	number, suffix, hasDigits := scan.CutInteger(text.Text, 0)
	maxNumber := int64(math.MaxInt64)
	if entry.Bits < 64 {
		maxNumber = 1<<entry.Bits - 1
	}
	hasMultiplier := hasDigits && entry.Bits > 16 && strings.EqualFold(suffix, "k")
	if hasMultiplier {
		number = min(number, setting.Unlimited) << 10
	}
	switch {
	case text.Text == "" && entry.Min == 0:
		p.reportMisread(entry, text, "0", "give it a value, or remove it")
	case !hasDigits && slurmconf.IsUnlimited(text.Text):
		return setting.Unlimited, true
	case !hasDigits || suffix != "" && !hasMultiplier:
		return p.repairUnit(entry, text)
	case text.Text[0] == '-':
		return 0, p.RefuseValue(entry, text, "is negative", "write UNLIMITED for no limit")
	case number > maxNumber || entry.Max > 0 && number > int64(entry.Max):
		if entry.Max > 0 {
			maxNumber = int64(entry.Max)
		}
		return 0, p.RefuseValue(entry, text, fmt.Sprintf("is above the maximum of %d", maxNumber), "")
	case number < int64(entry.Min):
		return 0, p.RefuseValue(entry, text, fmt.Sprintf("is below the minimum of %d", entry.Min), "")
	case hasMultiplier && entry.Type == schema.Megabytes:
		p.reportMisread(entry, text, fmt.Sprintf("%d megabytes: K multiplies by 1024", number), "write a number of megabytes")
	case number >= 8 && text.Text[0] == '0' && scan.IsDigits(text.Text):
		p.reportMisread(entry, text, fmt.Sprintf("the octal number %d", number), "remove the leading zero")
	}
	if number == maxNumber { // how Slurm stores UNLIMITED
		return setting.Unlimited, true
	}
	return policy.Int(min(number, setting.Unlimited)), true
}

// parseIntegerPrefix parses SuspendTime or a partition's OverTimeLimit, of which a daemon reads only the leading
// digits; it logs any other text as misread, and clamps the number to MaxUint32. The key's words for no limit, such
// as INFINITE, give setting.Unlimited. A negative number is logged as ignored, and gives false.
func (p Parser) parseIntegerPrefix(entry *schema.Setting, text slurmconf.Span) (policy.Int, bool) {
	number, suffix, _ := scan.CutInteger(text.Text, 10)
	isNever := text.Text == "-1" || strings.EqualFold(text.Text, "NONE")
	isSuspendTime := entry.Name == setting.Slurm.SuspendTime.Name
	switch {
	case strings.EqualFold(text.Text, "INFINITE"), isSuspendTime && isNever, !isSuspendTime && slurmconf.IsUnlimited(text.Text):
		return setting.Unlimited, true
	case number < 0:
		p.Report(policy.Ignored, diag.Finding{Rule: slurmlog.RuleIgnoredValue, Range: text.Range, Message: fmt.Sprintf("%s=%.60s is negative", entry.Name, text.Text), Help: "write INFINITE for no limit"})
		return 0, false
	case suffix != "":
		p.reportMisread(entry, text, fmt.Sprintf("%d %s", number, entry.Type), fmt.Sprintf("write a number of %s, or INFINITE", entry.Type))
	}
	return policy.Int(min(number, math.MaxUint32)), true
}

// repairUnit logs as refused a value that is not an integer. If it is a size or a time with a unit, it returns the
// number that was meant and true.
func (p Parser) repairUnit(entry *schema.Setting, text slurmconf.Span) (policy.Int, bool) {
	unit := ""
	if entry.Type != schema.Integer && entry.Type != schema.Port {
		unit = " of " + string(entry.Type)
	}
	number, isConverted := convertUnit(entry.Type, text.Text)
	if !isConverted {
		return 0, p.RefuseValue(entry, text, "is not a whole number"+unit, "write digits only, without a leading zero")
	}
	p.Report(policy.Refused, diag.Finding{
		Rule: slurmlog.RuleBadValue, Range: text.Range, Fix: slurmlog.NewReplacementFix(text.Range, number.String()),
		Message: fmt.Sprintf("%s takes a number%s, and not %.60q", entry.Name, unit, text.Text), Help: fmt.Sprintf("write %s=%d", entry.Name, number),
	})
	return number, true
}

// convertUnit converts a size such as 30GB to megabytes, or a time such as 5m or 00:05:00 to seconds or minutes, as unit says.
// It returns false for other text, for another unit, and for minutes that are not whole.
func convertUnit(unit schema.Type, text string) (policy.Int, bool) {
	text = strings.ToLower(text)
	switch unit {
	case schema.Megabytes:
		digits := strings.TrimRight(text, scan.Letters)
		exponent := slices.Index([]string{"m", "g", "t"}, strings.TrimSuffix(strings.TrimSuffix(text[len(digits):], "b"), "i"))
		size, err := strconv.ParseFloat(digits, 64)
		megabytes := math.Ldexp(size, 10*exponent)
		return policy.Int(megabytes), err == nil && exponent >= 0 && megabytes >= 0 && megabytes < setting.Unlimited
	case schema.Seconds, schema.Minutes:
		duration, ok := policy.ParseDuration(text)
		if seconds, isTime := slurmconf.ParseTime(text); isTime && strings.Count(text, ":") == 2 {
			duration, ok = policy.Duration(seconds), true
		}
		if unit == schema.Minutes {
			return policy.Int(duration / policy.Minute), ok && duration%policy.Minute == 0
		}
		return policy.Int(duration), ok
	}
	return 0, false
}

// parseDuration parses a number of seconds or minutes, or a time. A time is rounded up to minutes, except
// PreemptExemptTime. UNLIMITED gives setting.Unlimited. It logs a refused value and returns false, unless units show
// the time that was meant.
func (p Parser) parseDuration(entry *schema.Setting, text slurmconf.Span) (policy.Duration, bool) {
	if entry.Type != schema.SlurmTime && entry.Name != setting.Slurm.PriorityCalcPeriod.Name {
		count, ok := p.parseInteger(entry, text)
		if entry.Type == schema.Minutes && count != setting.Unlimited {
			return policy.Duration(count) * policy.Minute, ok
		}
		return policy.Duration(count), ok
	}
	if text.Text == "-1" || slurmconf.IsUnlimited(text.Text) {
		return setting.Unlimited, true
	}
	seconds, ok := slurmconf.ParseTime(text.Text)
	duration := policy.Duration(seconds)
	if !ok {
		if duration, ok = p.repairTime(entry, text); !ok {
			return 0, false
		}
	}
	if duration == 0 && entry.Name == setting.Slurm.PriorityCalcPeriod.Name {
		return 0, p.RefuseValue(entry, text, "is below the minimum of 1", "")
	}
	if duration > math.MaxInt32 {
		return 0, p.RefuseValue(entry, text, "overflows Slurm's limit of 68 years", "write UNLIMITED for no limit")
	}
	if entry.Name == setting.Slurm.PreemptExemptTime.Name {
		return duration, true
	}
	return (duration + policy.Minute - 1) / policy.Minute * policy.Minute, true
}

// repairTime logs as refused a value that is not in Slurm's time format. If it has units, as 36h does, it returns the
// time that was meant and true.
func (p Parser) repairTime(entry *schema.Setting, text slurmconf.Span) (policy.Duration, bool) {
	duration, hasUnits := policy.ParseDuration(strings.ToLower(text.Text))
	if !hasUnits {
		return 0, p.RefuseValue(entry, text, "is not a time", "write minutes, HH:MM:SS, D-HH:MM:SS or UNLIMITED")
	}
	intended := fmt.Sprintf("%d-%s", duration/policy.Day, duration%policy.Day)
	p.Report(policy.Refused, diag.Finding{
		Rule: slurmlog.RuleBadValue, Range: text.Range, Fix: slurmlog.NewReplacementFix(text.Range, intended),
		Message: fmt.Sprintf("%s does not take a time with units, such as %.60q", entry.Name, text.Text), Help: fmt.Sprintf("write %s=%s", entry.Name, intended),
	})
	return duration, true
}

// parseText parses a value that the catalogue does not describe further. It checks the keys that have a syntax of
// their own, and returns false after logging a refusal. ClusterName and a partition's QOS are converted to lower
// case.
func (p Parser) parseText(entry *schema.Setting, text slurmconf.Span) (policy.Text, bool) {
	switch {
	case entry.Name == setting.SlurmPartition.OverSubscribe.Name, entry.AliasOf == setting.SlurmPartition.OverSubscribe.Name:
		return p.parseOverSubscribe(entry, text)
	case entry.Scope == schema.SlurmPartition && entry.Name == setting.SlurmPartition.QOS.Name, entry.Name == setting.Slurm.ClusterName.Name:
		return policy.Text(strings.ToLower(text.Text)), true
	case strings.HasSuffix(entry.Name, "Pass") && text.Range.IsValid() && strings.HasPrefix(text.Range.File.Text[text.Range.End:], "#"):
		p.Report(policy.Misread, diag.Finding{Rule: slurmlog.RuleMisreadValue, Range: text.Range, Message: `"#" starts a comment, so Slurm reads only the start of this value`, Help: `write "\#"`})
	case strings.HasPrefix(text.Text, `"`) && strings.Count(text.Text, `"`) == 1:
		p.reportMisread(entry, text, "text that starts with a quotation mark", `close the quotes; "#" starts a comment even between them, unless it is written "\#"`)
	case entry.Scope == schema.SlurmDBD && strings.HasPrefix(entry.Name, "Purge"):
		_, unit, hasCount := scan.CutUnsigned(strings.ToLower(text.Text))
		isUnit := func(name string) bool { return strings.HasPrefix(name, unit) }
		isValid := hasCount && slices.ContainsFunc([]string{"months", "days", "hours"}, isUnit)
		return policy.Text(text.Text), isValid || p.RefuseValue(entry, text, "is not a period", "write a count of months, days or hours, such as 12months")
	case entry.Name == setting.Slurm.SlurmctldPort.Name:
		firstText, lastText, isRange := strings.Cut(text.Text, "-")
		first, err := strconv.ParseUint(firstText, 10, 31)
		last, _, _ := scan.CutUnsigned(lastText)
		isValid := err == nil && first > 0 && (!isRange || last > int64(first))
		return policy.Text(text.Text), isValid || p.RefuseValue(entry, text, "is not a port or an ascending range of ports", "write 6817 or 6817-6820")
	}
	return policy.Text(text.Text), true
}

// parseOverSubscribe returns the mode and its count in upper case. A count that is too low gives NO, and an unknown
// mode is refused.
func (p Parser) parseOverSubscribe(entry *schema.Setting, text slurmconf.Span) (policy.Text, bool) {
	value := strings.ToUpper(text.Text)
	mode, countText, hasCount := strings.Cut(value, ":")
	count, _, _ := scan.CutInteger(countText, 10)
	switch {
	case mode != "YES" && mode != "FORCE" && value != "NO" && value != "EXCLUSIVE":
		return "", p.RefuseValue(entry, text, "is not a valid value", "write NO, EXCLUSIVE, YES[:COUNT] or FORCE[:COUNT]")
	case hasCount && (count < 1 || count == 1 && mode == "YES"):
		p.reportMisread(entry, text, "NO", "the count must be at least 2 for YES, and 1 for FORCE")
		return "NO", true
	}
	return policy.Text(value), true
}

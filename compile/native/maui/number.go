package maui

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// cutFloat parses the longest prefix of text that is a decimal number, or returns 0 and text.
func cutFloat(text string) (decimal float64, rest string) {
	end := len(text) - len(strings.TrimLeft(text, scan.Digits+"+-.eE"))
	for end = min(end, MaxNameLength); end > 0; end-- {
		if decimal, err := strconv.ParseFloat(text[:end], 64); err == nil {
			return decimal, text[end:]
		}
	}
	return 0, text
}

// parseInt32 parses text as Maui does: with C's strtol in base 0, truncated to 32 bits. The issue is nil unless the
// result differs from the number that text appears to mean; name is the setting, for its message.
func parseInt32(name, text string) (int64, *parseIssue) {
	untruncated, rest, _ := scan.CutInteger(text, 0)
	number := int64(int32(untruncated))
	intended, err := strconv.ParseFloat(text, 64)
	if err == nil && intended == float64(number) || err != nil && rest == "" && number == untruncated {
		return number, nil
	}
	issue := newIssue(RuleNumber, "Maui reads %s in %s as %d", text, name, number)
	switch {
	case number != untruncated:
		return number, issue.withHelp("numbers wrap at 32 bits: stay below 2147483648")
	case scan.IsDigits(text):
		return number, issue.withReplacement(strings.TrimLeft(text, "0")).withHelp("a leading zero means octal: write " + issue.replacement)
	case strings.Contains(text, ":") && takesSeconds(name):
		issue.rule = RuleTime
		issue.message += " seconds"
		return number, issue.withReplacement(policy.Int(parseSeconds(text)).String()).withHelp(name + " takes plain seconds: write " + issue.replacement)
	}
	return number, issue.withHelp("write a plain whole number")
}

// takesSeconds reports whether the named integer setting, such as MAXWC, is a number of seconds.
func takesSeconds(name string) bool {
	return strings.HasSuffix(name, "WC") || strings.HasSuffix(name, "PS") || name == "QTTARGET" || strings.Contains(name, "SECOND")
}

// getMaximum returns the value to which Maui clamps a setting, or 0 if it has none.
func getMaximum(entry *schema.Setting) int64 {
	switch string(entry.Scope) + " " + entry.Name {
	case "parameter FSDEPTH":
		return 24
	case "parameter RESDEPTH":
		return policy.MaxReservationsPerNode
	case "SRCFG DEPTH":
		return policy.MaxStandingReservationDepth
	case "parameter CLIENTTIMEOUT", "RMCFG TIMEOUT":
		return 1000
	}
	return 0
}

// clampToMaximum returns the setting's maximum, with a new issue, if number exceeds it. Otherwise it returns number
// and issue unchanged.
func clampToMaximum(entry *schema.Setting, number int64, issue *parseIssue) (int64, *parseIssue) {
	if maximum := getMaximum(entry); maximum > 0 && number > maximum {
		return maximum, newIssue(RuleOutOfRange, "Maui clamps %s from %d to %d", entry.Name, number, maximum)
	}
	return number, issue
}

// parseInteger returns the integer that Maui stores, clamped to the setting's maximum. For a parameter, the value is nil if
// text is -1 or not a number, because Maui keeps the default, and a percentage in a component's weight is 10.
func parseInteger(entry *schema.Setting, text string) (policy.Value, *parseIssue) {
	number, issue := parseInt32(entry.Name, text)
	components := []string{"SERVICEWEIGHT", "TARGETWEIGHT", "CREDWEIGHT", "FSWEIGHT", "RESWEIGHT", "USAGEWEIGHT"}
	switch {
	case entry.Scope != schema.Parameter:
	case number == 0 && text[0] != '0':
		return nil, newIssue(RuleNumber, "%s is not a number, so %s stays %s", text, entry.Name, cmp.Or(entry.Default, "unset")).withHelp("write a plain whole number")
	case number == -1:
		issue = newIssue(RuleNumber, "Maui discards the value -1, so %s stays %s", entry.Name, cmp.Or(entry.Default, "unset"))
		if strings.HasSuffix(entry.Name, "WEIGHT") {
			return nil, issue.withHelp("double every weight and write -2")
		}
		return nil, issue.withSeverity(diag.Note)
	case strings.Contains(text, "%") && slices.Contains(components, entry.Name):
		return policy.Int(10), newIssue(RuleNumber, "Maui stores a percentage in %s as 10, whatever the number", entry.Name).withHelp("write a plain weight")
	case number == 0 && entry.Name == "MAXSLEEPITERATION":
		issue = newIssue(RuleDaemonStops, "Maui divides by MAXSLEEPITERATION, and crashes when it is 0").withHelp("write a positive number")
	}
	number, issue = clampToMaximum(entry, number, issue)
	return policy.Int(number), issue
}

// parseFloat returns the leading number of text, as Maui stores it. SPEED is clamped to 100, and a percentage in
// MAXPEPERJOB stays Text.
func parseFloat(entry *schema.Setting, text string) (policy.Value, *parseIssue) {
	decimal, rest := cutFloat(text)
	value := policy.Float(decimal)
	switch {
	case rest == "%" && entry.Name == "MAXPEPERJOB":
		return policy.Text(text), nil
	case rest != "":
		return value, newIssue(RuleNumber, "Maui reads %s in %s as %s", text, entry.Name, value).withHelp("write a plain number, with a point for fractions")
	case entry.Name == "FSDECAY" && (decimal > 1 || decimal < 0):
		return value, newIssue(RuleOutOfRange, "FSDECAY %s is used as it is, so old usage outweighs new", text).withHelp("write a fraction from 0 to 1, such as 0.8")
	case entry.Name == "SPEED" && decimal > 100:
		return policy.Float(100), newIssue(RuleOutOfRange, "Maui clamps SPEED from %s to 100", text).withHelp("SPEED is relative to 1.0; PROCSPEED takes MHz")
	}
	return value, nil
}

// parseSize parses an integer with an optional unit from K to T; the default is megabytes. The value is nil for
// other text.
func parseSize(entry *schema.Setting, text string) (policy.Value, *parseIssue) {
	number, rest, _ := scan.CutInteger(text, 10)
	unit := slices.Index([]string{"K", "M", "G", "T"}, cmp.Or(strings.TrimSuffix(strings.ToUpper(rest), "B"), "M"))
	if unit < 0 || number < 0 || rest == text {
		return nil, newIssue(RuleNumber, "%s in %s is not a size that Maui reads", text, entry.Name).withHelp("write megabytes, or a whole number and M or G")
	}
	return policy.Size{Count: uint64(number), Unit: policy.KiB * policy.Unit(unit+1)}, nil
}

// parseLimit parses "hard" or "soft,hard". The issue is for a misread number, or a hard limit of 0, which Maui treats
// as unset.
func parseLimit(entry *schema.Setting, text string) (policy.Value, *parseIssue) {
	softText, hardText, hasBothLevels := strings.Cut(text, ",")
	if !hasBothLevels {
		hardText = softText
	}
	soft, softIssue := parseInt32(entry.Name, softText)
	hard, hardIssue := parseInt32(entry.Name, hardText)
	value := policy.Limit{Soft: soft, Hard: hard}
	issue := cmp.Or(hardIssue, softIssue)
	switch {
	case hasBothLevels && hard == 0 && soft != 0:
		issue = newIssue(RuleLimitOff, "the hard limit of %s=%s reads as 0, which disables both limits", entry.Name, text).
			withHelp("write soft,hard with no space, and spaces between attributes")
	case hard == 0 && (issue == nil || !scan.IsDigit(text[0])):
		issue = newIssue(RuleLimitOff, "%s=%s means unset: it blocks no job, and a DEFAULT limit still applies", entry.Name, text).
			withHelp("-1 means unlimited; a Torque ACL denies a user access").withSeverity(diag.Warning)
	case issue != nil && hasBothLevels:
		issue.replacement = "" // the replacement is for one level, but would replace both
	case issue != nil && issue.rule == RuleNumber && strings.Contains(text, ":"):
		issue.withHelp("a comma separates the soft limit from the hard one")
	}
	return value, issue
}

// parseFairshareTarget parses FSTARGET: a number, with an optional suffix +, -, % or ^.
func parseFairshareTarget(text string) (policy.Value, *parseIssue) {
	amount, rest := cutFloat(text)
	value := policy.FairshareTarget{Amount: amount}
	if rest != "" && strings.ContainsAny(rest[:1], "+-%^") {
		value.Kind = policy.FairshareTargetKind(rest[:1])
		rest = rest[1:]
	}
	if rest != "" {
		return value, newIssue(RuleNumber, "Maui reads %s in FSTARGET as %s", text, value).withHelp("write a number, then + for a floor or - for a ceiling")
	}
	return value, nil
}

// parseSeconds parses a time as Maui does. One field is seconds, two are hours and minutes, three are HH:MM:SS, and
// four start with days. INFINITY is policy.Forever, and a field that is not a number is 0.
func parseSeconds(text string) policy.Duration {
	if text == "INFINITY" {
		return policy.Forever
	}
	if !strings.Contains(text, ":") {
		number, _, _ := scan.CutInteger(text, 0)
		return policy.Duration(number)
	}
	fields := splitFields(text, ":")
	units := []policy.Duration{policy.Day, policy.Hour, policy.Minute, policy.Second}
	if len(fields) < len(units) {
		units = units[1:]
	}
	var total policy.Duration
	for i := range min(len(fields), len(units)) {
		number, _, _ := scan.CutInteger(fields[i], 10)
		total += policy.Duration(number) * units[i]
	}
	return policy.Duration(int32(total))
}

// parseTime returns the duration that Maui stores, clamped to the setting's maximum. For CHECKPOINTEXPIRATIONTIME,
// -1, NONE and UNLIMITED are policy.Forever.
func parseTime(entry *schema.Setting, text string) (policy.Value, *parseIssue) {
	if entry.Name == "CHECKPOINTEXPIRATIONTIME" && slices.Contains([]string{"-1", "NONE", "UNLIMITED"}, text) {
		return policy.Forever, nil
	}
	duration := parseSeconds(text)
	number, issue := clampToMaximum(entry, int64(duration), checkTime(entry.Name, text, duration))
	return policy.Duration(number), issue
}

// checkTime returns an issue if duration, the value that Maui reads for text, is probably not the intended one.
func checkTime(name, text string, duration policy.Duration) *parseIssue {
	fields := strings.Split(text, ":")
	isNumeric := len(fields) <= 4 && !slices.ContainsFunc(fields, func(field string) bool { return !scan.IsDigits(field) })
	isClockTime := strings.HasSuffix(name, "STARTTIME") && name != "JOBMAXSTARTTIME" || strings.HasSuffix(name, "ENDTIME")
	newMisparseIssue := func(rule string) *parseIssue {
		return newIssue(rule, "Maui reads %s in %s as %s", text, name, duration.FormatPolicySyntax())
	}
	switch {
	case text == "INFINITY" || text == policy.Int(duration).String() && duration <= math.MaxInt32:
		return nil
	case strings.EqualFold(text, "INFINITY") || strings.EqualFold(text, "INFINITE"):
		return newMisparseIssue(RuleTime).withReplacement("INFINITY")
	case !isNumeric && isClockTime:
		return newMisparseIssue(RuleTime).withHelp("write HH:MM:SS; in a week, put the day first as a number, with 0 for Sunday")
	case !isNumeric || duration < 0:
		return newMisparseIssue(RuleTime).withHelp("write [DD:]HH:MM:SS, plain seconds or INFINITY")
	case len(fields) == 1:
		_, issue := parseInt32(name, text)
		return issue
	case len(fields) == 2 && !isClockTime && duration != 0:
		return newMisparseIssue(RuleAmbiguousTime).withHelp("two fields are hours and minutes here, but minutes and seconds in Torque: write all three")
	case text == "24:00:00:00":
		return newMisparseIssue(RuleAmbiguousTime).withHelp("four fields start with days: one day is 24:00:00, and 24 days are 576:00:00")
	}
	return nil
}

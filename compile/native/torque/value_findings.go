package torque

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/nodes"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// newInvalidValueFinding returns the finding for a refused value, with a fix if its meaning is unambiguous.
func newInvalidValueFinding(entry *schema.Setting, value qmgr.Word, err error) *diag.Finding {
	finding := newFinding(RuleValue, value.Range, "%v, so "+qmgrRefuses, err)
	if replacement := convertToTorqueSyntax(entry, strings.ToLower(value.Text)); replacement != "" {
		return withHelp(finding, "write "+replacement, diag.Edit{Range: value.Range, Text: replacement})
	}
	return finding
}

// convertToTorqueSyntax converts lower-case text such as "yes", "2h" or "1.5gib" to Torque's syntax.
// It returns "" if it does not recognise the text.
func convertToTorqueSyntax(entry *schema.Setting, text string) string {
	switch {
	case entry.Type == schema.Boolean && (text == "yes" || text == "on"):
		return policy.Bool(true).String()
	case entry.Type == schema.Boolean && (text == "no" || text == "off"):
		return policy.Bool(false).String()
	case entry.Name == setting.Queue.QueueType.Name && strings.HasPrefix(text, "rout"):
		return string(policy.Route)
	case entry.Type == schema.Time:
		if duration, err := time.ParseDuration(text); err == nil && duration >= time.Second {
			return policy.Duration(duration / time.Second).String()
		}
	case entry.Type == schema.Size:
		return convertFractionalSize(text)
	}
	return ""
}

// convertFractionalSize formats a size such as "1.5gb" or "4 gib" with an integer count, or returns "".
func convertFractionalSize(text string) string {
	suffix := strings.TrimLeft(text, scan.Digits+".")
	count, countErr := strconv.ParseFloat(strings.TrimSuffix(text, suffix), 64)
	unit, unitErr := parseSize("1" + strings.Replace(strings.TrimSpace(suffix), "ib", "b", 1))
	byteCount := count * float64(unit.Bytes())
	if countErr != nil || unitErr != nil || byteCount != math.Trunc(byteCount) || byteCount >= math.MaxInt64 {
		return ""
	}
	return policy.Size{Count: uint64(byteCount)}.Normalize().String()
}

// checkSuspiciousValue returns the finding for a value that Torque accepts with another meaning than it appears to
// have, or nil. It does not check "-=" or resources_min.
func checkSuspiciousValue(u update) *diag.Finding {
	if u.Operator == qmgr.Remove || u.attributeEntry.Name == "resources_min" {
		return nil
	}
	switch value := u.value.(type) {
	case policy.Size:
		return checkSuspiciousSize(u, value)
	case policy.Duration:
		return checkSuspiciousTime(u, value)
	case policy.List:
		return checkSuspiciousItems(u, value)
	}
	return nil
}

// checkSuspiciousItems returns the finding for a property that the nodes file cannot hold, or for an ACL entry with
// white space, or nil.
func checkSuspiciousItems(u update, items policy.List) *diag.Finding {
	for _, item := range items {
		switch {
		case u.name == setting.Node.Properties.Name && !nodes.IsWord(item):
			finding := newFinding(RuleValue, u.Value.Range, "the property %q cannot be read back from the nodes file when pbs_server restarts", item)
			return withHelp(finding, "use letters, digits and - . _, and commas between properties")
		case strings.HasPrefix(u.name, "acl_") && strings.ContainsAny(item, " \t"):
			return withHelp(newFinding(RuleValue, u.Value.Range, "%q is one entry of %s, and matches nothing", item, u.name), "put commas between entries")
		}
	}
	return nil
}

// checkSuspiciousSize returns the finding for a size that is negative, octal, or probably lacks its unit, or nil.
func checkSuspiciousSize(u update, value policy.Size) *diag.Finding {
	switch text := u.Value.Text; {
	case text[0] == '-':
		return withHelp(newFinding(RuleValue, u.Value.Range, "a negative size overflows to %s", value), "unset "+u.name+" to remove the limit")
	case text[0] == '0' && value.Count > 7 && !strings.ContainsAny(text, "xX"):
		return withHelp(newFinding(RuleValue, u.Value.Range, "a leading zero makes the size octal: Torque reads %s", value), "drop the zero")
	case value.Unit == policy.Byte && value.Count > 1 && value.MB() == 0:
		return withHelp(newFinding(RuleUnit, u.Value.Range, "%s is %d bytes", u.name, value.Count), fmt.Sprintf("give a unit, as in %dmb", value.Count))
	}
	return nil
}

// ParseAsHours returns the duration that text probably means, if it looks like a number of hours, such as "48"
// or "48:00". Torque reads those as seconds and minutes.
func ParseAsHours(text string) (intended policy.Duration, isProbable bool) {
	const maxPlausibleHours = 240
	firstField, otherFields, hasColon := strings.Cut(text, ":")
	hours, _ := strconv.Atoi(firstField) // 0 if it is not a number
	hasHourFormat := !hasColon || otherFields == "00" && hours%12 == 0
	return policy.Duration(hours) * policy.Hour, hours > 0 && hours <= maxPlausibleHours && hours%60 != 0 && hasHourFormat
}

// checkSuspiciousTime returns the finding for a time that is probably meant as hours, such as 48, or nil.
func checkSuspiciousTime(u update, value policy.Duration) *diag.Finding {
	intended, isProbable := ParseAsHours(u.Value.Text)
	if !isProbable {
		return nil
	}
	finding := withSeverity(diag.Warning, newFinding(RuleUnit, u.Value.Range, "%s = %s is %s", u.name, u.Value.Text, value.FormatPolicySyntax()))
	return withHelp(finding, fmt.Sprintf("write %s for hours, or %s if this is meant", intended, value))
}

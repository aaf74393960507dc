// Package slurmvalue validates the values of slurm blocks that are written in Slurm's own syntax. It is stricter
// than Slurm, which misreads or ignores many malformed values.
package slurmvalue

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// Problem says why a value is invalid.
type Problem struct{ Message, Help string }

// checkType returns nil if isValid is true, and otherwise the problem that text is not of the type in description.
func checkType(isValid bool, text, description, help string) *Problem {
	if isValid {
		return nil
	}
	return &Problem{Message: fmt.Sprintf("expected %s, found %.60q", description, text), Help: help}
}

// Parse validates text as a value of entry, or as one item of its list, and returns it in the catalogue's spelling. The problem is nil if
// it is valid.
func Parse(entry *schema.Setting, text string) (string, *Problem) {
	isNumber := fitsUnsigned(text, max(entry.Bits, 32)) || slurmconf.IsUnlimited(text)
	switch entry.Type {
	case schema.Boolean:
		return parseEnum([]string{"YES", "NO"}, text)
	case schema.Enum, schema.FlagList:
		return parseEnum(entry.Values, text)
	case schema.Integer:
		return text, checkType(isNumber, text, "a whole number", "")
	case schema.Seconds, schema.Minutes, schema.Megabytes:
		return text, checkType(isNumber, text, "a number of "+string(entry.Type), "a value with a unit takes no quotes")
	case schema.SlurmTime:
		_, isTime := slurmconf.ParseTime(text)
		return text, checkType(isTime || isNumber, text, "a time", `write 36h, or "1-12:00:00"`)
	case schema.Port:
		return text, checkType(fitsUnsigned(text, 16), text, "a port", "write a number up to 65535")
	case schema.PortRange:
		first, last, isRange := strings.Cut(text, "-")
		isValid := fitsUnsigned(first, 16) && (!isRange || fitsUnsigned(last, 16))
		return text, checkType(isValid, text, "a port or a range of ports", `write 6817, or "6817-6820"`)
	case schema.Plugin:
		pluginType, name, _ := strings.Cut(text, "/")
		isValid := scan.ConsistsOf(pluginType, naming.Characters) && scan.ConsistsOf(name, naming.Characters)
		return text, checkType(isValid, text, "a plugin", `write its type and its name, as in "auth/munge"`)
	}
	if text == "" {
		return text, &Problem{Message: entry.Name + " has an empty value", Help: "write none to leave it unset"}
	}
	if strings.Contains(text, "#") || strings.Contains(text, " ") && entry.Type == schema.StringList {
		return text, newUnwritableProblem(entry.Name, text)
	}
	return text, CheckWritable(entry.Name, text)
}

// CheckWritable returns a problem if text, a value of the setting name, contains a double quote, a backslash or a control
// character, which Slurm's files cannot hold. Otherwise it returns nil.
func CheckWritable(name, text string) *Problem {
	if strings.ContainsAny(text, `"\`) || strings.ContainsFunc(text, unicode.IsControl) {
		return newUnwritableProblem(name, text)
	}
	return nil
}

func newUnwritableProblem(name, text string) *Problem {
	return &Problem{Message: fmt.Sprintf("%.70q cannot be written as a value of %s in Slurm's files", text, name)}
}

// parseEnum returns the element of values that equals text, ignoring case, or else text and a problem.
func parseEnum(values []string, text string) (string, *Problem) {
	if i := slices.IndexFunc(values, func(value string) bool { return strings.EqualFold(value, text) }); i >= 0 {
		return values[i], nil
	}
	help := cmp.Or(diag.FormatSuggestion(text, values), "choose from "+strings.Join(values, ", "))
	return text, &Problem{Message: fmt.Sprintf("Slurm does not accept the value %.70q here", text), Help: help}
}

func fitsUnsigned(text string, bitSize int) bool {
	_, err := strconv.ParseUint(text, 10, bitSize)
	return err == nil
}

package valuetype

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/compile/internal/literal"
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// The types of numbers, quantities and strings.
var (
	PositiveInteger    = NewInteger(1, math.MaxInt32)
	NonNegativeInteger = NewInteger(0, math.MaxInt32)
	SignedInteger      = NewInteger(-1e9, 1e9)
	// PositiveDuration is the range of durations that both daemons can store.
	PositiveDuration = NewDuration(1, policy.Forever-1)
	AnyDuration      = NewDuration(0, policy.Forever)
	Percentage       = newPercentageType()
	Boolean          = newBooleanType()
	Size             = newUnquotedType("a size", literal.ParseSize, literal.SuggestSize)
	String           = Type[policy.Text]{Description: "a string", Format: quoteText, Parse: parseString}
	TorqueVersion    = Type[policy.Text]{Description: "a version", Format: quoteText, Parse: parseVersion}
)

// newUnquotedType returns a type whose values must not be quoted. suggest returns the help for text that parse rejects.
func newUnquotedType[T any](description string, parse func(text string) (T, bool), suggest func(text string) string) Type[T] {
	return Type[T]{Description: description, Form: LiteralForm, Parse: func(c *Context, atom lang.Atom) (T, bool) {
		value, ok := parse(atom.Text)
		help := "remove the quotes"
		if !ok {
			help = suggest(atom.Text)
		}
		return value, c.CheckType(ok && !atom.Quoted, atom, description, help)
	}}
}

// NewInteger returns the type of a whole number from minimum to maximum.
func NewInteger(minimum, maximum int64) Type[policy.Int] {
	parse := func(text string) (policy.Int, bool) {
		number, err := strconv.ParseInt(text, 10, 64)
		return policy.Int(number), err == nil && minimum <= number && number <= maximum
	}
	integerType := newUnquotedType("a whole number", parse, func(string) string { return fmt.Sprintf("write a number from %d to %d", minimum, maximum) })
	parseAtom := integerType.Parse
	integerType.Parse = func(c *Context, atom lang.Atom) (policy.Int, bool) {
		if value, isInRange := parse(atom.Text); !isInRange && scan.IsDigits(atom.Text) {
			return value, c.CheckType(false, atom, fmt.Sprintf("a number from %d to %d", minimum, maximum), "")
		}
		return parseAtom(c, atom)
	}
	return integerType
}

// NewDecimal returns the type of a decimal number from minimum to maximum.
func NewDecimal(minimum, maximum policy.Float) Type[policy.Float] {
	parse := func(text string) (policy.Float, bool) {
		number, ok := literal.ParseDecimal(text)
		return number, ok && minimum <= number && number <= maximum
	}
	return newUnquotedType("a number", parse, func(string) string { return fmt.Sprintf("write a number from %s to %s", minimum, maximum) })
}

// newPercentageType returns the type of a number followed by "%", above 0 and at most 100.
func newPercentageType() Type[policy.Float] {
	parse := func(text string) (policy.Float, bool) {
		digits, hasPercentSign := strings.CutSuffix(text, "%")
		number, ok := literal.ParseDecimal(digits)
		return number, ok && hasPercentSign && 0 < number && number <= 100
	}
	result := newUnquotedType("a percentage", parse, func(string) string { return "write it as 30%: above 0%, and at most 100%" })
	result.Format = func(percent policy.Float) string { return percent.String() + "%" }
	return result
}

func newBooleanType() Type[policy.Bool] {
	parse := func(text string) (policy.Bool, bool) { return text == "true", text == "true" || text == "false" }
	result := newUnquotedType("true or false", parse, func(string) string { return "" })
	result.EnumValues = []string{"true", "false"}
	return result
}

// NewDuration returns the type of a duration such as 1d12h, from minimum to maximum.
func NewDuration(minimum, maximum policy.Duration) Type[policy.Duration] {
	parse := func(text string) (policy.Duration, bool) {
		duration, ok := policy.ParseDuration(text)
		return duration, ok && minimum <= duration && duration <= maximum
	}
	return newUnquotedType("a duration", parse, func(text string) string {
		if _, ok := policy.ParseDuration(text); ok {
			return "write a duration from " + minimum.FormatPolicySyntax() + " to " + maximum.FormatPolicySyntax()
		}
		if scan.IsDigits(text) {
			return fmt.Sprintf("add a unit: did you mean %[1]sh, %[1]sm or %[1]ss?", text)
		}
		if fields := strings.Split(text, ":"); len(fields) == 3 {
			if duration, ok := policy.ParseDuration(fields[0] + "h" + fields[1] + "m" + fields[2] + "s"); ok {
				return "did you mean " + duration.FormatPolicySyntax() + "?"
			}
		}
		return "write it as 30m, 24h or 1d12h"
	})
}

// NewLimit returns the type of a usage limit on metric: a positive value of type amount, or unlimited.
func NewLimit[T ~int64](metric keyword.LimitMetric, amount Type[T]) Type[policy.Int] {
	return Type[policy.Int]{
		Description: amount.Description + ", or unlimited",
		Form:        LiteralForm,
		EnumValues:  []string{"unlimited"},
		Format:      metric.FormatLevel,
		Parse: func(c *Context, atom lang.Atom) (policy.Int, bool) {
			if atom.Is("unlimited") {
				return policy.Unlimited, true
			}
			if atom.Is("0") {
				c.ReportError(errorlist.RuleWrongType, atom.Range, "write unlimited to remove a limit; to deny access, use a queue's allow block", "Maui reads a limit of 0 as no limit")
				return 0, false
			}
			value, ok := amount.Parse(c, atom)
			return policy.Int(value), ok
		},
	}
}

// NewEnum returns the type whose values are the names in values, unquoted.
func NewEnum(values keyword.Table) Type[policy.Text] {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = value.Name
	}
	parse := func(text string) (policy.Text, bool) { return policy.Text(text), slices.Contains(names, text) }
	result := newUnquotedType("one of "+strings.Join(names, ", "), parse, func(text string) string { return diag.FormatSuggestion(text, names) })
	result.EnumValues = names
	return result
}

func quoteText(text policy.Text) string { return lang.Quote(string(text)) }

// parseString accepts only a quoted atom, and reports an unquoted one.
func parseString(c *Context, atom lang.Atom) (policy.Text, bool) {
	return policy.Text(atom.Text), c.CheckType(atom.Quoted, atom, "a string", "put it in double quotes")
}

// parseVersion accepts a release of Torque: a text of name characters that begins with a number. It reports any other
// text.
func parseVersion(c *Context, atom lang.Atom) (policy.Text, bool) {
	_, _, hasMajor := scan.CutUnsigned(atom.Text)
	isValid := hasMajor && scan.ConsistsOf(atom.Text, naming.Characters)
	return policy.Text(atom.Text), c.CheckType(isValid, atom, "a version", `write it as "4.2.10"`)
}

// SlurmRelease is a release of Slurm, such as "26.11".
var SlurmRelease = Type[policy.Text]{Description: "a release", Format: quoteText, Parse: func(c *Context, atom lang.Atom) (policy.Text, bool) {
	_, err := slurm.ParseRelease(atom.Text)
	if err != nil {
		c.ReportError(errorlist.RuleWrongType, atom.Range, "", "%v", err)
	}
	return policy.Text(atom.Text), err == nil
}}

// NewMOMText returns the type of a value that pbs_mom reads back unchanged from the line of settingName.
func NewMOMText(settingName string) Type[policy.Text] {
	return Type[policy.Text]{Description: "a string", Format: quoteText, Parse: func(c *Context, atom lang.Atom) (policy.Text, bool) {
		problem := literal.DescribeMOMTextProblem(settingName, atom.Text)
		if problem != "" {
			c.ReportError(errorlist.RuleWrongType, atom.Range, "", "the value of %s %s", settingName, problem)
		}
		return policy.Text(atom.Text), problem == ""
	}}
}

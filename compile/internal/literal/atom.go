package literal

import (
	"fmt"
	"strconv"

	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
)

// FormatAtom returns value in policy syntax. A policy.List is a host list.
func FormatAtom(value any) string {
	switch value := value.(type) {
	case policy.Text:
		return lang.FormatAtom(string(value))
	case policy.Bool:
		return strconv.FormatBool(bool(value))
	case policy.List:
		return lang.Quote(hostlist.Compress(value))
	case policy.Window:
		return FormatClockTime(value.From) + ".." + FormatClockTime(value.To)
	case interface{ FormatPolicySyntax() string }:
		return value.FormatPolicySyntax()
	}
	return fmt.Sprint(value)
}

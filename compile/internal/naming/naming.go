// Package naming holds the rules for the names that Torque and Maui accept. No valid name contains a
// character with a special meaning in a native file, so no name can alter the line it is written into.
package naming

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/scan"
)

// Characters is the set of characters that a name may contain.
const Characters = scan.Alphanumerics + "_.-"

// SlurmCharacters is the set of characters that are not special in a name in any of Slurm's files.
const SlurmCharacters = Characters + "@$+"

// Rule constrains the names of one kind of object.
type Rule struct {
	Noun             string // the kind of object, for messages
	MaxLength        int
	StartsWithLetter bool // a daemon parses a leading digit as a number
}

// The rule for each kind of object.
var (
	Queue       = Rule{Noun: "queue", MaxLength: 15, StartsWithLetter: true}
	Feature     = Rule{Noun: "feature", MaxLength: 31, StartsWithLetter: true}
	NodeClass   = Rule{Noun: "node class", MaxLength: 31, StartsWithLetter: true} // its name is also a feature
	Host        = Rule{Noun: "host", MaxLength: 63}
	User        = Rule{Noun: "user", MaxLength: 63}
	Group       = Rule{Noun: "group", MaxLength: 63}
	Account     = Rule{Noun: "account", MaxLength: 63}
	QOS         = Rule{Noun: "QOS", MaxLength: 62, StartsWithLetter: true} // QLIST holds 63 characters, including a final &
	Partition   = Rule{Noun: "partition", MaxLength: 62, StartsWithLetter: true}
	Reservation = Rule{Noun: "reservation", MaxLength: 56, StartsWithLetter: true} // each instance is NAME.DAY.INDEX, in 63 characters
	Block       = Rule{Noun: "block", MaxLength: 63}                               // never written to a native file
)

// ForSlurm returns the rule without the limits that only Torque and Maui have.
func (r Rule) ForSlurm() Rule {
	return Rule{Noun: r.Noun, MaxLength: Block.MaxLength}
}

// IsValid reports whether name satisfies the rule.
func (r Rule) IsValid(name string) bool { return r.DescribeViolation(name) == "" }

// DescribeViolation returns why name is invalid, as the end of a sentence about it, or "" if it is valid.
func (r Rule) DescribeViolation(name string) string {
	switch {
	case !scan.ConsistsOf(name, Characters):
		return `may contain only letters, digits, "_", "." and "-"`
	case len(name) > r.MaxLength:
		return fmt.Sprintf("is longer than %d characters", r.MaxLength)
	case r.StartsWithLetter && !scan.IsLetter(name[0]):
		return "must start with a letter"
	case name[0] == '-' || name[0] == '.' || strings.HasSuffix(name, "-"):
		return `cannot start with "-" or ".", or end in "-"`
	case r == Host && scan.IsDigits(name):
		return "would be parsed as a node count"
	case r != Block && slices.Contains([]string{"ALL", "DEFAULT", "NONE", "NOGROUP"}, name):
		return "is a reserved word in Maui"
	}
	return ""
}

// AddArticle returns noun after "a" or "an". A noun that starts with "u" gets "a", as "user" does.
func AddArticle(noun string) string {
	if strings.IndexByte("aeio", noun[0]) >= 0 {
		return "an " + noun
	}
	return "a " + noun
}

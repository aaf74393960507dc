package valuetype

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/internal/literal"
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
)

// maxSuggestionWork bounds errors × declarations, the cost of searching for similar names.
const maxSuggestionWork = 1_000_000

// referenceKinds are the kinds of declaration among which a reference of the wrong kind is looked up, for the message.
var referenceKinds = []string{"queue", "route", "nodes", "qos", "template", "reservation", "group", "user", "account"}

var (
	// UncheckedName is a name that must only equal another name, which is checked where it is defined.
	UncheckedName = Type[policy.Text]{Description: "a name", Parse: func(_ *Context, atom lang.Atom) (policy.Text, bool) {
		return policy.Text(atom.Text), true
	}}
	// IrregularName is an entry of odd_names. Parsing one exempts it from the naming rules.
	IrregularName = Type[policy.Text]{Description: "a name", Parse: parseIrregularName}
)

// CheckName returns whether atom is a valid name under rule, and otherwise reports an error. An entry of odd_names is exempt
// from rule, and a policy for Slurm alone from the limits of Torque and Maui. An unquoted default or none, or a constant with a
// value such as 7d, is never a name.
func (c *Context) CheckName(rule naming.Rule, atom lang.Atom) bool {
	if atom.Is("default") || atom.Is("none") {
		c.ReportError(errorlist.RuleBadName, atom.Range, fmt.Sprintf("write %q to use it as a name", atom.Text), "%s is a reserved word", atom.Text)
		return false
	}
	if !c.checkConstantIsName(rule, atom) {
		return false
	}
	if c.IsSlurmOnly {
		rule = rule.ForSlurm()
	}
	if violation := rule.DescribeViolation(atom.Text); violation != "" && !c.isIrregularName[atom.Text] {
		c.ReportError(errorlist.RuleBadName, atom.Range, "", "the %s name %.70q %s", rule.Noun, atom.Text, violation)
		return false
	}
	return true
}

// NewName returns the type of a name that needs no declaration.
func NewName(rule naming.Rule) Type[policy.Text] {
	return Type[policy.Text]{Description: "the name of " + naming.AddArticle(rule.Noun), Parse: func(c *Context, atom lang.Atom) (policy.Text, bool) {
		return policy.Text(atom.Text), c.CheckName(rule, atom)
	}}
}

// parseIrregularName accepts an entry of odd_names, and exempts it from the naming rules for the rest of the check. It
// reports a name that is not one word in a qmgr command or, in a policy for Slurm alone, in Slurm's files.
func parseIrregularName(c *Context, atom lang.Atom) (policy.Text, bool) {
	if !qmgr.IsName(atom.Text) && (!c.IsSlurmOnly || !scan.ConsistsOf(atom.Text, naming.SlurmCharacters)) {
		c.ReportError(errorlist.RuleBadName, atom.Range, "", "the name %.70q cannot be written in a qmgr command", atom.Text)
		return "", false
	}
	if c.isIrregularName == nil {
		c.isIrregularName = map[string]bool{}
	}
	c.isIrregularName[atom.Text] = true
	return policy.Text(atom.Text), true
}

// NewReference returns the type of a name that must be declared as one of kinds.
func NewReference(kinds ...string) Type[policy.Text] {
	return Type[policy.Text]{Description: naming.AddArticle(getKindNoun(kinds[0])), ReferencedKinds: kinds, Parse: func(c *Context, atom lang.Atom) (policy.Text, bool) {
		return policy.Text(atom.Text), c.ResolveReference(atom, kinds...) != nil
	}}
}

// getKindNoun returns what messages call a declaration of the given kind.
func getKindNoun(kind string) string {
	switch kind {
	case "nodes":
		return naming.NodeClass.Noun
	case "qos":
		return naming.QOS.Noun
	}
	return kind
}

// ResolveReference returns the declaration that atom names, in the first of kinds (such as "queue") that has one. Otherwise it
// reports an error and returns nil.
func (c *Context) ResolveReference(atom lang.Atom, kinds ...string) *lang.Item {
	for _, kind := range kinds {
		if item := c.Declarations[kind].Get(atom.Text); item != nil {
			return item
		}
	}
	var candidates []string
	for _, kind := range kinds {
		if c.ReportCount*c.Declarations[kind].Len() < maxSuggestionWork {
			candidates = append(candidates, c.Declarations[kind].Names()...)
		}
	}
	help := diag.FormatSuggestion(atom.Text, candidates)
	if len(candidates) > 0 && len(candidates) <= 12 {
		help = cmp.Or(help, "choose from "+strings.Join(candidates, ", "))
	}
	noun := getKindNoun(kinds[0])
	for _, actualKind := range referenceKinds {
		if c.Declarations[actualKind].Get(atom.Text) != nil {
			c.ReportError(errorlist.RuleUndefined, atom.Range, help, "%q is %s, not %s", atom.Text, naming.AddArticle(getKindNoun(actualKind)), naming.AddArticle(noun))
			return nil
		}
	}
	c.ReportError(errorlist.RuleUndefined, atom.Range, help, "there is no %s %.70q", noun, atom.Text)
	return nil
}

// checkConstantIsName returns false, and reports an error, if atom comes from a constant whose value is a number,
// duration, size or boolean. Its text, such as 7d, may be a valid name all the same.
func (c *Context) checkConstantIsName(rule naming.Rule, atom lang.Atom) bool {
	reference := atom.Range.Text()
	if atom.Quoted || !strings.HasPrefix(reference, "$") {
		return true
	}
	description := literal.DescribeType(atom.Text)
	if description != "" {
		c.ReportError(errorlist.RuleWrongType, atom.Range, "quote the value to use it as a name", "%s is %s (%s), not the name of %s", reference, description, atom.Text, naming.AddArticle(rule.Noun))
	}
	return description == ""
}

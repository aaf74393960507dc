package siterules

import (
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue"

	"github.com/qpolicy/qpolicy/compile/export"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// violation is a value that does not meet its constraint, or that the site's files leave unknown.
type violation struct {
	actual, expected            string
	valueRange, constraintRange diag.Range
	isUnknown                   bool
}

// matcher checks one object against one rule.
type matcher struct {
	*ruleFile
	subjectName  string
	object       field
	isZeroObject bool // arithmetic on its values may fail in a valid rule
	hasRuleError bool
}

// matchClause returns the violations by m.object of the rule's clause called name: "where" or "require". An absent clause has
// none.
func (m *matcher) matchClause(rule cue.Value, name string) []violation {
	if clause := lookupField(rule, name); clause.Exists() {
		return m.matchStruct(clause, m.object, "")
	}
	return nil
}

// matchStruct returns the violations by actual of a struct of constraints. pathPrefix is the path of actual, with a final dot.
// It reports an unknown field or an invalid constraint as an error in the rule.
func (m *matcher) matchStruct(constraints cue.Value, actual field, pathPrefix string) []violation {
	if operator, alternatives := constraints.Expr(); operator == cue.OrOp {
		return m.matchAlternatives(alternatives, actual, pathPrefix)
	}
	if constraints.IncompleteKind() != cue.StructKind && constraints.Err() != nil {
		m.reportEvaluationError(constraints)
		return nil
	}
	var violations []violation
	for _, constraint := range m.listMembers(constraints) {
		switch child, exists := actual.findChild(constraint.name); {
		case !exists:
			m.hasRuleError = true
			m.reportUnknownName(constraint, strings.TrimSuffix(m.subjectName+"."+pathPrefix, ".")+" has no field", actual.listChildNames())
		case child.Value == nil:
			violations = append(violations, m.matchStruct(constraint.value, child, pathPrefix+constraint.name+".")...)
		case constraint.value.Err() != nil:
			m.reportEvaluationError(constraint.value)
		default:
			violations = append(violations, m.matchValue(constraint, *child.Value, pathPrefix+constraint.name)...)
		}
	}
	return violations
}

// matchAlternatives checks actual against the structs of a CUE disjunction "a | b". It returns one merged violation if none of
// them holds, and otherwise nil.
func (m *matcher) matchAlternatives(alternatives []cue.Value, actual field, pathPrefix string) []violation {
	var all []violation
	isSatisfied := false
	for _, alternative := range alternatives { // all of them, so that each one's errors are reported
		violations := m.matchStruct(alternative, actual, pathPrefix)
		isSatisfied = isSatisfied || len(violations) == 0
		all = append(all, violations...)
	}
	if isSatisfied {
		return nil
	}
	merged := all[0]
	merged.expected = "it meets none of the rule's alternatives"
	for _, other := range all[1:] {
		merged.actual += ", " + other.actual
		merged.isUnknown = merged.isUnknown || other.isUnknown
	}
	return []violation{merged}
}

// reportEvaluationError reports a constraint that CUE cannot evaluate, and sets m.hasRuleError. It does neither if m.object is
// the zero object, which only validates the rule, and the error comes from its missing settings or a division by zero.
func (m *matcher) reportEvaluationError(constraint cue.Value) {
	err := constraint.Err()
	if m.isZeroObject && (strings.Contains(err.Error(), thisName+".settings") || strings.Contains(err.Error(), "division by zero")) {
		return
	}
	m.hasRuleError = true
	m.reportCUEErrors(err, m.locateValue(constraint), m.object.listDescendantNames())
}

// matchValue returns a violation if actual is unknown or does not satisfy constraint; an optional constraint accepts an unset value. A
// constraint of another type is reported as an error in the rule instead.
func (m *matcher) matchValue(constraint member, actual export.DynamicValue, fieldPath string) []violation {
	encoded := m.context.Encode(actual.Value())
	expectedKind := constraint.value.IncompleteKind()
	if actual.Value() != nil && expectedKind&widenNumberKind(encoded.Kind()) == 0 && expectedKind != cue.NullKind {
		m.hasRuleError = true
		m.reportError(m.locateValue(constraint.value), fmt.Sprintf("%s is of type %s, and this constraint is for %s", fieldPath, encoded.Kind(), expectedKind),
			"write a duration as 7*day, a size as 64*GiB, and a list in brackets")
		return nil
	}
	if !actual.IsUnknown && (constraint.isOptional && actual.IsUnset() || satisfies(encoded, constraint.value)) {
		return nil
	}
	return []violation{{
		actual:          fieldPath + " is " + actual.String(),
		expected:        "the rule requires " + formatConstraint(constraint.value, actual),
		valueRange:      actual.Range,
		constraintRange: m.locateValue(constraint.value),
		isUnknown:       actual.IsUnknown,
	}}
}

// widenNumberKind makes integers and floats compatible, so that 1.5*day matches seconds and 30 a share.
func widenNumberKind(kind cue.Kind) cue.Kind {
	if kind&cue.NumberKind != 0 {
		return cue.NumberKind
	}
	return kind
}

// satisfies reports whether actual meets constraint. Unlike in CUE, an integer equals the same float.
func satisfies(actual, constraint cue.Value) bool {
	if constraint.Unify(actual).Validate(cue.Concrete(true)) == nil {
		return true
	}
	if operator, alternatives := constraint.Expr(); operator == cue.OrOp {
		return slices.ContainsFunc(alternatives, func(alternative cue.Value) bool { return satisfies(actual, alternative) })
	}
	return actual.Kind()&cue.NumberKind != 0 && constraint.IsConcrete() && constraint.Equals(actual)
}

// The words for CUE's operators in messages.
var (
	boundPrefixes = map[cue.Op]string{
		cue.LessThanEqualOp: "at most ", cue.LessThanOp: "less than ", cue.GreaterThanEqualOp: "at least ",
		cue.GreaterThanOp: "more than ", cue.NotEqualOp: "anything but ",
	}
	conjunctions = map[cue.Op]string{cue.AndOp: " and ", cue.OrOp: " or "}
)

// formatConstraint describes constraint in words, with its numbers in the unit of actual.
func formatConstraint(constraint cue.Value, actual export.DynamicValue) string {
	if number, err := constraint.Int64(); err == nil {
		return actual.FormatAmount(number)
	}
	if number, err := constraint.Float64(); err == nil && number == float64(int64(number)) {
		return actual.FormatAmount(int64(number))
	}
	operator, operands := constraint.Eval().Expr()
	if boundPrefixes[operator] == "" && conjunctions[operator] == "" {
		return strings.Join(strings.Fields(fmt.Sprint(constraint)), " ")
	}
	descriptions := make([]string, len(operands))
	for i, operand := range operands {
		descriptions[i] = formatConstraint(operand, actual)
	}
	return boundPrefixes[operator] + strings.Join(descriptions, conjunctions[operator])
}

package selection

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Constraint is a parsed --constraint or --prefer expression. The zero value matches every node.
type Constraint struct {
	Text  string
	Names []string // every feature that it names

	expression   expression   // every node matches it
	alternatives []expression // of [a|b]: all nodes match the same one
	counted      []countedExpression
}

// HasCounts reports whether the constraint has a term such as "ib*2".
func (c *Constraint) HasCounts() bool { return len(c.counted) > 0 }

// expression is terms joined by & and |, which have equal precedence and associate to the left.
type expression []term

// term is one operand of an expression: a feature or a group in parentheses, with an optional *count.
type term struct {
	isAlternative bool // it follows |
	name          string
	group         expression // in parentheses, if name is empty
	count         int64
}

type countedExpression struct {
	expression
	nodeCount int64
}

// matches reports whether a node with features satisfies the expression. An empty expression matches every node.
func (e expression) matches(features []string) bool {
	result := true
	for _, item := range e {
		if result == item.isAlternative {
			continue
		}
		result = item.name == "" && item.group.matches(features) || slices.Contains(features, item.name)
	}
	return result
}

// invalidForms match the expressions that slurmctld rejects, with the reason.
var invalidForms = sync.OnceValue(func() []invalidForm {
	return []invalidForm{
		{pattern: regexp.MustCompile(`\([^)]*(\(|$)`), problem: "parentheses must be closed, and may not nest"},
		{pattern: regexp.MustCompile(`^[^\[(]*(\*\d+&[^\[(]|[^\[(]&[^\[(]*\*)[^\[(]*$`), problem: "a count beside another feature needs brackets"},
		{pattern: regexp.MustCompile(`\[[^\]*(|]*&[^\]*(|]*\]`), problem: "features that & joins in brackets need counts"},
	}
})

type invalidForm struct {
	pattern *regexp.Regexp
	problem string
}

// FindSyntaxError returns why slurmctld rejects text, a feature expression for which ParseConstraint returned false, or "" if
// that is not known.
func FindSyntaxError(text string) string {
	for _, form := range invalidForms() {
		if form.pattern.MatchString(text) {
			return form.problem
		}
	}
	return ""
}

// ParseConstraint parses a feature expression. It returns false for a form that is invalid or not modelled,
// such as several brackets, or | beside a count or a bracket.
func ParseConstraint(text string) (constraint Constraint, ok bool) {
	constraint.Text = text
	if text == "" {
		return constraint, true
	}
	before, rest, hasBracket := strings.Cut(text, "[")
	inside, after, isClosed := strings.Cut(rest, "]")
	if hasBracket {
		bracket, ok := constraint.parseExpression(inside)
		if !ok || !isClosed || !constraint.addBracket(bracket) {
			return constraint, false
		}
		if text = strings.Trim(before+strings.TrimLeft(after, "&,"), "&,"); text == "" {
			return constraint, true
		}
	}
	terms, ok := constraint.parseExpression(text)
	for _, item := range terms {
		if item.count > 0 {
			constraint.counted = append(constraint.counted, countedExpression{expression: expression{item}, nodeCount: item.count})
		} else {
			constraint.expression = append(constraint.expression, item)
		}
	}
	hasCounts := len(constraint.counted) > 0
	if hasCounts && len(terms) > 1 || hasBracket && (hasCounts || slices.ContainsFunc(terms, isAlternative)) {
		return constraint, false
	}
	return constraint, ok
}

// isAlternative reports whether the operator before item is |.
func isAlternative(item term) bool { return item.isAlternative }

// addBracket adds the terms of a bracket to c.alternatives for [a|b], or to c.counted for [a*1&b*2]. It returns false
// for any other form.
func (c *Constraint) addBracket(terms expression) bool {
	for index, item := range terms {
		hasCount := item.count > 0
		if hasCount != (terms[0].count > 0) || index > 0 && item.isAlternative == hasCount {
			return false
		}
		item.isAlternative = false
		if hasCount {
			c.counted = append(c.counted, countedExpression{expression: expression{item}, nodeCount: item.count})
		} else {
			c.alternatives = append(c.alternatives, expression{item})
		}
	}
	return true
}

// parseExpression parses terms joined by &, | or a comma, and appends each feature name to c.Names. ok is false for a
// syntax error.
func (c *Constraint) parseExpression(text string) (terms expression, ok bool) {
	for operator := byte('&'); ; operator, text = text[0], text[1:] {
		item := term{isAlternative: operator == '|'}
		if rest, isGroup := strings.CutPrefix(text, "("); isGroup {
			inside, after, isClosed := strings.Cut(rest, ")")
			item.group, ok = c.parseExpression(inside)
			ok, text = ok && isClosed && !strings.Contains(inside, "*"), after
		} else {
			item.name, text = cutOperand(text)
			c.Names = append(c.Names, item.name)
			ok = item.name != ""
		}
		if rest, hasCount := strings.CutPrefix(text, "*"); hasCount {
			var countText string
			countText, text = cutOperand(rest)
			count, err := strconv.ParseInt(countText, 10, 32)
			item.count, ok = count, ok && err == nil && count > 0
		}
		terms = append(terms, item)
		if !ok || strings.IndexAny(text, "&,|") != 0 {
			return terms, ok && text == ""
		}
	}
}

// cutOperand splits text before its first operator, bracket or space.
func cutOperand(text string) (operand, rest string) {
	if end := strings.IndexAny(text, "&,|*()[] "); end >= 0 {
		return text[:end], text[end:]
	}
	return text, ""
}

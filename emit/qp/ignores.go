package qp

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
)

const directivePrefix = "qpolicy:"

// ignoreDirective is one rule of a "# qpolicy: ignore" comment in a native file.
type ignoreDirective struct {
	lineLocation // the statement that follows; its line is 0 until that is read
	nearestItem  *item
	rule, reason string
}

// wholeFile is the line of an ignore-file directive.
const wholeFile = -1

// recordDirective reports whether line is a "# qpolicy:" comment for ignore, ignore-file or severity. If so, it adds
// the rules to a.ignores, or the severity directive to the heading.
func (a *annotator) recordDirective(line sourceLine) bool {
	text, isDirective := strings.CutPrefix(line.comment, directivePrefix)
	command, reason, _ := strings.Cut(text, "--")
	words := strings.Fields(strings.ReplaceAll(command, ",", " "))
	if !isDirective || len(words) < 2 {
		return false
	}
	location := lineLocation{file: line.file}
	switch words[0] {
	case "severity":
		a.heading = append(a.heading, formatDirective(text))
		return true
	case "ignore-file":
		location.line = wholeFile
	case "ignore":
	default:
		return false
	}
	for _, rule := range words[1:] {
		a.ignores = append(a.ignores, ignoreDirective{lineLocation: location, rule: rule, reason: strings.TrimSpace(reason)})
	}
	return true
}

// formatDirective returns text as a "# qpolicy:" comment line.
func formatDirective(text string) string {
	return "# " + directivePrefix + strings.TrimPrefix(formatComment(strings.TrimSpace(text)), "#")
}

// attachIgnores writes each ignore directive above the items that have its findings in the policy. One that would
// suppress nothing, because its line became a comment, is kept as plain text. lint returns the findings of a draft of
// the policy.
func (a *annotator) attachIgnores(items []*item, lint func(string) diag.Findings) {
	if len(a.ignores) == 0 {
		return
	}
	draft := formatItems(nil, items, nil)
	parsed, _ := lang.Parse(&diag.File{Text: draft})
	findingPathsByRule := map[string][][]*item{}
	for _, finding := range lint(draft) {
		if path := findPathAt(items, parsed, finding.Range.Start); finding.Range.IsValid() && path != nil {
			findingPathsByRule[finding.Rule] = append(findingPathsByRule[finding.Rule], path)
		}
	}
	for _, ignore := range a.ignores {
		text := "ignore " + ignore.rule + " -- " + ignore.reason
		targets := ignore.selectTargets(findingPathsByRule[ignore.rule])
		if len(targets) == 0 {
			a.addComments(ignore.nearestItem, []string{formatComment("No longer needed: " + text)})
		}
		for _, node := range targets {
			if !slices.Contains(node.leadingComments, formatDirective(text)) {
				node.leadingComments = append(node.leadingComments, formatDirective(text))
				node.keepOnOneLine = true
			}
		}
	}
}

// selectTargets returns the items above which the directive belongs. Each of paths leads from a declaration to an item that has
// a finding of its rule. The result has the items that come from the directive's line (for ignore-file, from its file) or, if
// there are none, those inside or directly around nearestItem.
func (ignore ignoreDirective) selectTargets(paths [][]*item) []*item {
	var exact, nearby []*item
	for _, path := range paths {
		node := path[len(path)-1]
		if slices.ContainsFunc(node.ranges, func(location diag.Range) bool {
			line := getLineLocation(location)
			return line == ignore.lineLocation || line.file == ignore.file && ignore.line == wholeFile
		}) {
			exact = append(exact, node)
		}
		if slices.Contains(path, ignore.nearestItem) || slices.Contains(node.items, ignore.nearestItem) {
			nearby = append(nearby, node)
		}
	}
	if exact != nil {
		return exact
	}
	return nearby
}

// findPathAt returns the items from a declaration to the innermost one at offset. parsed is the syntax tree of
// their text.
func findPathAt(items []*item, parsed []*lang.Item, offset int) []*item {
	for i, p := range parsed[:min(len(parsed), len(items))] {
		if p.Range.Start <= offset && offset < max(p.Range.End, p.Body.End) {
			return append([]*item{items[i]}, findPathAt(items[i].items, p.Items, offset)...)
		}
	}
	return nil
}

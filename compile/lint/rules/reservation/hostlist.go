package reservation

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// hostPattern is one regular expression of a HOSTLIST.
type hostPattern struct {
	text   string
	source diag.Range
}

// listHostPatterns returns the patterns in the HOSTLIST of r. Maui splits n[1,3] at the comma; here the pieces are joined
// again, because they are one mistake.
func listHostPatterns(r *maui.Reservation) []hostPattern {
	list := setting.SRCfg.HostList.Find(r.Settings)
	var patterns []hostPattern
	for i, text := range setting.SRCfg.HostList.Get(r.Settings) {
		source := list.GetItemRange(i)
		if last := len(patterns) - 1; last >= 0 && strings.Count(patterns[last].text, "[") > strings.Count(patterns[last].text, "]") {
			patterns[last] = hostPattern{text: patterns[last].text + "," + text, source: patterns[last].source.Through(source)}
			continue
		}
		patterns = append(patterns, hostPattern{text: text, source: source})
	}
	return patterns
}

// hasFaultyPattern reports whether a pattern in the HOSTLIST of r is a numeric range, matches no node, or also matches longer
// names than intended.
func hasFaultyPattern(p *lint.Pass, r *maui.Reservation) bool {
	return slices.ContainsFunc(listHostPatterns(r), func(pattern hostPattern) bool {
		return classifyNumericRange(p, pattern) != 0 || p.MauiConfig().MatchHostPattern(pattern.text).None() || findPartialMatches(p, pattern).Any()
	})
}

// expandAsHostList expands pattern as a host list such as node[01-10], and reports whether every host is a node of the site. It
// returns nil if pattern is not such a list, or has far more hosts than the site.
func expandAsHostList(p *lint.Pass, pattern hostPattern) (hosts []string, allExist bool) {
	const minSizeLimit = 1000
	text := strings.Trim(pattern.text, "^$")
	if hostlist.Count(text) > max(2*p.Cluster.Nodes.Len(), minSizeLimit) { // too large to mean this site's nodes
		return nil, false
	}
	hosts, err := hostlist.Expand(text)
	if err != nil || len(hosts) == 0 || strings.ContainsAny(text, "()|*+?") {
		return nil, false
	}
	return hosts, !slices.ContainsFunc(hosts, func(host string) bool { return p.Cluster.Nodes.Get(host) == nil })
}

// classifyNumericRange returns Error if a bracket expression of pattern was certainly meant as a range of
// numbers, Warning if it probably was, and 0 otherwise.
func classifyNumericRange(p *lint.Pass, pattern hostPattern) diag.Severity {
	var severity diag.Severity
	for _, afterBracket := range strings.Split(pattern.text, "[")[1:] {
		class, _, _ := strings.Cut(afterBracket, "]")
		if strings.Contains(class, ",") {
			return diag.Error
		}
		lowText, highText, _ := strings.Cut(class, "-")
		low, lowErr := strconv.ParseUint(lowText, 10, 32)
		high, highErr := strconv.ParseUint(highText, 10, 32)
		if lowErr != nil || highErr != nil || len(highText) < 2 || low >= high {
			continue
		}
		// [1-35] may be the character class of 1, 2, 3 and 5. Nobody writes a class with descending or
		// repeated digits, or with a range of two characters.
		isPlausibleClass := slices.IsSorted([]byte(lowText+highText)) && highText[0] >= lowText[len(lowText)-1]+2 && highText[0] != highText[1]
		if !isPlausibleClass {
			return diag.Error
		}
		if _, allExist := expandAsHostList(p, pattern); allExist || p.Cluster.Nodes.Len() == 0 {
			severity = diag.Warning
		}
	}
	return severity
}

var hostlistNumericRange = &lint.Rule{
	Name:       "hostlist-numeric-range",
	Severity:   diag.Error,
	Summary:    "A HOSTLIST has a numeric range in brackets.",
	Effect:     "Each entry is a regular expression, in which brackets match one character. node[01-10] matches the wrong hosts, and node[09-16] matches none.",
	Fix:        "Write the range as a regular expression, or list the hosts.",
	Bad:        lint.Example{Maui: withoutHosts + "HOSTLIST=^node[9-12]$"},
	Good:       lint.Example{Maui: withoutHosts + "HOSTLIST=^node(9|1[0-2])$"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		for _, r := range p.MauiConfig().Reservations {
			for _, pattern := range listHostPatterns(r) {
				if severity := classifyNumericRange(p, pattern); severity != 0 {
					reportNumericRange(p, r, pattern, severity)
				}
			}
		}
	},
}

// reportNumericRange reports a HOSTLIST pattern whose brackets were meant as a range of numbers. It offers a fix only if severity is Error
// and every host of the range is a node.
func reportNumericRange(p *lint.Pass, r *maui.Reservation, pattern hostPattern, severity diag.Severity) {
	finding := diag.Finding{
		Severity: severity,
		Range:    pattern.source,
		Message:  fmt.Sprintf("brackets in a HOSTLIST match one character, not a numeric range, so reservation %q misses hosts", r.Name),
		Help:     "write the range as a regular expression, or list the hosts",
	}
	if _, err := hostlist.CompileRegexp(pattern.text); err != nil || strings.Contains(pattern.text, ",") {
		finding.Label = "not a valid regular expression, so it matches no node"
	} else if nodes := p.MauiConfig().MatchHostPattern(pattern.text); nodes.Any() {
		finding.Label = "matches " + formatNodes(p, nodes)
	}
	if hosts, allExist := expandAsHostList(p, pattern); hosts != nil {
		replacement := hostlist.FormatRegexp(hosts)
		finding.Help = "for that range, write " + replacement
		if allExist && severity == diag.Error {
			finding.Fix = p.MakeReplacementEdit(pattern.source, pattern.text, replacement)
		}
	}
	p.Report(finding)
}

// findPartialMatches returns the nodes whose name pattern matches only in part, provided that it matches another node's whole
// name. The set is empty for ALL, for a pattern with both anchors, and for one that matches no whole name, such as "gpu", which
// is meant as a substring.
func findPartialMatches(p *lint.Pass, pattern hostPattern) *bitset.BitSet {
	config := p.MauiConfig()
	isAnchored := strings.HasPrefix(pattern.text, "^") && strings.HasSuffix(pattern.text, "$")
	if isAnchored || pattern.text == "ALL" || config.MatchHostPattern(pattern.text).Count() < 2 {
		return config.NewNodeSet()
	}
	wholeMatches := config.MatchHostPattern("^(" + pattern.text + ")([.].*)?$") // a domain may follow
	if wholeMatches.None() {
		return wholeMatches
	}
	return config.MatchHostPattern(pattern.text).Difference(wholeMatches)
}

// findIntendedMatches returns the nodes that pattern matches, without those that it matches only because it lacks anchors, as
// node1 matches node10.
func findIntendedMatches(p *lint.Pass, pattern hostPattern) *bitset.BitSet {
	return p.MauiConfig().MatchHostPattern(pattern.text).Difference(findPartialMatches(p, pattern))
}

var hostlistUnanchored = &lint.Rule{
	Name:       "hostlist-unanchored",
	Severity:   diag.Warning,
	Summary:    "A HOSTLIST entry is not anchored, and also matches longer host names.",
	Effect:     "An entry matches any substring of a name, so node1 also reserves node10, which other jobs then cannot use.",
	Fix:        "Put ^ before the entry and $ after it.",
	Bad:        lint.Example{Maui: withoutHosts + "HOSTLIST=node1"},
	Good:       lint.Example{Maui: withoutHosts + "HOSTLIST=^node1$"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent | policy.NodesComponent,
	Run: func(p *lint.Pass) {
		for _, r := range wellFormedReservations.Get(p) {
			patterns := listHostPatterns(r)
			intended := p.MauiConfig().NewNodeSet()
			for _, pattern := range patterns {
				intended.InPlaceUnion(findIntendedMatches(p, pattern))
			}
			for _, pattern := range patterns {
				unintended := findPartialMatches(p, pattern).Difference(intended)
				if unintended.None() || classifyNumericRange(p, pattern) != 0 {
					continue
				}
				replacement := anchorPattern(p, pattern)
				p.Report(diag.Finding{
					Range:   pattern.source,
					Message: fmt.Sprintf("%s in the HOSTLIST of reservation %q also matches %s", pattern.text, r.Name, formatNodes(p, unintended)),
					Label:   "matches any substring of a host name",
					Help:    "write " + replacement,
					Fix:     p.MakeReplacementEdit(pattern.source, pattern.text, replacement),
				})
			}
		}
	},
}

// anchorPattern returns a regular expression for the nodes that pattern is meant to match: pattern between ^ and $, or else one
// that lists those nodes.
func anchorPattern(p *lint.Pass, pattern hostPattern) string {
	body := strings.TrimSuffix(strings.TrimPrefix(pattern.text, "^"), "$")
	if strings.Contains(body, "|") {
		body = "(" + body + ")"
	}
	anchored := "^" + body + "$"
	if intended := findIntendedMatches(p, pattern); !p.MauiConfig().MatchHostPattern(anchored).Equal(intended) {
		return hostlist.FormatRegexp(p.MauiConfig().ListNodeNames(intended))
	}
	return anchored
}

var hostlistMatchesNothing = &lint.Rule{
	Name:     "hostlist-matches-nothing",
	Severity: diag.Error,
	Summary:  "A HOSTLIST entry matches no node, or is not a valid regular expression.",
	Effect: "The intended host is not reserved, and if no entry matches, a TASKCOUNT reserves arbitrary nodes. " +
		"It is a warning if other entries of the list match.",
	Fix:        "Write the host name exactly as in the nodes file, or remove the entry.",
	Bad:        lint.Example{Maui: withoutHosts + "HOSTLIST=^node02$"},
	Good:       lint.Example{Maui: withoutHosts + "HOSTLIST=^node2$"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		for _, r := range wellFormedReservations.Get(p) {
			reportUnmatchedPatterns(p, r)
		}
	},
}

// reportUnmatchedPatterns reports each HOSTLIST pattern of r that is invalid or matches no node, except numeric ranges. A valid
// one is only a warning if another pattern matches or is a numeric range. If the site has no known nodes, it reports only the
// invalid ones.
func reportUnmatchedPatterns(p *lint.Pass, r *maui.Reservation) {
	patterns := listHostPatterns(r)
	unmatched := slices.DeleteFunc(slices.Clone(patterns), func(pattern hostPattern) bool {
		return p.MauiConfig().MatchHostPattern(pattern.text).Any() || classifyNumericRange(p, pattern) != 0
	})
	for _, pattern := range unmatched {
		finding := diag.Finding{
			Range:   pattern.source,
			Message: fmt.Sprintf("%s in the HOSTLIST of reservation %q matches no node", pattern.text, r.Name),
		}
		if _, err := hostlist.CompileRegexp(pattern.text); err != nil {
			finding.Label = "not a valid regular expression"
			finding.Help = "write .* for any text, and close each bracket"
			p.Report(finding)
			continue
		}
		if p.Cluster.Nodes.Len() == 0 {
			continue
		}
		if name := strings.Trim(pattern.text, "^$"); regexp.QuoteMeta(name) == name && len(unmatched) == 1 {
			finding.Help = diag.FormatSuggestion(name, p.Cluster.Nodes.Names())
		}
		if len(unmatched) < len(patterns) {
			finding.Severity = diag.Warning
		}
		p.Report(finding)
	}
}

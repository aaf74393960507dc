package anonymize

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/compile/snapshot"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// keywordTypes are the setting types whose values are numbers and keywords. A value of any other type is a name field.
var keywordTypes = []schema.Type{
	schema.Integer, schema.Float, schema.Boolean, schema.Time, schema.Size, schema.Enum, schema.FlagList, schema.Limit,
	schema.FairshareTarget, schema.Expression, schema.ResourceList, "node-state", "node-type", "power-state",
}

var (
	getAssignmentPattern = compileLazily(`(?:^|[\s,;])([\w.]+)\s*[-+]?=\s*`)
	getParameterPattern  = compileLazily(`^(\s*)([$\w.]+)(\[[^\]]*\]?)?([\s=]*)(.*)$`)
	getQmgrPattern       = compileLazily(`(?i)^\s*(?:Qmgr:\s*)?((?:create|set|unset|delete|active|c|s|u|d)\s+(server|queue|node|s|q|n))\b\s*(.*)$`)
	getHostEntryPattern  = compileLazily(`[^, \t\\]+(\\\S[^, \t\\]*)*`)
	getPortPattern       = compileLazily(`:\d{1,5}\s*$`)
	getKeyPattern        = compileLazily(`(?i)key|passw|secret|token`)
)

// isFreeText reports whether a setting holds an administrator's prose.
func isFreeText(name string) bool {
	name = strings.ToLower(name)
	return name == "note" || name == "comment" || strings.HasPrefix(name, "mail_") && strings.HasSuffix(name, "_fmt")
}

// rewriteValue rewrites the value of a setting, attribute or resource, according to the type that the catalogue
// gives name. A default stays, and free text and keys become snapshot.Removed.
func (a *anonymizer) rewriteValue(name, value string) string {
	if list, resource, found := strings.Cut(name, "."); found && strings.HasPrefix(strings.ToLower(list), "resource") {
		name = resource
	}
	key := strings.ToLower(name)
	entries := a.entries[key]
	hasType := func(types ...schema.Type) bool {
		return slices.ContainsFunc(entries, func(entry *schema.Setting) bool { return slices.Contains(types, entry.Type) })
	}
	switch {
	case strings.TrimSpace(value) == "" || value == `\`:
		return value
	case slices.ContainsFunc(entries, func(entry *schema.Setting) bool { return entry.Default == strings.TrimSpace(value) }):
		return value // showconfig prints defaults, and a changed one would appear as drift from maui.cfg
	case isFreeText(name) || getKeyPattern().MatchString(name):
		return snapshot.Removed
	case key == "nodes" || key == "neednodes" || key == "select":
		return a.rewriteNodeSpec(value)
	case key == "queue_type":
		return a.rewriteKeywordList(value, func(word string) bool {
			_, err := torque.ParseQueueType(word)
			return err == nil
		})
	case key == "disallowed_types":
		return a.rewriteKeywordList(value, func(word string) bool { return slices.Contains(torque.JobTypes, word) })
	case key == "pbs_version":
		return extractVersion(value)
	case strings.HasSuffix(name, "HOSTLIST"):
		return getHostEntryPattern().ReplaceAllStringFunc(value, a.rewriteHostPattern)
	case key == "x":
		return a.rewriteKeywordList(value, func(word string) bool { return word == strings.ToUpper(word) && a.keywords[word] && !a.isName[word] })
	case hasType(keywordTypes...) || slices.Contains([]string{"PROCS", "MEM", "SWAP", "DISK"}, name):
		return a.replaceText(value)
	}
	port := ""
	if hasType("host-port", "url", "gres", "gres-list") || key == "server" || key == "$pbsserver" {
		port = getPortPattern().FindString(value)
	}
	var keywords []string
	for _, entry := range entries {
		keywords = append(keywords, listValueKeywords(entry)...)
	}
	return a.rewriteKeywordList(strings.TrimSuffix(value, port), func(word string) bool { return slices.Contains(keywords, word) }) + port
}

// rewriteKeywordList replaces each word of value with a pseudonym, except those for which isKeyword is true, and a
// number directly after a kept PROCS, MEM, SWAP or DISK.
func (a *anonymizer) rewriteKeywordList(value string, isKeyword func(string) bool) string {
	followsCountedResource := false
	return a.mapWordsAndAddresses(value, func(_, word string) string {
		isKept := isKeyword(word) || followsCountedResource && scan.IsDigits(word)
		followsCountedResource = isKept && slices.Contains([]string{"PROCS", "MEM", "SWAP", "DISK"}, word)
		if isKept {
			return word
		}
		return a.replaceNames("name", word)
	})
}

// rewriteNodeSpec keeps the counts of a value such as "2:ppn=8:ib+n01", and replaces its hosts and features.
func (a *anonymizer) rewriteNodeSpec(spec string) string {
	return a.mapWordsAndAddresses(spec, func(before, word string) string {
		before = strings.TrimLeft(before, `" `)
		isCount := a.quantityPattern.MatchString(word) && strings.HasSuffix(before, "=") || scan.IsDigits(word) && (before == "" || strings.HasSuffix(before, "+"))
		if isCount || slices.Contains([]string{"ppn", "gpus", "mics", "ncpus", "mem", "mpiprocs"}, word) && strings.Contains(spec, word+"=") {
			return word
		}
		return a.replaceNames("name", word)
	})
}

// rewriteHostPattern rewrites one entry of a HOSTLIST, which is a regular expression, to match the pseudonyms of the
// nodes that it matches. If it is ALL or matches none, its words are treated as names.
func (a *anonymizer) rewriteHostPattern(entry string) string {
	hosts := a.config.ListNodeNames(a.config.MatchHostPattern(entry))
	if len(hosts) == 0 || entry == "ALL" {
		return a.replaceNames("name", entry)
	}
	for i, host := range hosts {
		hosts[i] = a.replaceNames("host", host)
	}
	return hostlist.FormatRegexp(hosts)
}

// extractVersion returns the first run of digits and dots in text, which omits a site's own suffix.
func extractVersion(text string) string {
	text = text[strings.IndexAny(text+"0", scan.Digits):]
	return text[:len(text)-len(strings.TrimLeft(text, scan.Digits+"."))]
}

// rewriteAssignments rewrites each name=value in text according to the setting's type, and replaces every other word
// with a pseudonym.
func (a *anonymizer) rewriteAssignments(text string) string {
	var out strings.Builder
	for {
		match := getAssignmentPattern().FindStringSubmatchIndex(text)
		if match == nil {
			return out.String() + a.replaceNames("name", text)
		}
		name := text[match[2]:match[3]]
		rest := text[match[1]:]
		length := measureValue(name, rest)
		out.WriteString(a.replaceNames("name", text[:match[2]]))
		out.WriteString(a.rewriteSettingName(name) + text[match[3]:match[1]])
		out.WriteString(a.rewriteValue(name, rest[:length]))
		text = rest[length:]
	}
}

// rewriteSettingName keeps the words of name that the daemons know, and replaces the others with pseudonyms.
func (a *anonymizer) rewriteSettingName(name string) string {
	return mapWords(name, func(_, word string) string {
		if a.isAllowed(word) && !scan.StartsWithDigit(word) {
			return word
		}
		return a.replaceNames("name", word)
	})
}

// measureValue returns the length of the value at the start of text. It ends after its closing quote, or else
// at a blank or the next assignment. Unquoted free text extends to the end.
func measureValue(name, text string) int {
	if strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'") {
		closing := strings.IndexByte(text[1:], text[0]) + 1
		if closing > 0 && (!isFreeText(name) || strings.Count(text, text[:1]) == 2) {
			return closing + 1
		}
		return len(text)
	}
	if isFreeText(name) {
		return len(text)
	}
	word := text[:strings.IndexAny(text+" ", " \t")]
	for _, match := range getAssignmentPattern().FindAllStringIndex(word, 2) {
		if match[0] > 0 {
			return match[0]
		}
	}
	return len(word)
}

// rewriteParameterLine rewrites a line of maui.cfg, showconfig or a MOM's config, and drops its comment. The "# Maui" heading
// of showconfig stays, with its version and with PID 1.
func (a *anonymizer) rewriteParameterLine(line string) string {
	if _, version, found := strings.Cut(line, "# Maui "); found && strings.Contains(version, "(PID:") {
		return "# Maui version " + extractVersion(version) + " (PID: 1)"
	}
	line, _, _ = strings.Cut(line, "#")
	match := getParameterPattern().FindStringSubmatch(line)
	if match == nil {
		return a.rewriteAssignments(line)
	}
	indent, name, index, separator, value := match[1], match[2], match[3], match[4], match[5]
	entry := cmp.Or(schema.Lookup(schema.Parameter, strings.ToUpper(name)), schema.Lookup(schema.MOM, name))
	if entry == nil && index == "" { // a continuation line, an unknown parameter or prose
		return a.rewriteAssignments(line)
	}
	hasAttributes := entry == nil || entry.Type == schema.AttributeList
	if isSlotNumber := len(index) <= len("[00]") && scan.IsDigits(strings.Trim(index, "[]")); hasAttributes || !isSlotNumber {
		index = a.replaceNames("name", index)
	}
	if hasAttributes {
		value = a.rewriteAssignments(value)
	} else {
		value = a.rewriteValue(name, value)
	}
	return indent + a.rewriteSettingName(name) + index + separator + value
}

// rewriteQmgrLine returns a qmgr command with pseudonyms for its names, and without its comment. It returns "" for any
// other line, such as the rest of a multi-line comment attribute.
func (a *anonymizer) rewriteQmgrLine(line string) string {
	match := getQmgrPattern().FindStringSubmatch(line)
	if match == nil {
		return ""
	}
	command, objectType, rest := match[1], strings.ToLower(match[2]), cutComment(match[3])
	if objectType[0] != 's' {
		nameLength := strings.IndexAny(rest+" ", " \t")
		command += " " + a.replaceNames("name", rest[:nameLength])
		rest = strings.TrimLeft(rest[nameLength:], " \t")
	}
	if strings.ToLower(command)[0] == 'u' {
		return command + " " + a.rewriteSettingName(rest)
	}
	return strings.TrimSpace(command + " " + a.rewriteAssignments(rest))
}

// rewriteNodesLine returns a line of the nodes file with pseudonyms for its host and features, and without its comment.
func (a *anonymizer) rewriteNodesLine(line string) string {
	line = cutComment(" " + line)
	if host, rest, isTimeShared := strings.Cut(line, ":ts "); isTimeShared {
		return strings.TrimSpace(a.rewriteAssignments(host) + ":ts " + a.rewriteAssignments(rest))
	}
	return strings.TrimSpace(a.rewriteAssignments(line))
}

// cutComment returns line up to the first "#" that follows a blank.
func cutComment(line string) string {
	line, _, _ = strings.Cut(line, " #")
	line, _, _ = strings.Cut(line, "\t#")
	return line
}

// compileLazily returns a function that compiles expression at its first call, so that other commands do not pay for it at start-up.
func compileLazily(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

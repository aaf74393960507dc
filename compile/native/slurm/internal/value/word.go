package value

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/native/slurm/slurmlog"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// parseList parses a comma-separated list, and returns the source range of each item too. It logs and omits an item that a
// daemon refuses or ignores. A partition's lists of accounts and QOS are converted to lower case, and its SelectTypeParameters
// has only the first item.
func (p Parser) parseList(entry *schema.Setting, text slurmconf.Span) (list policy.List, ranges []diag.Range) {
	keys := &setting.SlurmPartition
	isLowerCase := entry.Scope == schema.SlurmPartition && slices.Contains([]string{keys.AllowAccounts.Name, keys.DenyAccounts.Name, keys.AllowQos.Name, keys.DenyQos.Name}, entry.Name)
	isAccessList := entry.Scope == schema.SlurmPartition && strings.HasPrefix(entry.Name, "Allo")
	for item := range text.Items() {
		if entry.Name == keys.TRESBillingWeights.Name && !p.checkWeight(entry, item) {
			continue
		}
		item = item.Trim()
		word, ok := item.Text, true
		switch {
		case word == "":
			ok = false
		case isAccessList && strings.EqualFold(text.Text, "ALL"):
			word = "ALL"
		case isLowerCase:
			word = strings.ToLower(word)
		case len(entry.Values) == 0:
			ok = p.checkItem(entry, item)
		default:
			word, ok = p.parseWord(entry, item)
		}
		if ok {
			list = append(list, word)
			ranges = append(ranges, item.Range)
		}
		if entry.Scope == schema.SlurmPartition && entry.Name == keys.SelectTypeParameters.Name { // slurmctld compares only the start of the value
			break
		}
	}
	return list, ranges
}

// parseWord returns the catalogue's spelling of an enum value, a flag, a plugin or an option with its value. It logs
// a word that is unknown or that some releases lack; ok is false if the model gets no value.
func (p Parser) parseWord(entry *schema.Setting, text slurmconf.Span) (word string, ok bool) {
	if len(entry.Values) == 0 {
		return text.Text, true
	}
	name, argument := cutOptionName(entry, text.Text)
	value := findValue(entry, name)
	if value == "" {
		return p.reportUnknownWord(entry, text)
	}
	if value == "Autobind=" && !slices.Contains([]string{"none", "threads", "cores", "sockets"}, strings.ToLower(argument)) {
		return "", p.RefuseValue(entry, text, "is not a valid value", "write Autobind=threads, cores, sockets or none")
	}
	since, until := entry.GetValueReleases(value)
	if name == "none" && strings.HasSuffix(value, "/none") && entry.Type == schema.Plugin && entry.Name != setting.Slurm.JobCompType.Name {
		since = "23.11"
	}
	if since == "" && until == "" {
		return value + argument, true
	}
	subject := entry.Name + "=" + strings.TrimSuffix(name, "=")
	if entry.IsLenient {
		p.ReportOtherRelease(subject, since, until, policy.Ignored, diag.Finding{Rule: slurmlog.RuleIgnoredValue, Range: text.Range, Message: ", and is ignored", Help: "remove it"})
	} else {
		p.ReportOtherRelease(subject, since, until, policy.Refused, diag.Finding{Rule: slurmlog.RuleNotInRelease, Range: text.Range, Help: suggestValues(entry)})
	}
	return value + argument, true
}

// cutOptionName splits an item of an option list after its "=", which stays in name. For any other type of entry, or
// without "=", name is the whole item.
func cutOptionName(entry *schema.Setting, item string) (name, argument string) {
	if index := strings.IndexByte(item, '='); index >= 0 && entry.Type == schema.StringList {
		return item[:index+1], item[index+1:]
	}
	return item, ""
}

// findValue returns the one of entry.Values that a daemon reads word as, or "".
func findValue(entry *schema.Setting, word string) string {
	isPlugin := strings.Contains(entry.Values[0], "/")
	isCaseSensitive := isPlugin || strings.HasPrefix(entry.Name, setting.Slurm.PropagateResourceLimits.Name)
	synonym := findSynonym(entry, word)
	for _, value := range entry.Values {
		if value == synonym || value == word || !isCaseSensitive && strings.EqualFold(value, word) {
			return value
		}
	}
	return ""
}

// findSynonym returns the value for which word is another spelling that a daemon accepts, or "".
func findSynonym(entry *schema.Setting, word string) string {
	lowerCase := strings.ToLower(word)
	pluginType, _, isPlugin := strings.Cut(entry.Values[0], "/")
	switch {
	case isPlugin && (strings.HasSuffix(lowerCase, "none") && entry.Name != setting.Slurm.PreemptType.Name || entry.Name == setting.Slurm.TaskPlugin.Name && !strings.Contains(word, "/")):
		return pluginType + "/" + strings.TrimPrefix(lowerCase, pluginType+"/")
	case entry.Values[0] == "quiet" && scan.StartsWithDigit(word):
		level, _, _ := scan.CutUnsigned(word)
		return entry.Values[min(int(level), len(entry.Values)-1)]
	}
	switch entry.Name {
	case setting.Slurm.EnforcePartLimits.Name:
		if isEnforced, ok := parseBoolean(word); ok {
			return map[policy.Bool]string{true: "ANY", false: "NO"}[isEnforced]
		}
	case setting.Slurm.AccountingStorageEnforce.Name:
		return map[string]string{"1": "associations", "2": "limits"}[word]
	case setting.Slurm.PreemptMode.Name:
		return map[string]string{"on": "SUSPEND", "cluster": "OFF"}[lowerCase]
	case setting.Slurm.PropagateResourceLimits.Name, setting.Slurm.PropagateResourceLimitsExcept.Name:
		return strings.TrimPrefix(word, "RLIMIT_")
	case setting.Slurm.PrivateData.Name:
		return lowerCase + "s"
	case setting.Slurm.SlurmdParameters.Name:
		return map[string]string{"config_override": "config_overrides"}[lowerCase]
	case setting.Slurm.JobAcctGatherParams.Name:
		return map[string]string{"noshare": "NoShared"}[lowerCase]
	case setting.SlurmNode.State.Name, setting.SlurmPartition.SelectTypeParameters.Name:
		return findValueByPrefix(entry, word)
	}
	return ""
}

// findValueByPrefix returns the longest value that starts word, for the keys of records that a daemon compares by prefix.
func findValueByPrefix(entry *schema.Setting, word string) (longest string) {
	for _, value := range entry.Values {
		isComparedByPrefix := entry.Scope == schema.SlurmPartition || slices.Contains([]string{"CLOUD", "DRAIN", "EXTERNAL", "FAIL"}, value)
		if strings.EqualFold(word, value) {
			return value
		}
		if isComparedByPrefix && len(value) > len(longest) && len(word) > len(value) && strings.EqualFold(word[:len(value)], value) {
			longest = value
		}
	}
	return longest
}

// listCurrentValues returns the values that the newest release has.
func listCurrentValues(entry *schema.Setting) []string {
	return slices.DeleteFunc(slices.Clone(entry.Values), func(value string) bool { return !slurm.NewestRelease.IsBetween(entry.GetValueReleases(value)) })
}

// suggestValues returns help that lists the current values of entry, or "remove it" if there are more than 12.
func suggestValues(entry *schema.Setting) string {
	const maxListedCount = 12
	if values := listCurrentValues(entry); len(values) <= maxListedCount {
		return "choose from " + strings.Join(values, ", ")
	}
	return "remove it"
}

// reportUnknownWord logs a word that is not among entry.Values. It returns the value that the model should hold: an
// evident correction, a site's own plugin, or what a daemon makes of the word. ok is false if there is none.
func (p Parser) reportUnknownWord(entry *schema.Setting, text slurmconf.Span) (word string, ok bool) {
	name, argument := cutOptionName(entry, text.Text)
	finding := diag.Finding{Rule: slurmlog.RuleBadValue, Range: text.Range, Message: fmt.Sprintf("%.60q is not a value of %s", text.Text, entry.Name)}
	closest, isCertain := findClosestValue(entry, name)
	if closest != "" {
		finding.Help = fmt.Sprintf("did you mean %q?", strings.TrimSuffix(closest, "="))
	}
	if isCertain {
		finding.Fix = slurmlog.NewReplacementFix(text.Slice(0, len(name)).Range, closest)
	}
	finding.Help = cmp.Or(finding.Help, suggestValues(entry))
	switch {
	case entry.IsLenient:
		return p.reportIgnoredWord(entry, text, finding)
	case closest == "" && strings.Contains(name, "/") && !strings.HasSuffix(name, "/none") && strings.Contains(entry.Values[0], "/"):
		p.reportForeignPlugin(entry.Name, text, finding.Help)
		if entry.CanAffect(schema.Verdict) {
			p.AddUnsupported(text.Range, fmt.Sprintf("%.60s is not one of Slurm's plugins", name))
		}
		return name, true
	}
	p.Report(policy.Refused, finding)
	if !isCertain && entry.Type == schema.FlagList && entry.CanAffect(schema.Verdict) {
		p.AddUnsupported(text.Range, finding.Message)
	}
	return closest + argument, isCertain
}

// findClosestValue returns the value that name misspells, or "", and whether it can be no other.
func findClosestValue(entry *schema.Setting, name string) (closest string, isCertain bool) {
	values := listCurrentValues(entry)
	pluginType, _, isPlugin := strings.Cut(values[0], "/")
	if !isPlugin {
		closest = diag.FindClosestMatch(name, values)
		return closest, closest != "" && slurmlog.IsOnlyMatch(name, closest, values) && strings.HasSuffix(closest, "=") == strings.HasSuffix(name, "=")
	}
	for index, value := range values { // the common prefix would make every plugin a close match
		values[index] = strings.TrimPrefix(value, pluginType+"/")
	}
	name = name[strings.LastIndexByte(name, '/')+1:]
	if !slices.Contains(values, name) {
		name = diag.FindClosestMatch(name, values)
	}
	if name == "" {
		return "", false
	}
	return pluginType + "/" + name, true
}

// reportIgnoredWord completes and logs the finding for an unknown word that does not stop the daemon. A daemon
// searches a list of options for each name, so it finds a flag within a longer word. It returns the value that takes
// effect; ok is false if none does.
func (p Parser) reportIgnoredWord(entry *schema.Setting, text slurmconf.Span, finding diag.Finding) (word string, ok bool) {
	name, argument := cutOptionName(entry, text.Text)
	finding.Rule = slurmlog.RuleIgnoredValue
	flag := findValue(entry, strings.TrimSuffix(name, "="))
	switch isEnabled, isBoolean := parseBoolean(argument); {
	case flag != "" && bool(isEnabled):
		return flag, true
	case flag != "":
		finding.Rule = slurmlog.RuleMisreadValue
		finding.Message = fmt.Sprintf("%s takes no value, so %.60s turns it on", flag, text.Text)
		finding.Help = "remove the value"
		if isBoolean {
			finding.Help = "remove the option to turn it off"
		}
		p.Report(policy.Misread, finding)
		return flag, true
	case findValue(entry, name+"=") != "":
		finding.Message = fmt.Sprintf("the option %s of %s has no value, so Slurm ignores it", name, entry.Name)
		finding.Help = fmt.Sprintf("write %s=VALUE", name)
	default:
		if contained := findContainedValue(entry, text.Text); contained != "" {
			finding.Rule = slurmlog.RuleMisreadValue
			finding.Message += fmt.Sprintf("; Slurm finds %s within it", strings.TrimSuffix(contained, "="))
			p.Report(policy.Misread, finding)
			return text.Text, true
		}
		finding.Message += ", so Slurm ignores it"
		if home := findOptionHome(entry, name); home != "" {
			finding.Help = fmt.Sprintf("it is an option of %s", home)
			finding.Fix = nil
		}
	}
	p.Report(policy.Ignored, finding)
	return "", false
}

// findContainedValue returns the longest of entry.Values that is a substring of item, in any letter case. It returns ""
// if there is none, or if a daemon compares the items of entry whole.
func findContainedValue(entry *schema.Setting, item string) (longest string) {
	keys := &setting.Slurm
	if entry.Name == keys.JobAcctGatherParams.Name || entry.Type != schema.StringList && !slices.Contains([]string{keys.AccountingStoreFlags.Name, keys.PriorityFlags.Name, keys.PrivateData.Name}, entry.Name) {
		return ""
	}
	item = strings.ToLower(item)
	for _, value := range entry.Values {
		if len(value) > len(longest) && strings.Contains(item, strings.ToLower(value)) {
			longest = value
		}
	}
	return longest
}

// findOptionHome returns the name of another option list of the same scope that has the option, or "".
func findOptionHome(entry *schema.Setting, name string) string {
	entries := schema.ListSettings(entry.Scope)
	for i := range entries {
		if other := &entries[i]; other.Type == schema.StringList && other.IsLenient && findValue(other, name) != "" {
			return other.Name
		}
	}
	return ""
}

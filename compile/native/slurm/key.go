package slurm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/native/slurm/internal/value"
	"github.com/qpolicy/qpolicy/compile/native/slurm/slurmlog"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// lineParser converts the pairs of a line to settings.
type lineParser struct {
	value.Parser
	format             format // of the file that is being read
	cluster            *slurm.Cluster
	isOverrideReported map[[2]string]bool // by the ignored setting and the one that overrides it

	entries       map[catalogueKey]*schema.Setting
	previousScope schema.Scope // of the last record
	hasAlias      bool         // some line has had an old name
	// previousPairs has, by position on the line, the last pair of a NodeName line that had no finding.
	// A site with one line for each node repeats most pairs on each.
	previousPairs [maxPreallocatedSettings]parsedPair
}

// parsedPair is the text of a pair, with the white space before it, and its setting.
type parsedPair struct {
	text    string
	start   int // of text in its file
	setting policy.Setting
}

// reuseIn returns the cached setting with its ranges moved into text, if text starts with the cached pair. That spares
// parsing the pair again.
func (p *parsedPair) reuseIn(text slurmconf.Span) (parsed policy.Setting, isSame bool) {
	rest, hasPrefix := strings.CutPrefix(text.Text, p.text)
	isAtEnd := rest == "" || rest == "\r" || len(rest) > 1 && rest[0] == ' ' && scan.IsLetter(rest[1])
	if p.text == "" || !hasPrefix || !isAtEnd || !text.IsVerbatim() {
		return parsed, false
	}
	move := func(r diag.Range) diag.Range { return text.Range.Slice(r.Start-p.start, r.End-p.start) }
	parsed = p.setting
	parsed.Range = move(parsed.Range)
	parsed.ItemRanges = slices.Clone(parsed.ItemRanges)
	for i, itemRange := range parsed.ItemRanges {
		parsed.ItemRanges[i] = move(itemRange)
	}
	return parsed, true
}

// catalogueKey is a key in the letter case of a file.
type catalogueKey struct {
	scope schema.Scope
	name  string
}

// findEntry is schema.Lookup with a cache.
func (p *lineParser) findEntry(scope schema.Scope, name string) *schema.Setting {
	key := catalogueKey{scope: scope, name: name}
	entry, isCached := p.entries[key]
	if !isCached {
		entry = schema.Lookup(scope, name)
		p.entries[key] = entry
	}
	return entry
}

// listFileScopes returns the catalogue's scopes whose keys the current file may have: several for slurm.conf, and
// otherwise one.
func (p *lineParser) listFileScopes() []schema.Scope {
	if p.format.file == slurm.SlurmConf {
		return append([]schema.Scope{schema.SlurmConf}, schema.SlurmRecordScopes...)
	}
	return []schema.Scope{p.format.scope}
}

// isKnownKey reports whether some line of the current file may have the key.
func (p *lineParser) isKnownKey(name string) bool {
	return p.format.file == slurm.SlurmConf && schema.FindSlurmRecord(name) != "" ||
		slices.ContainsFunc(p.listFileScopes(), func(scope schema.Scope) bool { return p.findEntry(scope, name) != nil })
}

// canAffectVerdict reports whether the key may change a verdict, in any scope of the current file.
func (p *lineParser) canAffectVerdict(name string) bool {
	return schema.FindSlurmRecord(name) != "" || slices.ContainsFunc(p.listFileScopes(), func(scope schema.Scope) bool {
		entry := p.findEntry(scope, name)
		return entry != nil && entry.CanAffect(schema.Verdict)
	})
}

// readPairs adds the pairs of a record to settings, up to the end of the line or to text that is not a pair. It logs
// such text.
func (p *lineParser) readPairs(scope schema.Scope, settings *policy.Settings, text slurmconf.Span) {
	*settings = slices.Grow(*settings, min(strings.Count(text.Text, "="), maxPreallocatedSettings))
	for index := 0; !text.IsBlank(); index++ {
		previous := &parsedPair{}
		if scope == schema.SlurmNode && index < len(p.previousPairs) {
			previous = &p.previousPairs[index]
		}
		if parsed, isSame := previous.reuseIn(text); isSame && !settings.Has(parsed.Name) {
			*settings = append(*settings, parsed)
			text = text.From(len(previous.text))
			continue
		}
		entryCount, settingCount := len(*p.Log), len(*settings)
		pair, rest, ok := p.cutPair(text)
		if !ok {
			p.reportStrayText(text)
			return
		}
		p.checkSwallowedPair(scope, pair)
		p.readSetting(scope, settings, pair)
		pairText := text.Text[:len(text.Text)-len(rest.Text)]
		if len(*p.Log) == entryCount && len(*settings) > settingCount && text.IsVerbatim() && !strings.HasSuffix(pairText, ",") && !strings.Contains(pairText, `"`) {
			*previous = parsedPair{text: pairText, start: text.Range.Start, setting: (*settings)[settingCount]}
		}
		text = rest
	}
}

const maxPreallocatedSettings = 32

// readSetting adds one pair to settings under the catalogue's spelling of its key, and replaces an earlier value. It logs an
// unknown key, a key that some releases lack, or a refused value. It omits the pair if its key was removed before
// slurm.OldestRelease, or if its meaning is not evident; the latter can also add to Cluster.Unsupported.
func (p *lineParser) readSetting(scope schema.Scope, settings *policy.Settings, pair slurmconf.Pair) {
	entry := p.findEntry(scope, pair.Key.Text)
	if entry == nil {
		if entry = p.reportUnknownKey(scope, pair); entry == nil {
			return
		}
	}
	if entry.Since != "" || entry.Until != "" || entry.IgnoredSince != "" {
		p.checkKeyRelease(entry, pair)
		if !slurm.OldestRelease.IsBetween("", entry.Until) {
			return
		}
	}
	p.hasAlias = p.hasAlias || entry.AliasOf != ""
	parsed, ok := p.ParseSetting(entry, pair.Value)
	if !ok {
		if entry.CanAffect(schema.Verdict) {
			p.AddUnsupported(pair.Value.Range, "Slurm refuses this value of "+entry.Name)
		}
		return
	}
	if earlier := settings.Find(entry.Name); earlier != nil {
		p.replaceSetting(entry, earlier, parsed)
	} else {
		*settings = append(*settings, parsed)
	}
}

// replaceSetting overwrites earlier with later, and logs the override. If some release accepts the key repeatedly,
// the earlier value is kept in Cluster.OtherRecords.
func (p *lineParser) replaceSetting(entry *schema.Setting, earlier *policy.Setting, later policy.Setting) {
	releases := slurmlog.AllReleases
	if entry.RepeatableSince != "" {
		releases = ^slurmlog.SelectReleases(entry.RepeatableSince, "")
		p.cluster.OtherRecords = append(p.cluster.OtherRecords, &slurm.Record{Scope: entry.Scope, Range: earlier.Range, Settings: policy.Settings{*earlier}})
	}
	finding := diag.Finding{
		Rule: slurmlog.RuleRepeatedKey, Range: later.Range, Related: []diag.Related{{Range: earlier.Range, Message: "the earlier value"}},
		Message: "the key " + entry.Name + " is set again, and this value replaces the earlier one", Help: "keep one of the two",
	}
	if policy.AreEqual(earlier.Value, later.Value) {
		finding.Severity = diag.Note
		finding.Message = "the key " + entry.Name + " is set again to the same value"
	} else if _, isList := later.Value.(policy.List); isList {
		finding.Help = "to keep both, write one comma-separated list"
	}
	p.ReportIn(releases, policy.Overridden, finding)
	*earlier = later
}

// checkKeyRelease logs a finding for the releases that lack the key of pair, and one for those in which it is defunct. A
// FastSchedule other than 1 is refused in every release.
func (p *lineParser) checkKeyRelease(entry *schema.Setting, pair slurmconf.Pair) {
	finding := diag.Finding{Rule: slurmlog.RuleNotInRelease, Range: pair.Key.Range, Help: "remove it"}
	if strings.HasPrefix(entry.Note, "use ") {
		finding.Help = entry.Note
	} else {
		finding.Fix = newLineRemovalFix(pair)
	}
	p.ReportOtherRelease(entry.Name, entry.Since, entry.Until, policy.Refused, finding)
	if entry.IgnoredSince == "" {
		return
	}
	if entry.Name == "FastSchedule" && pair.Value.Text != "1" {
		p.Report(policy.Refused, diag.Finding{
			Rule: slurmlog.RuleNotInRelease, Range: pair.Key.Range, Message: fmt.Sprintf("FastSchedule=%.20s was removed before Slurm %s", pair.Value.Text, slurm.OldestRelease),
			Help: "remove it; SlurmdParameters=config_overrides replaces FastSchedule=2",
		})
		return
	}
	finding.Rule = slurmlog.RuleDefunctKey
	finding.Message = fmt.Sprintf("%s is defunct: %s logs an error and ignores it", entry.Name, p.File.Daemon)
	p.ReportIn(slurmlog.SelectReleases(entry.IgnoredSince, entry.Until), policy.Ignored, finding)
}

// newLineRemovalFix returns the fix that deletes the line of pair, or nil if the line has other text.
func newLineRemovalFix(pair slurmconf.Pair) []diag.Edit {
	line := pair.Key.Range.Line()
	if line.Trim() != pair.Key.Range.Through(pair.Value.Range) {
		return nil
	}
	if ending := strings.IndexByte(line.File.Text[line.End:], '\n'); ending >= 0 {
		line.End += ending + 1
	}
	return slurmlog.NewReplacementFix(line, "")
}

// reportUnknownKey reports a key that scope lacks. If it is an evident misspelling, it returns the entry that was
// meant. Otherwise it returns nil and, if the key could affect a verdict, adds it to Cluster.Unsupported.
func (p *lineParser) reportUnknownKey(scope schema.Scope, pair slurmconf.Pair) *schema.Setting {
	name := pair.Key.Text
	finding := diag.Finding{Rule: slurmlog.RuleUnknownKey, Range: pair.Key.Range, Message: fmt.Sprintf("%.60s is not a key of %s", name, describeScope(scope))}
	var intended *schema.Setting
	isHarmless := false
	if home := p.findHomeScope(scope, name); home != "" {
		finding.Help = describeMisplacedKey(name, scope, home)
		isHarmless = !p.canAffectVerdict(name)
	} else if advice, isKnown := absentKeyAdvice[catalogueKey{scope: scope, name: strings.ToLower(name)}]; isKnown {
		finding.Help = advice
	} else if closest := diag.FindClosestMatch(name, listCurrentKeys(scope)); closest != "" {
		finding.Help = fmt.Sprintf("did you mean %q?", closest)
		if slurmlog.IsOnlyMatch(name, closest, listCurrentKeys(scope)) {
			finding.Fix = slurmlog.NewReplacementFix(pair.Key.Range, closest)
			intended = p.findEntry(scope, closest)
		}
	} else {
		finding.Help = "remove it"
		isHarmless = scope == schema.SlurmConf
	}
	p.Report(policy.Refused, finding)
	if intended == nil && !isHarmless {
		p.AddUnsupported(pair.Key.Range, finding.Message)
	}
	return intended
}

// absentKeyAdvice has the help for keys, in lower case, that administrators expect and Slurm lacks.
var absentKeyAdvice = map[catalogueKey]string{
	{scope: schema.SlurmPartition, name: "denygroups"}: "list the groups that may use the partition in AllowGroups, or use DenyAccounts",
	{scope: schema.SlurmPartition, name: "allowusers"}: "use AllowGroups or AllowAccounts",
	{scope: schema.SlurmPartition, name: "denyusers"}:  "use AllowGroups or DenyAccounts",
	{scope: schema.SlurmPartition, name: "maxjobs"}:    "set the limit on a QOS, and name that in QOS",
	{scope: schema.SlurmNode, name: "memory"}:          "use RealMemory, in megabytes",
	{scope: schema.SlurmNode, name: "cores"}:           "use CoresPerSocket or CPUs",
	{scope: schema.SlurmNode, name: "gpus"}:            "use Gres=gpu:COUNT",
}

// listCurrentKeys returns the keys that a line of scope may start with or contain, except aliases and removed or defunct keys.
func listCurrentKeys(scope schema.Scope) (names []string) {
	entries := schema.ListSettings(scope)
	for i := range entries {
		if entries[i].Until == "" && entries[i].IgnoredSince == "" && entries[i].AliasOf == "" {
			names = append(names, entries[i].Name)
		}
	}
	if scope == schema.SlurmConf {
		names = append(names, string(schema.SlurmNode), string(schema.SlurmPartition), string(schema.SlurmNodeSet), string(schema.SlurmDownNodes))
	}
	return names
}

// findHomeScope returns a scope other than scope that has the key name, or "". It prefers that of the previous record,
// which the line may have been meant to continue.
func (p *lineParser) findHomeScope(scope schema.Scope, name string) schema.Scope {
	if scope != schema.SlurmConf && schema.FindSlurmRecord(name) != "" {
		return schema.SlurmConf
	}
	for _, other := range append([]schema.Scope{cmp.Or(p.previousScope, scope)}, schema.SlurmScopes...) {
		if other != scope && other != schema.SlurmFrontend && p.findEntry(other, name) != nil {
			return other
		}
	}
	return ""
}

// describeMisplacedKey returns the help for the key name, which is written in scope and belongs in home.
func describeMisplacedKey(name string, scope, home schema.Scope) string {
	switch {
	case scope == schema.SlurmConf && home.IsSlurmRecord():
		return fmt.Sprintf(`%s belongs on %s; if this line continues one, end the line above with "\"`, name, describeScope(home))
	case scope.IsSlurmRecord() && home == schema.SlurmConf:
		return name + " belongs on a line of its own"
	}
	return fmt.Sprintf("%s is a key of %s", name, describeScope(home))
}

// describeScope returns "a NodeName line" or the like for a record of slurm.conf, and otherwise the name of the file.
func describeScope(scope schema.Scope) string {
	if scope.IsSlurmRecord() {
		return fmt.Sprintf("a %s line", scope)
	}
	return string(scope)
}

// resolveAliases renames each of settings that has an old name to the current one. If both are set, it deletes and
// reports the old one.
func (p *lineParser) resolveAliases(scope schema.Scope, settings *policy.Settings) {
	for index := 0; p.hasAlias && index < len(*settings); index++ {
		alias := &(*settings)[index]
		name := p.findEntry(scope, alias.Name).AliasOf
		if name == "" {
			continue
		}
		if current := settings.Find(name); current != nil {
			p.reportOverridden(alias, current)
			*settings = slices.Delete(*settings, index, index+1)
			index--
		} else {
			alias.Name = name
		}
	}
}

// reportOverridden reports that a daemon ignores one setting because winner is set, unless they have the same value. It reports
// each pair of values once.
func (p *lineParser) reportOverridden(ignored, winner *policy.Setting) {
	// The same two values on many node lines are one mistake.
	pair := [2]string{ignored.Name + "=" + ignored.Value.String(), winner.Name + "=" + winner.Value.String()}
	if p.isOverrideReported[pair] || policy.AreEqual(ignored.Value, winner.Value) {
		return
	}
	p.isOverrideReported[pair] = true
	p.Report(policy.Overridden, diag.Finding{
		Rule: slurmlog.RuleRepeatedKey, Range: ignored.Range, Related: []diag.Related{{Range: winner.Range, Message: winner.Name + " is set here"}},
		Message: fmt.Sprintf("%s is ignored because %s is set", ignored.Name, winner.Name), Help: "keep one of the two",
	})
}

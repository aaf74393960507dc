package maui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/mauicfg"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// ReadConfig reads maui.cfg and its includes into cluster, and logs the result of each statement. include returns
// fs.ErrNotExist for a missing file; after any other error the directive is logged as unsupported. Of Moab's file it
// reads only the settings that Maui shares, and of a key file such as maui-private.cfg nothing. It fails only if the
// file has too many errors.
func ReadConfig(cluster *policy.Cluster, log *policy.StatementLog, file *diag.File, include func(name string) (*diag.File, error)) error {
	r := newReader(cluster)
	statements := r.loadStatements(file, include)
	if secret.IsKeyFile(file.Name) {
		for _, statement := range statements {
			log.AddApplied(statement.Name.Range)
		}
		return nil
	}
	cluster.LoadedComponents |= policy.MauiComponent
	r.hasTemplateLogic = slices.ContainsFunc(statements, func(statement mauicfg.Statement) bool { return HasPlaceholder(statement.Name.Text) })
	if evidence, ok := detectMoab(file, statements); ok {
		r.recordResult(policy.Unsupported, evidence, newIssue(RuleMoabFile, "this file is Moab's: only the settings that Maui shares are read, and its lines are not checked").
			withHelp("results follow Maui, so they may differ from what Moab does"))
		cluster.Maui.Moab = true
		r.isLenient = true
	}
	if err := r.readStatements(statements); err != nil {
		return err
	}
	r.checkFairshareInterval()
	r.appendToLog(log)
	return nil
}

// reader holds the state of reading one maui.cfg.
type reader struct {
	maui             *policy.Maui
	isLenient        bool // Moab's file or showconfig output: keep the values that parse cleanly, and report no errors
	hasTemplateLogic bool // a repeated line may be in another branch of the template

	entries         []numberedEntry
	statementIndex  int // of the statement being read
	errorCounter    policy.ErrorCounter
	isSecret        bool               // the statement contains a secret key
	lastEntryIndex  map[settingKey]int // the index in entries of the last assignment of each setting
	lastIndexByName map[string]string  // the last [index] of each parameter
	hasStatement    map[string]bool    // by statement name
}

// numberedEntry is a logged result, with the index of its statement in file order.
type numberedEntry struct {
	statementIndex int
	policy.StatementResult
}

// settingKey identifies one setting of one object.
type settingKey struct {
	settings *policy.Settings
	name     string
}

func newReader(cluster *policy.Cluster) *reader {
	return &reader{maui: &cluster.Maui, lastEntryIndex: map[settingKey]int{}, lastIndexByName: map[string]string{}, hasStatement: map[string]bool{}}
}

// readStatements reads statements in the order in which Maui applies them: by the pass that getPass returns, then by
// position. It fails if there are too many errors.
func (r *reader) readStatements(statements []mauicfg.Statement) error {
	r.entries = slices.Grow(r.entries, len(statements))
	var statementsByPass [sectionPass + 1][]int
	for i, statement := range statements {
		pass := getPass(schema.Lookup(schema.Parameter, statement.Name.Text))
		statementsByPass[pass] = append(statementsByPass[pass], i)
		r.hasStatement[statement.Name.Text] = true
	}
	for _, i := range slices.Concat(statementsByPass[:]...) {
		r.statementIndex = i
		if err := r.errorCounter.CheckLimit(statements[r.statementIndex].Name.Range); err != nil {
			return err
		}
		r.isSecret = statements[r.statementIndex].Secret
		r.readStatement(statements[r.statementIndex])
	}
	return nil
}

// The passes in which Maui applies statements.
const (
	earlyAliasPass = iota // parameters are applied alphabetically, so some legacy names precede their replacements
	parameterPass
	aliasPass
	limitSwitchPass
	softLimitPass
	sectionPass // the XCFG statements
)

// getPass returns the stage, from earlyAliasPass to sectionPass, in which Maui applies a statement with the catalogue
// entry. entry is nil for an unknown name.
func getPass(entry *schema.Setting) int {
	switch {
	case entry != nil && entry.Type == schema.AttributeList:
		return sectionPass
	case entry == nil || entry.AliasOf == "":
		return parameterPass
	case strings.HasPrefix(entry.Name, "SMAX"):
		return softLimitPass
	case strings.HasPrefix(entry.Name, "MAX") && entry.Type == schema.Boolean:
		return limitSwitchPass
	case entry.Name < entry.AliasOf && !strings.Contains(entry.AliasOf, " "):
		return earlyAliasPass
	}
	return aliasPass
}

// appendToLog sorts the recorded results into file order, and appends them to log.
func (r *reader) appendToLog(log *policy.StatementLog) {
	slices.SortStableFunc(r.entries, func(a, b numberedEntry) int { return cmp.Compare(a.statementIndex, b.statementIndex) })
	*log = slices.Grow(*log, len(r.entries))
	for _, e := range r.entries {
		*log = append(*log, e.StatementResult)
	}
}

// logExceededLimit logs an exceeded limit as an unsupported statement with AbortsRead. Unlike recordResult, it keeps the error
// in Moab's file and in showconfig output too.
func (r *reader) logExceededLimit(rule string, location diag.Range, format string, args ...any) {
	r.entries = append(r.entries, numberedEntry{statementIndex: r.statementIndex, Status: policy.Unsupported, Finding: diag.Errorf(rule, location, format, args...), AbortsRead: true})
}

// recordResult logs status for the text at location, and counts it if it is an error. issue may be nil; its replacement becomes
// a fix of location, unless the statement has a secret. If r.isLenient (Moab's file or showconfig output), a result with an
// issue is logged as Unsupported, unless it is a setting of showconfig without effect.
func (r *reader) recordResult(status policy.StatementStatus, location diag.Range, issue *parseIssue) {
	entry := policy.StatementResult{Status: status, Range: location}
	switch {
	case issue == nil:
	case r.isLenient && issue.rule == RuleNoEffect && !r.maui.Moab:
	case r.isLenient:
		entry.Status = policy.Unsupported
		entry.Message = "this setting is not modelled"
	default:
		entry.Rule = issue.rule
		entry.Severity = issue.severity
		entry.Message = issue.message
		entry.Help = issue.help
		if issue.replacement != "" {
			issue.withEdit(location, issue.replacement)
		}
		if !r.isSecret {
			entry.Fix = issue.edits
		}
	}
	r.errorCounter.Record(status, &entry.Finding)
	r.entries = append(r.entries, numberedEntry{statementIndex: r.statementIndex, StatementResult: entry})
}

// storeSetting sets value in settings, and logs its statement and the one that it overrides. issue, which may be nil,
// determines the logged status. A nil Value is logged and not stored, as is a value with an issue in Moab's file or in
// showconfig output.
func (r *reader) storeSetting(settings *policy.Settings, value policy.Setting, issue *parseIssue) {
	if value.Value == nil || issue != nil && r.isLenient {
		r.recordResult(policy.Ignored, value.Range, issue)
		return
	}
	if value.ItemRanges == nil {
		value.ItemRanges = findItemRanges(value.Value, value.Range)
	}
	r.recordOverride(settings, value)
	settings.Set(value)
	r.lastEntryIndex[settingKey{settings: settings, name: value.Name}] = len(r.entries)
	switch {
	case issue == nil:
		r.recordResult(policy.Applied, value.Range, nil)
	case issue.rule == RuleUnmodelled:
		r.recordResult(policy.Unsupported, value.Range, issue)
	case issue.rule == RuleNotEnforced || issue.rule == RuleNoEffect:
		r.recordResult(policy.Ignored, value.Range, issue)
	default:
		r.recordResult(policy.Misread, value.Range, issue)
	}
}

// recordOverride changes the logged result of the previous assignment of later.Name in settings to Overridden. It keeps
// a result which says that Maui stops.
func (r *reader) recordOverride(settings *policy.Settings, later policy.Setting) {
	i, ok := r.lastEntryIndex[settingKey{settings: settings, name: later.Name}]
	earlier := settings.Find(later.Name)
	if !ok || earlier == nil || r.entries[i].Rule == RuleDaemonStops {
		return
	}
	finding := diag.Finding{
		Rule: RuleOverridden, Range: r.entries[i].Range, Help: "keep one of the two",
		Message: later.Name + " is set again at " + later.Range.String() + ", which replaces this value",
		Related: []diag.Related{{Range: later.Range, Message: "this value takes effect"}},
	}
	if r.entries[i].statementIndex > r.statementIndex {
		finding.Message = later.Name + " is also set at " + later.Range.String() + ", and Maui applies that form last regardless of its position"
	}
	if r.hasTemplateLogic || r.isLenient || policy.AreEqual(earlier.Value, later.Value) {
		finding.Severity = diag.Note
	}
	r.entries[i].StatementResult = policy.StatementResult{Status: policy.Overridden, Finding: finding}
}

// findItemRanges returns the range of each item of a list within location, or location itself for an item that it cannot find.
// The items of a formula are its variables. It returns nil for a scalar value.
func findItemRanges(value policy.Value, location diag.Range) []diag.Range {
	items := policy.ListItemNames(value)
	if formula, ok := value.(policy.Formula); ok {
		for _, term := range formula {
			items = append(items, term.Variable)
		}
	}
	var ranges []diag.Range
	for rest := location; len(ranges) < len(items); {
		item := items[len(ranges)]
		found := location
		if i := strings.Index(rest.Text(), item); i >= 0 && item != "" {
			found = rest.Slice(i, i+len(item))
			rest = rest.From(i + len(item))
		}
		ranges = append(ranges, found)
	}
	return ranges
}

// checkFairshareInterval changes the logged result of FSINTERVAL to Refused if it is 0 and FSPOLICY is set, which crashes Maui.
// It does nothing in Moab's file.
func (r *reader) checkFairshareInterval() {
	parameters := &r.maui.Parameters
	i, isSet := r.lastEntryIndex[settingKey{settings: parameters, name: setting.Maui.FSInterval.Name}]
	if isSet && !r.isLenient && setting.Maui.FSPolicy.IsSet(*parameters) && setting.Maui.FSInterval.Get(*parameters) == 0 {
		location := r.entries[i].Range
		r.entries[i].StatementResult = policy.StatementResult{
			Status: policy.Refused, Rule: RuleDaemonStops, Range: location, Help: "write a duration, such as 24:00:00",
			Message: "FSINTERVAL " + location.Text() + " is parsed as 0, and with FSPOLICY set Maui crashes on a division by zero",
		}
	}
}

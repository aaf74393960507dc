package maui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/mauicfg"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// ReadShowconfig reads the output of showconfig. The daemon wrote it, so no line is an error. Default values stay unset, and
// lines that cannot be read are logged as unsupported. It marks the Maui component as loaded.
func ReadShowconfig(cluster *policy.Cluster, log *policy.StatementLog, file *diag.File) error {
	cluster.LoadedComponents |= policy.MauiComponent
	r := newReader(cluster)
	r.isLenient = true
	statements := mauicfg.Parse(file).Statements
	names := findSlotNames(file, statements)
	var modelled []mauicfg.Statement
	isPrinted := map[string]bool{}
	for _, statement := range statements {
		if statement.Name.Text == "RESDEPTH" && statement.Indexed {
			statement.Name.Text = "RESERVATIONDEPTH"
		}
		entry := schema.Lookup(schema.Parameter, statement.Name.Text)
		label := statement.Name.Text + "[" + statement.Index.Text + "]"
		isRepeated := isPrinted[label] && entry != nil && entry.Type != schema.AttributeList // showconfig prints some names without an index for each partition
		isPrinted[label] = true
		if isRepeated && !statement.Indexed || entry != nil && showsUnsetValue(entry, statement) {
			continue
		}
		if entry != nil && scan.IsDigits(statement.Index.Text) {
			statement.Index.Text = cmp.Or(names[tableSlot{table: getTableName(entry), index: statement.Index.Text}], statement.Index.Text)
		}
		if reason := describeMissingInformation(entry, statement, isRepeated); reason != "" {
			log.Add(policy.Unsupported, diag.Finding{Rule: RuleUnmodelled, Range: statement.Range, Message: reason, Help: "give maui.cfg itself"})
			continue
		}
		modelled = append(modelled, statement)
	}
	if err := r.readStatements(modelled); err != nil {
		return err
	}
	removeNoneValues(&cluster.Maui)
	for i := range r.entries { // a value may be printed under two names
		if r.entries[i].Status == policy.Overridden {
			r.entries[i].Finding = diag.Finding{Range: r.entries[i].Range}
		}
		if r.entries[i].Status == policy.Ignored && r.entries[i].Rule == "" { // Maui prints the attributes that have no effect too
			r.entries[i].Status = policy.Applied
		}
	}
	r.appendToLog(log)
	return nil
}

// describeMissingInformation returns why a line of showconfig is too incomplete to model, or "". isRepeated means that an
// earlier line has the same name and index.
func describeMissingInformation(entry *schema.Setting, statement mauicfg.Statement, isRepeated bool) string {
	switch {
	case entry == nil:
	case entry.Name == "SRCFG" || getTableName(entry) == "SR":
		return "showconfig omits a reservation's PERIOD and the modifiers of its access lists, so it is not modelled"
	case getTableName(entry) == "QOS" && scan.IsDigits(statement.Index.Text):
		return "showconfig gives this QOS a number and no name, so it is not modelled"
	case isRepeated:
		return "showconfig prints several values under this one index, and only the first is modelled"
	}
	return ""
}

// tableSlot is an index into one of Maui's tables.
type tableSlot struct{ table, index string }

// getTableName returns the table of Maui that the [index] of a parameter refers to, such as "SR" (standing reservations), "QOS"
// or "partition", or "" if it takes no index.
func getTableName(entry *schema.Setting) string {
	for _, prefix := range []string{"SR", "QOS"} {
		if entry.Index == "name" && entry.Type != schema.AttributeList && strings.HasPrefix(entry.Name, prefix) {
			return prefix
		}
	}
	return entry.Index
}

// findSlotNames returns the names of the objects that showconfig prints by index. QOS 0 is DEFAULT unless the output names it.
func findSlotNames(file *diag.File, statements []mauicfg.Statement) map[tableSlot]string {
	names := map[tableSlot]string{{table: "QOS", index: "0"}: policy.Default}
	for _, statement := range statements {
		if table, ok := strings.CutSuffix(statement.Name.Text, "NAME"); ok && statement.Indexed {
			names[tableSlot{table: table, index: statement.Index.Text}] = statement.Rest.Text
		}
	}
	partition := ""
	for line := range file.Lines() {
		words := strings.Fields(line.Text())
		if len(words) == 4 && words[0] == "#" && words[1] == "partition" {
			partition = words[2]
		} else if _, index, ok := strings.Cut(line.Text(), "["); ok && partition != "" {
			number, _, _ := strings.Cut(index, "]")
			names[tableSlot{table: "partition", index: number}] = partition
			partition = ""
		}
	}
	return names
}

const noneMarker = "[NONE]"

// showsUnsetValue reports whether a line of showconfig adds nothing to the model: it shows an empty, default or ineffective
// value, a zero for one partition, an index in brackets such as [ALL], or a SCHEDCFG without an index.
func showsUnsetValue(entry *schema.Setting, statement mauicfg.Statement) bool {
	text := statement.Rest.Text
	if text == "" || text == noneMarker || text == entry.Default || entry.Effect == schema.NoEffect || strings.HasPrefix(statement.Index.Text, "[") {
		return true
	}
	if entry.Name == "SCHEDCFG" && statement.Index.Text == "" { // it repeats SERVERMODE, SERVERHOST and SERVERPORT
		return true
	}
	if entry.Type == schema.AttributeList {
		return text == "DEFAULT.FEATURES="+noneMarker
	}
	value, _ := parseByType(entry, text)
	defaultValue, _ := parseByType(entry, entry.Default)
	isPerPartition := entry.Index == "partition" && formatIndexedName(entry, statement.Index.Text) != entry.Name
	return value != nil && policy.AreEqual(value, defaultValue) || isPerPartition && strings.Trim(text, "0:.") == ""
}

// removeNoneValues unsets the attributes that were printed as [NONE].
func removeNoneValues(maui *policy.Maui) {
	for _, section := range maui.Sections.All() {
		section.Settings = slices.DeleteFunc(section.Settings, func(attribute policy.Setting) bool { return attribute.Range.Text() == noneMarker })
	}
}

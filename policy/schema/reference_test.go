package schema

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

var updateReference = flag.Bool("update", false, "rewrite docs/settings.md")

const referenceIntro = `# Settings

Every setting of Torque 4.2.10 and Maui 3.3.1, as the daemons read it. A policy takes these names in its
` + "`torque {}` and `maui {}`" + ` blocks. Maui's names and values are case-sensitive. Its times are
` + "`[DD:]HH:MM:SS`, seconds or `INFINITY`, and its limits are `hard` or `soft,hard`" + `. Of a priority or fairshare
parameter, only the value with no index affects scheduling.

The last tables are for Slurm 22.05 to 26.11, whose names are read in any letter case. ` + "`slurm {}`" + ` blocks take the first three.

<!-- Generated from policy/schema: go test ./policy/schema -run Reference -update -->
`

func TestReferencePage_IsCurrent(t *testing.T) {
	const path = "../../docs/settings.md"
	expected := formatReferencePage()
	if *updateReference {
		if err := os.WriteFile(path, []byte(expected), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if actual, err := os.ReadFile(path); err != nil || string(actual) != expected {
		t.Errorf("docs/settings.md is stale (%v): run go test ./policy/schema -run Reference -update", err)
	}
}

// formatReferencePage returns the text of docs/settings.md.
func formatReferencePage() string {
	page := referenceIntro
	for _, scope := range slices.Concat(Scopes, SlurmScopes) {
		title := "Torque: " + string(scope)
		list := slices.Clone(ListSettings(scope))
		if scope == Parameter || strings.HasSuffix(string(scope), "CFG") {
			title = "Maui: " + string(scope)
		}
		if scope.IsSlurm() {
			title = "Slurm: " + string(scope)
		}
		if scope.IsCredential() && scope != UserCfg {
			title += "\n\nAs USERCFG, but for these."
			list = slices.DeleteFunc(list, func(s Setting) bool {
				common := Lookup(UserCfg, s.Name)
				return common != nil && formatReferenceRow(*common) == formatReferenceRow(s)
			})
		}
		page += "\n## " + title + "\n" + formatReferenceTable(list)
	}
	return page
}

// formatReferenceTable returns a Markdown table with a row for each setting of list, followed by only the names of those that are
// aliases, read-only or without effect.
func formatReferenceTable(list []Setting) string {
	text := "\n| name | value | default | notes |\n| --- | --- | --- | --- |\n"
	namesByKind := map[string][]string{}
	for _, s := range list {
		name := "`" + s.Name + "`"
		switch {
		case s.Effect == NoEffect:
			namesByKind["Accepted, with no effect"] = append(namesByKind["Accepted, with no effect"], name)
		case s.AliasOf != "":
			namesByKind["Old names"] = append(namesByKind["Old names"], name+" ("+s.AliasOf+")")
		case s.ReadOnly:
			namesByKind["Read-only"] = append(namesByKind["Read-only"], name)
		case s.Type != AttributeList:
			text += formatReferenceRow(s)
		}
	}
	for _, kind := range []string{"Old names", "Read-only", "Accepted, with no effect"} {
		if names := namesByKind[kind]; len(names) > 0 {
			text += "\n" + kind + ": " + strings.Join(names, ", ") + ".\n"
		}
	}
	return text
}

// formatReferenceRow returns the Markdown table row of a setting: its name, type, default and notes.
func formatReferenceRow(s Setting) string {
	notes := strings.Split(strings.TrimPrefix(s.Note, "only the unindexed value is used for scheduling"), "; ")
	for _, remark := range []struct {
		holds bool
		text  string
	}{
		{s.Effect != Effective, "effect: " + strings.ReplaceAll(string(s.Effect), "-", " ")},
		{s.QueueType != "", s.QueueType + " queues"},
		{s.Since != "", "since " + s.Since},
		{len(s.AbsentIn) > 0, "not in " + strings.Join(s.AbsentIn, ", ")},
		{len(s.DefaultSince) > 0, "the default depends on the [release](releases.md#server-defaults)"},
		{s.IgnoredSince != "", "ignored since " + s.IgnoredSince},
		{s.NotInherited, "not taken from a DEFAULT line"},
		{s.Until != "", "removed after " + s.Until},
		{s.Refused != "", "qmgr refuses it: " + s.Refused},
	} {
		if remark.holds {
			notes = append(notes, remark.text)
		}
	}
	value := string(s.Type)
	if detail := strings.Join(s.Values, ", ") + s.Syntax; detail != "" {
		value += ": " + detail
	}
	defaultText := s.Default
	if s.DefaultNote != "" {
		defaultText += " (" + s.DefaultNote + ")"
	}
	cell := strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`).Replace
	notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" })
	return fmt.Sprintf("| `%s` | %s | %s | %s |\n", s.Name, cell(value), cell(strings.TrimSpace(defaultText)), cell(strings.Join(notes, "; ")))
}

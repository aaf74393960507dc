package slurm_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qpolicy/qpolicy/compile/lint/linttest"
	"github.com/qpolicy/qpolicy/compile/lint/rules"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// mistake is one section of testdata/mistakes.txtar. The section has a line with the symptom, a line of JSON, the edits
// that turn the base site into the broken one, the line FIXED, and the edits that correct the broken site.
type mistake struct {
	Locations       []string `json:"locations"` // FILE:LINE; a finding must touch one of them
	DependsOnIntent bool     `json:"depends_on_intent"`
	// On2205 is "same" if Slurm 22.05 shows the symptom too, "harmless" if it runs the job, and otherwise "other".
	On2205 string `json:"on_22_05"`

	broken, fixed map[string]string
}

// applyEdits returns a copy of files after edits, without the files that are then empty. An edit is a line "@ FILE LINE COUNT"
// and the text that replaces those lines. The edits of one file must be in ascending line order.
func applyEdits(t *testing.T, files map[string]string, edits string) map[string]string {
	t.Helper()
	edited := maps.Clone(files)
	for _, edit := range slices.Backward(strings.Split(edits, "@ ")[1:]) {
		header, text, _ := strings.Cut(edit, "\n")
		var name string
		var line, count int
		if _, err := fmt.Sscan(header, &name, &line, &count); err != nil {
			t.Fatalf("edit %q: %v", header, err)
		}
		edited[name] = strings.Join(slices.Replace(slices.Collect(strings.Lines(edited[name])), line-1, line-1+count, text), "")
	}
	maps.DeleteFunc(edited, func(_, text string) bool { return text == "" })
	return edited
}

// loadMistakes returns the recorded mistakes of testdata/mistakes.txtar by name, each with its broken and its corrected site.
func loadMistakes(t *testing.T) map[string]mistake {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/mistakes.txtar")
	if err != nil {
		t.Fatal(err)
	}
	base, mistakes := map[string]string{}, map[string]mistake{}
	for _, section := range archive.Files {
		if name, isBase := strings.CutPrefix(section.Name, "base/"); isBase {
			base[name] = string(section.Data)
			continue
		}
		parts := strings.SplitN(string(section.Data), "\n", 3)
		var loaded mistake
		if err := json.Unmarshal([]byte(parts[1]), &loaded); err != nil {
			t.Fatalf("%s: %v", section.Name, err)
		}
		mistakeEdits, correction, _ := strings.Cut(parts[2], "FIXED\n")
		loaded.broken = applyEdits(t, base, mistakeEdits)
		loaded.fixed = applyEdits(t, loaded.broken, correction)
		mistakes[section.Name] = loaded
	}
	return mistakes
}

// checkSite returns the findings of all rules for files, with release in place of the "slurm 26.11" in slurm.conf.
func checkSite(t *testing.T, files map[string]string, release string) diag.Findings {
	t.Helper()
	files = maps.Clone(files)
	files["slurm.conf"] = strings.Replace(files["slurm.conf"], "slurm 26.11", "slurm "+release, 1)
	return rules.Check(linttest.LoadSite(t, files)).Findings
}

// listRules returns the rule ids of the findings that touch a location of the mistake. A note counts only if the mistake
// depends on what the administrator intends.
func (m mistake) listRules(findings diag.Findings) (names []string) {
	isAtLocation := func(related diag.Related) bool { return slices.Contains(m.Locations, related.Range.String()) }
	for _, finding := range findings {
		if (m.DependsOnIntent || finding.Severity > diag.Note) && (isAtLocation(diag.Related{Range: finding.Range}) || slices.ContainsFunc(finding.Related, isAtLocation)) {
			names = append(names, finding.Rule)
		}
	}
	return names
}

// expectNoError fails the test for each of findings that has error severity. siteName is for the message.
func expectNoError(t *testing.T, siteName string, findings diag.Findings) {
	t.Helper()
	for _, finding := range findings {
		if finding.Severity == diag.Error {
			t.Errorf("%s has error[%s]: %s", siteName, finding.Rule, finding.Message)
		}
	}
}

func TestRules_RecordedMistakes(t *testing.T) {
	for name, m := range loadMistakes(t) {
		for _, release := range []string{"26.11", "22.05"} {
			t.Run(name+"/"+release, func(t *testing.T) {
				broken, fixed := checkSite(t, m.broken, release), checkSite(t, m.fixed, release)
				isReproduced := release == "26.11" || m.On2205 == "same"
				if m.DependsOnIntent || !isReproduced && m.On2205 == "harmless" {
					expectNoError(t, "a site that works as some intend", broken)
				}
				if !isReproduced {
					return
				}
				expectNoError(t, "the corrected site", fixed)
				remaining := m.listRules(fixed)
				if found := m.listRules(broken); !slices.ContainsFunc(found, func(rule string) bool { return !slices.Contains(remaining, rule) }) {
					t.Errorf("expected a finding at %v that the correction removes; got %v before it and %v after", m.Locations, found, remaining)
				}
			})
		}
	}
}

package rules

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/doctor"
	lintrules "github.com/qpolicy/qpolicy/compile/lint/rules"
	"github.com/qpolicy/qpolicy/lang/secret"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md")

func TestRenderManual_MatchesDocs(t *testing.T) {
	const page = "../../../docs/rules.md"
	expected := RenderManual(append(lintrules.All(), doctor.ListRules()...))
	if *update {
		if err := os.WriteFile(page, []byte(expected), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if actual, err := os.ReadFile(page); err != nil || string(actual) != expected {
		t.Errorf("docs/rules.md is stale: run go test ./emit/report/rules -update (%v)", err)
	}
}

// SARIF redacts the text of each rule, and would take a phrase such as "A key is set twice" for a secret.
func TestRules_HaveNoTextThatLooksSecret(t *testing.T) {
	for _, rule := range append(lintrules.All(), doctor.ListRules()...) {
		for _, text := range []string{rule.Summary, rule.Effect, rule.Fix} {
			if redacted := secret.Redact(text); redacted != text {
				t.Errorf("%s: %q becomes %q", rule.Name, text, redacted)
			}
		}
	}
}

func TestRenderList_KeepsEverySummary(t *testing.T) {
	list := RenderList(lintrules.All())
	for _, rule := range lintrules.All() {
		if !strings.Contains(list, "  "+rule.Summary+"\n") {
			t.Errorf("the list lacks the summary of %s", rule.Name)
		}
	}
}

package plan

import (
	"io"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// requireWithheld fails unless the output of write has the expected text, and no secret. Each secret contains "hunter".
func requireWithheld(t *testing.T, write func(io.Writer) error, expected string) {
	t.Helper()
	var output strings.Builder
	if err := write(&output); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(output.String(), expected) || strings.Contains(output.String(), "hunter") {
		t.Errorf("expected %q and no secret in:\n%s", expected, &output)
	}
}

func TestReport_DiffShowsChangeOfSecretAlone(t *testing.T) {
	const line = "AMCFG[bank] SERVER=gold://[withheld]@bank:7112"
	report := &Report{
		Changes:     &plan.Changes{},
		OldMauiText: "SERVERHOST head\nAMCFG[bank] SERVER=gold://admin:hunter1@bank:7112\n",
		NewMauiText: "SERVERHOST head\nAMCFG[bank] SERVER=gold://admin:hunter2@bank:7112\n",
	}
	requireWithheld(t, report.WriteText, "  -"+line+"\n  +"+line+"\n")
	requireWithheld(t, report.WriteMarkdown, "\n-"+line+"\n+"+line+"\n")
	requireWithheld(t, report.WriteJSON, `\n-`+line+`\n+`+line+`\n`)
}

func TestWriteText_EditShowsBothValuesBesideSecret(t *testing.T) {
	for _, test := range []struct {
		oldValue, newValue policy.Value
		expected           string
	}{
		{
			oldValue: policy.Text("password: hunter1"), newValue: policy.Text("password: hunter2"),
			expected: "      comment: [withheld] -> password: [withheld]\n",
		},
		{
			oldValue: policy.Text("password: hunter1"), newValue: policy.Text("see the wiki"),
			expected: "      comment: [withheld] -> see the wiki\n",
		},
		{oldValue: policy.Text("password: hunter1"), expected: "      comment: password: [withheld] -> unset\n"},
		{newValue: policy.Text("password: hunter2"), expected: "      comment: unset -> password: [withheld]\n"},
	} {
		edit := plan.Edit{Setting: "comment", Old: test.oldValue, New: test.newValue}
		object := plan.Object{Kind: clusterdiff.Changed, Scope: schema.Server, Edits: []plan.Edit{edit}}
		report := &Report{Changes: &plan.Changes{Objects: []plan.Object{object}}}
		requireWithheld(t, report.WriteText, test.expected)
	}
}

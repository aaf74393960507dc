package paste

import (
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
)

func TestCutPrompt_PromptStyles(t *testing.T) {
	for text, expected := range map[string]bool{
		"$ qstat":              true,
		"[root@head ~]# qstat": true,
		"head:~ # qstat":       true,
		"bash-4.2$ qstat":      true,
		"ana@head% qstat":      true,
		"# qstat":              false,
		"$pbsserver qstat":     false,
		"FSTARGET=5% qstat":    false,
		"qstat":                false,
	} {
		command, actual := CutPrompt((&diag.File{Text: text}).FullRange())
		if actual != expected || actual && command.Text() != "qstat" {
			t.Errorf("%q: %q, %v, expected %v", text, command.Text(), actual, expected)
		}
	}
}

func TestStrip_PreservesLineNumbers(t *testing.T) {
	for _, test := range []struct{ text, expected, artifact string }{
		{text: "n1 np=2\n```\n", expected: "n1 np=2\n```\n"},
		{text: "```\r\nn1 np=2\r\n```\r\n", expected: "\r\nn1 np=2\r\n\r\n", artifact: "a Markdown fence"},
		{text: "$ cat nodes\nn1 np=2\n$ ", expected: "\nn1 np=2\n", artifact: "a shell prompt"},
		{text: "> > n1 np=2\n\n>n2\n", expected: "n1 np=2\n\nn2\n", artifact: `the ">" of a mail reply`},
		{text: ">n1\nn2\n", expected: ">n1\nn2\n"},
	} {
		stripped, first := Strip(&diag.File{Text: test.text})
		artifact := ""
		if first.IsValid() {
			artifact = DescribeArtifact(first)
		}
		if stripped.Text != test.expected || artifact != test.artifact {
			t.Errorf("%q: %q, %q, expected %q, %q", test.text, stripped.Text, artifact, test.expected, test.artifact)
		}
	}
}

func TestNormalizeSpaces_ReplacesNoBreakSpaces(t *testing.T) {
	if actual := NormalizeSpaces(&diag.File{Text: "np\u00a0=\u00a08"}).Text; actual != "np = 8" {
		t.Errorf("actual %q", actual)
	}
}

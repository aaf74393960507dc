package secret

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/lang/diag"
)

func TestRedact_ReplacesSecrets(t *testing.T) {
	// Each secret is enclosed in braces.
	for _, marked := range []string{
		"RMCFG[head] CSKEY={hunter} TYPE=PBS",
		"RMCFG[head] CSKEY = {hunter} TYPE=PBS",
		"#RMCFG[old] CSKEY = {hunter two}",
		"CLIENTCFG[RM:head] KEY={a}\nCLIENTCFG[AM:bank] AUTHKEY={b}\r\n",
		"AMCFG[bank] CSKEY=\\\n  {hunter} PORT=1",
		"#AMCFG[bank] CSKEY=\\\n#  {hunter}",
		"SECRETKEY {hunter}",
		"MONGOPASSWORD {hunter}",
		"AMCFG[bank] SERVER=gold://{admin:p@ss/1}@bank:7112 PORT=1",
		"# see https://bank/?api_key={hunter}",
		"# db password: {correct horse}",
		"# db password:\n#\n#   {hunter}\nLOGLEVEL 3",
		"# db password:\nLOGLEVEL 3",
		"# {the bank's password is hunter}",
		"# {hunter (root pw)}",
		"LOGLEVEL 3 # key: {hunter}",
		`set server comment = "ipmi password {hunter two}"`,
		`set node n1 note = "PASSWORD={hunter}"`,
		"     note = the token {is hunter}",
		"     note = BMC pass: {hunter}",
		`api_token = "{a \" b}", other = 1`,
		"export DB_PASSWORD='{a b}'; run",
		"#PBS -v Password1={hunter} -l nodes=1",
		"AccountingStoragePass={hunter}",
		"StoragePas={hunter 2}",
		"StoargePass={hunter}",
		"StoragePort=3306",
		"mysql --password {hunter}",
		"StoragePass: {[withheld] -> hunter}",
		"StoragePass: {hunter -> [withheld]}",
		"password: {[withheld] -> [withheld] hunter}",
		"<Node><note>password: {hunter}</note><np>8</np></Node>",
	} {
		text := strings.NewReplacer("{", "", "}", "").Replace(marked)
		var expected strings.Builder
		for piece := range strings.SplitSeq(marked, "}") {
			kept, _, isSecret := strings.Cut(piece, "{")
			expected.WriteString(kept)
			if isSecret {
				expected.WriteString(Placeholder)
			}
		}
		if actual := Redact(text); actual != expected.String() {
			t.Errorf("Redact(%q) = %q, expected %q", text, actual, expected.String())
		}
	}
}

func TestRedact_KeepsOrdinaryText(t *testing.T) {
	for _, text := range []string{
		"set queue secret enabled = True",
		"set server default_queue = secret\nset server scheduling = True",
		"set server tokens = matlab:4",
		"CLASSCFG[token] MAXJOB=1",
		"BYPASSWEIGHT 1\nRESERVATIONTHRESHOLDTYPE BYPASS\nBypass: 0  StartCount: 1",
		"#PBS -q secret -l nodes=1:key:ppn=2",
		"USERCFG[monkey] MAXJOB=1 # monkey business",
		"# users come from /etc/passwd on the head node",
		"queue secret is not started",
		"queue token: max_running = 3",
		`unknown key "core"`,
		"CSKEY has no effect in maui.cfg",
		"AccountingStoragePass: [withheld] -> [withheld]",
		"JobCompPass: unset -> [withheld]",
		"RMCFG[head] CSKEY: [withheld] -> unset",
		"--vary KEY=VALUE: invalid value",
		"see https://example.org/token for root@head",
	} {
		if actual := Redact(text); actual != text {
			t.Errorf("Redact(%q) = %q, expected no change", text, actual)
		}
	}
}

func TestRedactJSON_KeepsDocumentValid(t *testing.T) {
	const document = `{"secret": 1, "diff": "-# password: \"a b\"\n+LOGLEVEL 3", "url": "gold://a:b@bank"}`
	const expected = `{"secret": 1, "diff": "-# password: [withheld]\n+LOGLEVEL 3", "url": "gold://[withheld]@bank"}`
	if actual := RedactJSON(document); actual != expected {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}

func TestRedact_PreservesLineCount(t *testing.T) {
	pieces := []string{"password", "KEY", "pass", "is", "x", "=", ":", " ", "#", "\n", "\r\n", `\`, `"`, "'", "://", "@", "<", "</"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 20).Draw(t, "pieces"), "")
		if actual := Redact(text); strings.Count(actual, "\n") != strings.Count(text, "\n") {
			t.Errorf("Redact(%q) = %q", text, actual)
		}
	})
}

func TestRedactFindings_HidesValueAndLength(t *testing.T) {
	for _, value := range []string{"x", "a-much-longer-value-than-the-placeholder"} {
		text := "LOGLEVEL 3\nRMCFG[head] CSKEY=" + value + " BOGUS=1\nOTHER 1\n"
		file := &diag.File{Name: "maui.cfg", Text: text}
		findRange := func(part string) diag.Range {
			start := strings.Index(text, part)
			return diag.Range{File: file, Start: start, End: start + len(part)}
		}
		findings := RedactFindings(diag.Findings{
			{Range: findRange("=" + value).From(1), Message: `invalid text "` + value + `"`},
			{Range: findRange("BOGUS"), Fix: []diag.Edit{{Range: findRange("BOGUS"), Text: "PORT"}}},
			{Range: findRange("OTHER"), Fix: []diag.Edit{{Range: findRange("OTHER"), Text: "PORT"}}},
		})
		if actual := findings[0]; actual.Range.Text() != Placeholder || actual.Message != `invalid text "[withheld]"` {
			t.Errorf("finding on the secret: range %q, message %q", actual.Range.Text(), actual.Message)
		}
		if line, column := findings[1].Range.Position(); line != 2 || column != 30 || findings[1].Fix != nil {
			t.Errorf("finding after the secret: position %d:%d, fix %v; expected 2:30 and no fix", line, column, findings[1].Fix)
		}
		if findings[2].Range.File != file || len(findings[2].Fix) != 1 {
			t.Errorf("finding on another line was changed: %+v", findings[2])
		}
	}
}

func TestRedactQuotation_SecretOnContinuationLine(t *testing.T) {
	file := diag.Decode("maui.cfg", "SERVERHOST head\nAMCFG[bank] CSKEY=\\\nhunter1 PORT=1\n")
	lastLine := file.FullRange().From(len(file.Text) - 2)
	if actual, expected := RedactQuotation("hunter1 PORT=1", lastLine), "[withheld] PORT=1"; actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

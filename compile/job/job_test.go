package job

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

func newScriptFile(text string) *diag.File { return diag.NewFile("job.pbs", []byte(text)) }

func TestParseCommandLine_Options(t *testing.T) {
	for line, expected := range map[string]string{
		"qsub -q long -l walltime=90,mem=4GB run.pbs": "qsub -q long -l walltime=00:01:30,mem=4gb",
		"-qlong -hI -lnodes=2:ppn=8 -l procs=3":       "qsub -q long -l nodes=2:ppn=8 -l procs=3 -h -I",
		"-l mem=1.5gb -l mem=2gb":                     "qsub -l mem=2gb",
		"-l ncpus=4:gpus=2":                           "qsub -l ncpus=4:gpus=2",
		"-l gpus=2":                                   "qsub -l gres=gpus:2",
		"-W group_list=phys@head -W x=QOS:high":       "qsub -W group_list=phys -W x=QOS:high",
		"-t 1-4,9%2 -r n":                             "qsub -t 1-5%2 -r n",
		`-A "it's $(mine)"`:                           `qsub -A 'it'\''s $(mine)'`,
		"-l Mem=1gb -j x":                             "qsub -l Mem=1gb -j x",
		"-l nodes=1 walltime=10":                      "belongs to no option",
		"–q long":                                     "typographic dash",
		"-q 'long":                                    "not closed",
	} {
		request, err := ParseCommandLine(newScriptFile(line).FullRange())
		if err != nil && !strings.Contains(err.Error(), expected) || err == nil && request.String() != expected {
			t.Errorf("%s: actual %v, %v; expected %s", line, request, err, expected)
		}
	}
}

func TestParseScript_Directives(t *testing.T) {
	for _, test := range []struct{ script, request, findings string }{
		{"#!/bin/sh\n\n  #PBS -q a # the usual\n##PBS -q b\n#PBS -l mem=1gb,\\\nnodes=2\nrun\n", "qsub -q a -l mem=1gb,nodes=2", ""},
		{"#PBS -q a # not -q b\n", "qsub -q b", "directive-overridden b"},
		{"#PBS -q a # don't\n", "qsub", "directive-refused #PBS -q a # don't"},
		{"cd x\n#PBS -q a\n", "qsub", "directive-ignored #PBS -q a"},
		{"cat >next <<END\n#PBS -q a\nEND\n", "qsub", ""},
		{"#PBS –q a\n", "qsub", "directive-ignored –q"},
		{"#pbs -q a\n", "qsub", "directive-ignored #pbs"},
		{"#PBS -l nodes=1 mem=1gb\n", "qsub -l nodes=1", "directive-ignored mem=1gb"},
		{"#PBS -q a\r\n#PBS -h\r\n", "qsub -q a -h", "script-format-refused #PBS -q a"},
		{"\ufeff#PBS -q a\n", "qsub -q a", "script-format-refused #PBS -q a"},
		{"#PBS -l nodes=1,ppn=4\n", "qsub -l nodes=1 -l ppn=4", "unknown-resource ppn"},
		{"#PBS -l walltime=2h\n", "qsub -l walltime=2h", "directive-refused 2h"},
		{"#PBS -l walltime=2h\n#PBS -l walltime=60\n", "qsub -l walltime=00:01:00", "directive-refused 2h"},
		{"#PBS -l select=2:ncpus=8\n#PBS -l place=free\n", "qsub -l select=2:ncpus=8 -l place=free", "pbs-pro-script 2:ncpus=8"},
	} {
		test.script = strings.Replace(test.script, "#PBS –", "#"+strings.Repeat(" ", asciiPrefixLength)+"\n#PBS –", 1)
		var log policy.StatementLog
		request := ParseScript(newScriptFile(test.script), &log)
		var findings []string
		for _, entry := range log {
			if entry.Rule != "" {
				findings = append(findings, fmt.Sprint(entry.Rule, " ", entry.Range.Text()))
			}
		}
		if actual := strings.Join(findings, "; "); actual != test.findings || request.String() != test.request {
			t.Errorf("%q: actual %s with %q, expected %s with %q", test.script, request, actual, test.request, test.findings)
		}
	}
}

func TestParseArgsWithScript_ArgumentsOverrideDirectives(t *testing.T) {
	request, err := ParseArgsWithScript([]string{"-l", "mem=2gb"}, newScriptFile("#PBS -q a -l mem=1gb\n"), nil)
	if err != nil || request.String() != "qsub -q a -l mem=2gb" {
		t.Errorf("actual %v, %v", request, err)
	}
}

func TestParseCommandLine_RoundTripsQuotedText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		request := &policy.Request{Queue: rapid.StringMatching(`[!"$-?A-~]{0,15}`).Draw(t, "queue"), Account: rapid.StringOf(rapid.RuneFrom([]rune("a '\"\\\n$-"))).Draw(t, "account")}
		parsed, err := ParseCommandLine(newScriptFile(request.String()).FullRange())
		if err != nil || !slices.Equal(parsed.Args(), request.Args()) {
			t.Fatalf("%s is parsed back as %v, %v", request, parsed, err)
		}
	})
}

func TestParseScript_RangesStayInFile(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\n#PBS ", "-l ", "-W ", "-t ", "-", " ", "nodes", "x", "=", ",", "'", `"`, `\`, "\n", "\r", "[", "1", "–", "%"})
	rapid.Check(t, func(t *rapid.T) {
		file := newScriptFile("#PBS " + strings.Join(rapid.SliceOf(pieces).Draw(t, "script"), ""))
		var log policy.StatementLog
		ParseScript(file, &log)
		for _, entry := range log {
			if source := entry.Range; source.File != file || source.Start > source.End || source.End > len(file.Text) {
				t.Fatalf("%+v is outside the script", entry)
			}
		}
	})
}

func TestParseScript_MatchesRecordedQsub(t *testing.T) {
	recording, err := os.ReadFile("testdata/directives-4.2.10.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSuffix(string(recording), "\n"), "\n")[1:] {
		expected, directive, _ := strings.Cut(line, "\t")
		request := ParseScript(newScriptFile("#"+strings.Repeat(" ", asciiPrefixLength)+"\n#PBS "+directive+"\n"), nil)
		if isAccepted := len(request.Errors) == 0; isAccepted != (expected == "accepted") {
			t.Errorf("%s: expected %s, actual errors %+v", directive, expected, request.Errors)
		}
	}
}

package mauicfg

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
)

func parseText(text string) File { return Parse(diag.NewFile("maui.cfg", []byte(text))) }

func TestParse_SplitsStatements(t *testing.T) {
	// Each statement is "name|index|rest", followed by its flags.
	for text, expected := range map[string]string{
		"# comment\n\nDEFERTIME\t60 # seconds\r\n": "DEFERTIME||60",
		"DEFERTIME = 60":            "DEFERTIME||60",
		"USERCFG[ ana ] MAXJOB=2":   "USERCFG|ana|MAXJOB=2",
		"USERCFG[a b] MAXJOB=2":     "USERCFG|a|b] MAXJOB=2 unclosed",
		" ADMIN1 root":              "ADMIN1||root indented",
		"\ufeffADMIN1 root":         "ADMIN1||root indented",
		"ADMIN1 a\\\nb\nLOGLEVEL 3": "ADMIN1||a  b backslash;LOGLEVEL||3",
		"ADMIN1 a\\\n#b":            "ADMIN1||a  #b backslash",
		"ADMIN1 aéb":                "ADMIN1||a  b non-ASCII",
	} {
		var statements []string
		for _, s := range parseText(text).Statements {
			summary := s.Name.Text + "|" + s.Index.Text + "|" + s.Rest.Text
			for flag, isSet := range map[string]bool{"unclosed": s.Unclosed, "indented": s.Indented, "backslash": s.Backslashes != nil, "non-ASCII": s.NonASCII != nil} {
				if isSet {
					summary += " " + flag
				}
			}
			statements = append(statements, summary)
		}
		if actual := strings.Join(statements, ";"); actual != expected {
			t.Errorf("%q: %q, expected %q", text, actual, expected)
		}
	}
}

func TestParse_FindsIncludes(t *testing.T) {
	for text, expected := range map[string]string{
		"#INCLUDE a.cfg\n":             "a.cfg true",
		"# see #INCLUDE b.cfg first\n": "b.cfg true",
		"#INCLUDE c.cfg":               "c.cfg false",
		"#include d.cfg\n#INCLUDE\n":   "",
	} {
		actual := ""
		for _, include := range parseText(text).Includes {
			actual += fmt.Sprint(include.Name, " ", include.Terminated)
		}
		if actual != expected {
			t.Errorf("%q: %q, expected %q", text, actual, expected)
		}
	}
}

func TestParse_MasksSecretKeys(t *testing.T) {
	statement := parseText("CLIENTCFG[AM:bank] CSKEY=sesame\n").Statements[0]
	if !statement.Secret || strings.Contains(statement.Text+statement.Range.File.Text, "sesame") {
		t.Errorf("the key is visible in %q", statement.Range.File.Text)
	}
}

func TestParseAttributes_Forms(t *testing.T) {
	// Each attribute is "name|subscript|comparison|value", or its text if it assigns nothing.
	for text, expected := range map[string]string{
		"USERCFG[a] MAXJOB=2,4 QDEF+=hi x":      "MAXJOB|||2,4;QDEF|||hi;x",
		"CLASSCFG[q] MAXJOB[USER]=1":            "MAXJOB|USER||1",
		"SRCFG[r] MAXTIME<=60":                  "MAXTIME||<=|60",
		"NODECFG[n] PRIORITYF='- LOAD' SPEED=2": "PRIORITYF|||'- LOAD';SPEED|||2",
		"NODECFG[n] SPEED=2 PRIORITYF='- LOAD'": "SPEED|||2;PRIORITYF|||'-;LOAD'",
	} {
		statement := parseText(text).Statements[0]
		var summaries []string
		for _, attribute := range ParseAttributes(statement.Name.Text, statement.Rest) {
			summary := attribute.Text
			if attribute.Assigns {
				summary = strings.Join([]string{attribute.Name.Text, attribute.Subscript.Text, attribute.Comparison.Text, attribute.Value.Text}, "|")
			}
			summaries = append(summaries, summary)
		}
		if actual := strings.Join(summaries, ";"); actual != expected {
			t.Errorf("%q: %q, expected %q", text, actual, expected)
		}
	}
}

func TestParse_MaskKeepsLineStructure(t *testing.T) {
	for text, expected := range map[string]string{
		"RMCFG[a] CSKEY=abc\\\n TYPE=PBS":  "RMCFG[a] CSKEY=*** TYPE=PBS",
		"AMCFG[a] CSKEY=\\\r\n abc PORT=1": "AMCFG[a] CSKEY= *** PORT=1",
		"AMCFG[a] CSKEY=abc#old words":     "AMCFG[a] CSKEY=***",
		"# key=\\\nLOGLEVEL 3":             "LOGLEVEL 3",
	} {
		var statements []string
		for _, statement := range parseText(text).Statements {
			statements = append(statements, strings.Join(strings.Fields(statement.Text), " "))
		}
		if actual := strings.Join(statements, ";"); actual != expected {
			t.Errorf("%q: %q, expected %q", text, actual, expected)
		}
	}
}

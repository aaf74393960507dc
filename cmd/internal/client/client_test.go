package client

import (
	"strings"
	"testing"
	"time"
)

func TestRunQuery_PassesArgumentsVerbatim(t *testing.T) {
	const argument = `$HOME; "a b" *`
	cluster := Cluster{Run: NewRunner(time.Minute)}
	if actual, err := cluster.RunQuery(t.Context(), "echo", argument); err != nil || actual != argument+"\n" {
		t.Errorf("output %q, error %v", actual, err)
	}
}

func TestRunQuery_ErrorNamesCause(t *testing.T) {
	for _, test := range []struct {
		timeout           time.Duration
		command, expected string
	}{
		{timeout: 10 * time.Millisecond, command: "sleep 60", expected: "no answer in 10ms"},
		{timeout: time.Minute, command: "false", expected: "exit status 1"},
		{timeout: time.Minute, command: "no-such-program", expected: "not on PATH"},
	} {
		words := strings.Fields(test.command)
		cluster := Cluster{Run: NewRunner(test.timeout)}
		if _, err := cluster.RunQuery(t.Context(), words[0], words[1:]...); err == nil || !strings.Contains(err.Error(), test.expected) {
			t.Errorf("%s: actual error %v, expected %q", test.command, err, test.expected)
		}
	}
}

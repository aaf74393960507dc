package rawstate

import (
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

func formatDifferences(differences []Difference) string {
	var lines []string
	for _, difference := range differences {
		lines = append(lines, difference.String())
	}
	return strings.Join(lines, "; ")
}

func TestCompare_Cases(t *testing.T) {
	for name, test := range map[string]struct {
		before, after client.Configuration
		expected      string
	}{
		"run-time attribute": {
			before: client.Configuration{Server: "set server next_job_number = 1\n"},
			after:  client.Configuration{Server: "set server next_job_number = 2\n"},
		},
		"attribute outside the catalogue": {
			before:   client.Configuration{Server: "set server vendor_option = a\n"},
			expected: `server: vendor_option is unset, expected "a"`,
		},
		"continuation lines": {
			before:   client.Configuration{Server: "set server comment = a\nset server comment += b\nc\n"},
			after:    client.Configuration{Server: "set server comment = a\n"},
			expected: `server: comment is "a", expected "a,b\nc"`,
		},
		"order of a sorted list": {
			before: client.Configuration{Server: "set server acl_hosts = a\nset server acl_hosts += b\n"},
			after:  client.Configuration{Server: "set server acl_hosts = b\nset server acl_hosts += a\n"},
		},
		"secret in a long value": {
			after:    client.Configuration{Server: "set server comment = gold://admin:" + strings.Repeat("x", 80) + "@bank\n"},
			expected: `server: comment is "gold://[withheld]@bank", expected unset`,
		},
		"secret that extends to the end of the line": {
			before:   client.Configuration{Server: "set server comment = wiki\nset server mail_from = password:\n"},
			after:    client.Configuration{Server: "set server comment = password: hunter\nset server mail_domain = a\nset server mail_from = b\n"},
			expected: `server: comment is [withheld], expected "wiki"; server: mail_domain is "a", expected unset; server: mail_from is "b", expected [withheld]`,
		},
		"missing queue": {
			before:   client.Configuration{Server: "create queue a\nset queue a enabled = True\n"},
			expected: "queue a is missing",
		},
		"node state": {
			before:   client.Configuration{Nodes: "n1\n     state = free\n\nn2\n     state = free\n"},
			after:    client.Configuration{Nodes: "n1\n     state = down\n\nn2\n     state = down,offline\n"},
			expected: `node n2: state is "offline", expected unset`,
		},
	} {
		actual := formatDifferences(Compare(Parse(test.before), Parse(test.after)))
		if actual != test.expected {
			t.Errorf("%s: the differences are %q, expected %q", name, actual, test.expected)
		}
		if redacted := secret.Redact(actual); redacted != actual {
			t.Errorf("%s: Redact changes %q to %q", name, actual, redacted)
		}
	}
}

func TestCompareAfterSteps_Cases(t *testing.T) {
	const queue = "create queue a\nset queue a acl_users = ann\n"
	addUser := plan.Step{Verb: qmgr.Set, Scope: schema.Queue, Object: "a", Attribute: "acl_users", Operator: qmgr.Add, Value: policy.Text("bob")}
	deleteQueue := plan.Step{Verb: qmgr.Delete, Scope: schema.Queue, Object: "a"}
	for name, test := range map[string]struct {
		step            plan.Step
		isRetained      bool
		after, expected string
	}{
		"added item":      {step: addUser, after: queue + "set queue a acl_users += bob\n"},
		"missing item":    {step: addUser, after: queue, expected: `queue a: acl_users is "ann", expected "ann,bob"`},
		"side effect":     {step: addUser, after: queue + "set queue a acl_users += bob\nset queue a enabled = True\n", expected: `queue a: enabled is "True", expected unset`},
		"deleted queue":   {step: deleteQueue},
		"failed deletion": {step: deleteQueue, after: queue, expected: "queue a exists"},
		"retained queue":  {step: deleteQueue, isRetained: true, after: queue},
	} {
		retained := map[Key]bool{NewStepKey(test.step): test.isRetained}
		differences := CompareAfterSteps(client.Configuration{Server: queue}, client.Configuration{Server: test.after}, []plan.Step{test.step}, retained)
		if actual := formatDifferences(differences); actual != test.expected {
			t.Errorf("%s: the differences are %q, expected %q", name, actual, test.expected)
		}
	}
}

package typecheck

import (
	"fmt"
	"strings"
	"testing"
)

// formatNodes returns nodes on one line, in policy syntax. A raw setting is written as NAME:VALUE.
func formatNodes(nodes []*OutputNode) string {
	var items []string
	for _, node := range nodes {
		heading := strings.TrimSpace(node.Key + " " + node.Name)
		switch {
		case node.IsList:
			items = append(items, heading+" = ["+strings.Join(node.Terms, ", ")+"]")
		case node.Terms != nil:
			items = append(items, heading+" = "+node.Terms[0])
		default:
			for _, raw := range node.Settings {
				heading += fmt.Sprint(" ", raw.Name, ":", raw.Value)
			}
			if len(node.Items) > 0 {
				heading += " { " + formatNodes(node.Items) + " }"
			}
			items = append(items, heading)
		}
	}
	return strings.Join(items, ", ")
}

func TestUnparseIntent_ShowsResolvedDeclarations(t *testing.T) {
	for name, test := range map[string]struct{ text, expected string }{
		"template chain": {
			text:     "template a { priority = 1, max { nodes = 2 } }, template b extends a { priority = 2 }, queue q extends b { max { cores = 4 } }",
			expected: "queue q { max { nodes = 2, cores = 4 }, priority = 2 }",
		},
		"none clears an inherited block": {
			text:     "template a { max { nodes = 2 }, priority = 1 }, queue q extends a { max = none }",
			expected: "queue q { priority = 1 }",
		},
		"a runs_on list replaces an inherited block": {
			text:     "template a { runs_on { hosts = n1 } }, queue q extends a { runs_on = n }",
			expected: "queue q { runs_on = [n] }",
		},
		"a raw setting replaces that of the template": {
			text:     "template a { torque { kill_delay = 1 } }, queue q extends a { torque { kill_delay = 2 } }",
			expected: "queue q { torque kill_delay:2 }",
		},
		"a host block starts from its class": {text: "host n1 { gpus = 2 }", expected: `host "n1" { cores = 8, gpus = 2 }`},
		"limits do not leak between users": {
			text:     "user a { limit { jobs = 2 } }, user default { limit { cores = unlimited } }",
			expected: "user a { limit { jobs = 2 } }, user default { limit { cores = unlimited } }",
		},
		"weights keep their order": {text: "priority { user = 2, queue_time = 1 }", expected: "priority { user = 2, queue_time = 1 }"},
		"Maui statements of one name are merged": {
			text:     "maui { RMCFG head { TYPE = PBS } }, maui { RMCFG head { PORT = 15001 } }",
			expected: "maui { RMCFG head TYPE:PBS PORT:15001 }",
		},
		"jobs inherit from their test": {
			text:     `test "t" { user = ana, job a { submit = "-q q" }, expect { runnable = true } }`,
			expected: `test "t" { job a { submit = "-q q", user = ana }, expect { runnable = true } }`,
		},
	} {
		intent, findings := checkText(test.text)
		const baseDeclarationCount = 2
		if actual := formatNodes(UnparseIntent(intent)[baseDeclarationCount:]); len(findings) > 0 || actual != test.expected {
			t.Errorf("%s: actual %s with %v, expected %s", name, actual, findings, test.expected)
		}
	}
}

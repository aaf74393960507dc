package lang

import (
	"strings"
	"testing"
)

func TestFindTokenAt_RolesInIncompleteText(t *testing.T) {
	type result struct {
		text, key, block string
		role             Role
	}
	// "|" marks the offset.
	for text, expected := range map[string]result{
		"que|ue q {":              {text: "queue", key: "queue", role: KeyRole},
		"queue q extends t| {}":   {text: "t", key: "queue", role: ParentRole},
		"queue q {\n  qos = |":    {key: "qos", block: "queue", role: ValueRole},
		"queue q { max { | } }":   {block: "max", role: KeyRole},
		`nodes n { hosts = "n|1 `: {text: "n1 ", key: "hosts", block: "nodes", role: ValueRole},
	} {
		context, ok := FindTokenAt(newFile(strings.Replace(text, "|", "", 1)), strings.Index(text, "|"))
		actual := result{text: context.Text, key: context.Key, role: context.Role}
		if context.Block != nil {
			actual.block = context.Block.Key
		}
		if !ok || actual != expected {
			t.Errorf("%q: %+v, expected %+v", text, actual, expected)
		}
	}
}

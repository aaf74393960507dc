package siteload

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLoadValidated_Errors(t *testing.T) {
	const nodes = "nodes n { hosts = n1, cores = 2 }\n"
	const cluster = "cluster c { server = head, default_queue = q }\n" + nodes
	const oversizedQueue = "queue q { default { nodes = 8 } }"
	for _, test := range []struct {
		text     string
		force    bool
		expected error
	}{
		{text: cluster + "queue q {}"},
		{text: cluster + oversizedQueue, expected: ErrInvalidSite},
		{text: cluster + oversizedQueue, force: true},
		{text: cluster + "queue q { typo = 1 }", force: true, expected: ErrInvalidSite},
		{text: "cluster c { server = head, targets = [slurm] }\n" + nodes + "queue q {}", force: true, expected: errSlurmOnly},
	} {
		path := filepath.Join(t.TempDir(), "site.qp")
		if err := os.WriteFile(path, []byte(test.text), 0o600); err != nil {
			t.Fatal(err)
		}
		var stderr strings.Builder
		_, err := Loader{Command: "build", Stderr: &stderr}.LoadValidated([]string{path}, test.force)
		if !errors.Is(err, test.expected) || strings.Contains(stderr.String(), "error[") != errors.Is(err, ErrInvalidSite) {
			t.Errorf("%s\nwith force %t: actual %v, expected %v; printed:\n%s", test.text, test.force, err, test.expected, &stderr)
		}
	}
}

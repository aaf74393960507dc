package slurm

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy/hostlist"
)

// FormatHostList returns a host list that keeps the order of hosts. It compresses only names that end in a number,
// because Slurm 22.05 accepts nothing after the last bracket.
func FormatHostList(hosts []string) string {
	var patterns []string
	for len(hosts) > 0 {
		runLength := slices.IndexFunc(hosts, func(host string) bool { // Slurm reads the number as 32 bits
			digitCount := len(host) - len(strings.TrimRight(host, scan.Digits))
			return digitCount == 0 || digitCount > 9
		})
		if runLength < 0 {
			runLength = len(hosts)
		}
		runLength = max(runLength, 1)
		patterns = append(patterns, hostlist.Compress(hosts[:runLength]))
		hosts = hosts[runLength:]
	}
	return strings.Join(patterns, ",")
}

package verify

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/policy/policytest"
)

// BenchmarkTests runs tests of each kind, all different, on a site of 5,000 nodes.
func BenchmarkTests(b *testing.B) {
	for _, kind := range []struct{ name, body string }{
		{"one_job", `submit = "-q long%[2]d -l nodes=2:ppn=8", user = user%04[1]d, expect { runs_on = [rack%[2]d] }`},
		{"schedule", `user = user%04[1]d, job a { submit = "-q short%[2]d -l nodes=32" }, job b { submit = "-q long%[2]d", after = 1m }, expect { order = [a, b] }`},
		{"all_jobs", `all_jobs { users = [user%04[1]d], queues = [long%[2]d] }, expect { runs_on = [rack%[2]d] }`},
	} {
		for _, count := range []int{100, 1000} {
			b.Run(fmt.Sprintf("%s/%d", kind.name, count), func(b *testing.B) {
				var text strings.Builder
				for i := range count {
					fmt.Fprintf(&text, "test \"t%[1]d\" { "+kind.body+" }\n", i, i%5)
				}
				for b.Loop() {
					runner, tests := loadRunner(b, policytest.GenerateLargePolicy(100)+text.String())
					for _, test := range tests {
						if result := runner.Run(test); result.Status() != Passed {
							b.Fatal(result.Failures, result.Limitations)
						}
					}
				}
			})
		}
	}
}

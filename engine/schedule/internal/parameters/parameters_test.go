package parameters_test

import (
	"testing"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/parameters"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
	"github.com/qpolicy/qpolicy/policy"
)

func TestReadValues_StarvationTimeoutCoversDeferral(t *testing.T) {
	for line, expected := range map[string]policy.Duration{
		"":                   2*policy.Day + policy.Hour,
		"DEFERTIME 0":        2 * policy.Day,
		"DEFERTIME INFINITY": 2*policy.Day + policy.Week,
	} {
		config := maui.New(scheduletest.ReadCluster(map[string]string{"nodes": "n1 np=4\n", "maui.cfg": line + "\n"}))
		if actual := parameters.ReadValues(config).StarvationTimeout; actual != int64(expected) {
			t.Errorf("%q: actual %d, expected %d", line, actual, expected)
		}
	}
}

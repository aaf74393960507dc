package mom

import (
	"testing"

	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/policy"
)

func TestFormatConfig_NewlineInExplanation(t *testing.T) {
	settings := policy.Settings{{Name: "$loglevel", Value: policy.Int(1), Explanation: "first\n$loglevel 7"}}
	const expected = emit.Header + "# first $loglevel 7\n$loglevel 1\n"
	if actual := formatConfig(settings); actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

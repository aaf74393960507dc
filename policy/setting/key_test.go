package setting_test

import (
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

func TestKey_AppliesDefaultOnlyInGet(t *testing.T) {
	key := setting.Maui.DeferTime
	for name, test := range map[string]struct {
		settings      policy.Settings
		expectedValue policy.Duration
		expectedIsSet bool
	}{
		"unset":       {nil, policy.Hour, false},
		"set to zero": {policy.Settings{key.NewSetting(0, diag.Range{})}, 0, true},
		"other index": {policy.Settings{key.WithIndex("1").NewSetting(5, diag.Range{})}, policy.Hour, false},
	} {
		if actual := key.Get(test.settings); actual != test.expectedValue {
			t.Errorf("%s: Get = %v, expected %v", name, actual, test.expectedValue)
		}
		if value, isSet := key.Lookup(test.settings); value != 0 || isSet != test.expectedIsSet {
			t.Errorf("%s: Lookup = %v, %t; expected 0, %t", name, value, isSet, test.expectedIsSet)
		}
	}
}

package accounting

import (
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/toslurm/translation/translationtest"
)

func TestLower_WarnsOfHiddenLimits(t *testing.T) {
	for text, isHidden := range map[string]bool{
		"queue q { max { gpus = 4 } }\naccount a { max { gpus = 2 } }":                       true,
		"queue q { max { gpus = 1 } }\naccount a { max { gpus = 2 } }":                       false,
		"queue q { min { gpus = 1 } }\nqos x { min { gpus = 2 } }":                           true,
		"qos x { max { nodes = 2 } }\nqos y { max { nodes = 1 } }":                           false,
		"qos x { limit_per_user { jobs = 9 } }\naccount a { limit_per_user { jobs = 2 } }":   true,
		"queue q {}\nuser default { limit { cores = 16 } }\naccount a { max { cores = 2 } }": false,
	} {
		if result := Lower(translationtest.NewState(t, text)); len(result.HiddenLimits) > 0 != isHidden {
			t.Errorf("%s: the findings are %v", text, result.HiddenLimits)
		}
	}
}

func TestLower_AccountNames(t *testing.T) {
	for declarations, expected := range map[string]string{
		"account b { parent = a }\naccount a {}": "a b",
		"account Lab {}\naccount lab {}":         "lab_2 lab",
		"account root {}":                        "root_2",
		"account a {}\nuser u { account = a }\nuser v { account = c }\ngroup g { account = c }": "a c",
	} {
		state := translationtest.NewState(t, declarations)
		Lower(state)
		var actual []string
		for _, project := range state.Output.Accounting.Projects {
			actual = append(actual, project.Account)
		}
		if strings.Join(actual, " ") != expected {
			t.Errorf("%s: actual %v, expected %s", declarations, actual, expected)
		}
	}
}

func TestLower_EnforcedOnlyIfNeeded(t *testing.T) {
	for declarations, expected := range map[string]bool{
		"queue q { max { walltime = 1h } }":   false,
		"queue q { limit { jobs = 2 } }":      true,
		"user default { limit { jobs = 2 } }": true,
		"qos fast {}":                         true,
	} {
		state := translationtest.NewState(t, declarations)
		Lower(state)
		if actual := state.Output.Accounting.Enforced; actual != expected || state.Output.Parameters.Has("AccountingStorageEnforce") != expected {
			t.Errorf("%s: Enforced is %t, expected %t; the parameters are %v", declarations, actual, expected, state.Output.Parameters)
		}
	}
}

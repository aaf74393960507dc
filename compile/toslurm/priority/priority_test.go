package priority

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/toslurm/translation/translationtest"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

func TestLower_UserPrioritiesAndShares(t *testing.T) {
	const fairshare = "fairshare { usage = cores }\npriority { user_share = 1 }\n"
	// Each value is the priority and the shares of ann, of bob, and of the unnamed users.
	for declarations, expected := range map[string]string{
		"user ann { priority = 5 }\nuser bob { priority = 2 }":           "5/0 2/0 0/0",
		"user ann { priority = 5 }\nuser bob { priority = -2 }":          "7/0 0/0 2/0",
		"priority { user = 10 }\nuser ann { priority = 5 }\nuser bob {}": "50/0 0/0 0/0",
		fairshare + "user ann { share = 25% }\nuser bob {}":              "0/2500 0/100 0/100",
	} {
		state := translationtest.NewState(t, declarations)
		accounting := &state.Output.Accounting
		accounting.Users = []*slurm.Credential{{Name: "ann"}, {Name: "bob"}}
		accounting.DefaultUser.Name = policy.Default
		Lower(state, nil)
		var actual []string
		for _, user := range []*slurm.Credential{accounting.Users[0], accounting.Users[1], &accounting.DefaultUser} {
			actual = append(actual, fmt.Sprintf("%d/%d", user.Priority, user.Values.Fairshare.Value))
		}
		if strings.Join(actual, " ") != expected {
			t.Errorf("%s: actual %v, expected %s", declarations, actual, expected)
		}
	}
}

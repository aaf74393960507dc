package generated_test

import (
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/sbatch"
	engineslurm "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/policy"
)

const site = `cluster c { server = head, default_queue = entry, targets = [slurm] }
nodes cpu { hosts = "n[1-8]", cores = 4, memory = 8GiB }
route entry { to = [private, short, long] }
queue private { allow { users = [ann], groups = [vision] } }
queue short { max { walltime = 1h } }
queue long { min { walltime = 2h }, max { walltime = 7d }, route_only = true }
queue open { max { walltime = 7d } }
account grant { members = [ann], max { cores = 2 } }
group default { limit { cores = 30 } }
reservation owned { hosts = n1, allow { users = [ann] } }
reservation nights { hosts = n2, hours = 20:00..06:00, allow { users = [bob] } }
reservation second { hosts = n3, allow { users = [cho] } }
reservation third { hosts = n4, allow { users = [cho] } }
reservation outage { hosts = n5, from = "2035-03-05 08:00", until = "2035-03-06 08:00", allow { nobody = true } }
`

func TestEvaluate_GeneratedSite(t *testing.T) {
	model := engineslurm.New(sitetest.LoadPolicy(t, site).Slurm)
	// Each key is a user, a secondary group and the arguments. Each value is the outcome, and the partition or the deciding text.
	for call, expected := range map[string]string{
		"ann staff":                           "runs private",
		"dan vision":                          "runs private",
		"dan staff -t 60":                     "runs short",
		"dan staff -t 120":                    "runs long",
		"dan staff -t 90":                     "rejected route entry",
		"dan staff -p long -t 120":            "rejected queue long",
		"dan staff -p private":                "rejected users = [ann]",
		"dan staff -p short -t 61":            "rejected walltime = 1h",
		"ann staff -A grant -n 2":             "runs private",
		"ann staff -A grant -n 3":             "rejected cores = 2",
		"dan staff -A grant":                  "rejected cluster c",
		"dan staff -p open -n 31":             "rejected cores = 30",
		"ann staff -p open -w n1":             "runs open",
		"dan staff -p open -w n1":             "pends reservation owned",
		"dan staff -p open -w n2 -t 13:00:00": "runs open",
		"dan staff -p open -w n2 -t 15:00:00": "pends reservation nights",
		"cho staff -p open -w n4":             "unknown reservation third",
		"dan staff -p open -w n5":             "runs open",
	} {
		words := strings.Fields(call)
		request, err := sbatch.ParseArgs(words[2:], nil)
		if err != nil {
			t.Fatal(err)
		}
		request.Identity = policy.Identity{User: words[0], Groups: []string{"users", words[1]}}
		verdict := model.Evaluate(request)
		subject := verdict.Reason.Range.Text()
		if verdict.Outcome == engineslurm.Runs {
			subject = verdict.Partition.Name
		}
		if actual := verdict.Outcome.String() + " " + subject; actual != expected {
			t.Errorf("%s: %q (%s), expected %q", call, actual, verdict.Reason.Message, expected)
		}
	}
}

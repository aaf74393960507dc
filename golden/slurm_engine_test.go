package golden

import (
	"math/rand/v2"
	"testing"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/sbatch"
	engineslurm "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/golden/slurmtest"
	"github.com/qpolicy/qpolicy/policy"
)

// submission is one call of sbatch, by a user of the lab.
type submission struct {
	policy.Identity
	options []string
}

// listRandomSubmissions returns count sbatch calls with random partitions, accounts, QOS and sizes, the same on every run. It
// adds their submitters to lab: the user "unlisted" and, unless site targets Torque, ann, bob and cho.
func listRandomSubmissions(t *testing.T, lab *slurmtest.Lab, site *compile.Site, count int) (submissions []submission) {
	t.Helper()
	random := rand.New(rand.NewPCG(3, 4))
	drawOne := func(from ...string) string { return from[random.IntN(len(from))] }
	accounts, qosNames := []string{"missing"}, []string{"missing"}
	for _, association := range site.Slurm.Database.Associations {
		accounts = append(accounts, association.Account)
	}
	for _, qos := range site.Slurm.Database.QOS {
		qosNames = append(qosNames, qos.Name)
	}
	identities := []policy.Identity{{User: "unlisted", Groups: []string{"others"}}}
	if !site.RunsTorque() { // the other sites have users of these names, with other groups
		for _, name := range []string{"ann", "bob", "cho"} {
			identities = append(identities, policy.Identity{User: name, Groups: []string{drawOne("staff", "students")}})
		}
	}
	for _, identity := range identities {
		lab.AddUser(t, identity.User, identity.Groups...)
	}
	for range count {
		call := submission{Identity: identities[random.IntN(len(identities))]}
		for _, option := range []string{
			"--partition=" + drawOne(site.Intent.Queues.Names()...),
			"--account=" + drawOne(accounts...),
			"--qos=" + drawOne(qosNames...),
			"--time=" + drawOne("10", "60", "61", "1-0", "1-1", "7-0"),
			drawOne("--nodes=", "--ntasks=", "--cpus-per-task=") + drawOne("1", "2", "4", "5", "9"),
			drawOne("--mem=1G", "--mem=20G", "--mem-per-cpu=500", "--gres=gpu:1", "--gres=gpu:3", "--gpus=5"),
		} {
			if random.IntN(3) == 0 {
				call.options = append(call.options, option)
			}
		}
		submissions = append(submissions, call)
	}
	return submissions
}

// checkSlurmEngine fails the test if the Slurm engine's verdict on call is known, and differs from actual, the answer of real
// Slurm. It compares acceptance and, only if the engine says that the job runs, the partition and that Slurm finds hosts. It
// returns the engine's outcome.
func checkSlurmEngine(t *testing.T, model *engineslurm.Engine, call submission, actual slurmtest.Job) engineslurm.Outcome {
	t.Helper()
	request, err := sbatch.ParseArgs(call.options, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Identity = call.Identity
	verdict := model.Evaluate(request)
	isPredicted := verdict.IsAccepted() == (actual.ID != "")
	if verdict.Outcome == engineslurm.Runs {
		isPredicted = isPredicted && actual.Hosts != nil && actual.Partition == verdict.Partition.Name
	}
	if !isPredicted && verdict.Outcome != engineslurm.Unknown {
		t.Errorf("%s of %v: %s: the Slurm engine says %q (%s), and Slurm:\n%s", call.User, call.Groups, request, verdict.Outcome, verdict.Reason.Message, actual.Output)
	}
	return verdict.Outcome
}

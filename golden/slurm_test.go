package golden

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	engineslurm "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/engine/verify"
	"github.com/qpolicy/qpolicy/golden/slurmtest"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

var randomJobs = flag.Int("slurm-jobs", 8, "how many random jobs to compare with real Slurm on each site")

// TestSlurmExamples submits each test block of one job, and random jobs, to real Slurm. It must do what the Slurm
// engine says, and what Torque and Maui do unless MIGRATION.md lists the difference.
func TestSlurmExamples(t *testing.T) {
	t.Parallel()
	lab := slurmtest.Start(t)
	files, _ := filepath.Glob("../examples/*/*.qp")
	for i, file := range files {
		files[i] = filepath.Dir(file)[len("../"):]
	}
	for _, directory := range append(slices.Compact(files), routesSite, "golden/testdata/accounts", "golden/testdata/direct") {
		t.Run(filepath.Base(directory), func(t *testing.T) { compareWithSlurm(t, lab, directory) })
	}
}

// compareWithSlurm boots the site in directory on real Slurm, and submits its single-job tests and random jobs. It fails the
// test if Slurm differs from the Slurm engine, or from Torque and Maui in a way that MIGRATION.md does not list. It also fails
// if the Slurm engine says that no job runs, or is unknown for over a quarter of them.
func compareWithSlurm(t *testing.T, lab *slurmtest.Lab, directory string) {
	t.Helper()
	site, err := loadSite(t, directory).WithSlurmTarget()
	if err != nil {
		t.Fatal(err)
	}
	site.Slurm.Releases = slurm.Releases{Oldest: lab.GetRelease(t), Newest: lab.GetRelease(t), IsStated: true}
	model := engineslurm.New(site.Slurm)
	torqueModel, evaluations, statedCount := listTorqueEvaluations(t, site)
	submissions := addUsers(t, lab, evaluations)
	randomCount := *randomJobs
	if len(evaluations) == 0 {
		randomCount *= 3
	}
	submissions = append(submissions, listRandomSubmissions(t, lab, site, randomCount)...)
	migration := bootSlurm(t, lab, directory)
	outcomes := map[engineslurm.Outcome]int{}
	for i, call := range submissions {
		call.Groups = lab.GetGroups(call.User)
		actual := lab.Submit(t, call.User, call.options...)
		if actual.ID != "" {
			lab.MustRun(t, "scancel", actual.ID)
		}
		outcomes[checkSlurmEngine(t, model, call, actual)]++
		// No one line causes this difference from Torque, so it excuses no test block.
		if i >= len(evaluations) ||
			i >= statedCount && !evaluations[i].IsRunnable() && actual.ID == "" && strings.Contains(migration, "Torque accepts it, and Maui never starts it") {
			continue
		}
		if difference, at := describeDifferenceFromTorque(site, torqueModel, &evaluations[i], actual); difference != "" && !isListedAsDifference(migration, at) {
			t.Errorf("%s of %v: %s: %s\n%s", call.User, call.Groups, evaluations[i].Request, difference, actual.Output)
		}
	}
	t.Log(statedCount, "test blocks; the Slurm engine's outcomes:", outcomes)
	if outcomes[engineslurm.Runs] == 0 || outcomes[engineslurm.Unknown] > len(submissions)/4 {
		t.Errorf("too few verdicts were compared: %v", outcomes)
	}
}

// listTorqueEvaluations returns the Torque and Maui engine of site, and its verdicts: first on the statedCount test blocks that
// have a single job, then on -slurm-jobs random jobs, or more to reach 10 verdicts. All results are zero if the site does not
// target Torque.
func listTorqueEvaluations(t *testing.T, site *compile.Site) (model *engine.Engine, evaluations []engine.JobEvaluation, statedCount int) {
	t.Helper()
	if !site.RunsTorque() {
		return nil, nil, 0
	}
	requests, _ := compile.ReadTestRequests(repository{os.DirFS("..")}, site, site.Intent.Tests)
	runner := verify.New(site.Intent, site.Cluster, nil, requests)
	for _, test := range site.Intent.Tests {
		if evaluation, ok := runner.EvaluateSingleJob(test); ok {
			evaluations = append(evaluations, evaluation)
		}
	}
	statedCount = len(evaluations)
	for random := rand.New(rand.NewPCG(1, 2)); len(evaluations) < max(statedCount+*randomJobs, 10); {
		evaluations = append(evaluations, runner.Engine.Explain(newRandomRequest(t, random, site.Intent)))
	}
	return runner.Engine, evaluations, statedCount
}

// describeDifferenceFromTorque describes how actual, the answer of real Slurm, differs from evaluation, the verdict for Torque
// and Maui, or returns "". It compares acceptance, queue, runnability and node classes, but not individual hosts. The range is
// the setting that decided evaluation, if acceptance or runnability differs.
func describeDifferenceFromTorque(site *compile.Site, e *engine.Engine, evaluation *engine.JobEvaluation, actual slurmtest.Job) (string, diag.Range) {
	switch queued := evaluation.Status == torque.Queued; {
	case queued != (actual.ID != ""):
		return fmt.Sprintf("the engine says %q, and Slurm does not", evaluation.FormatOutcome()), evaluation.Reason().Range
	case !queued:
		return "", diag.Range{}
	case actual.Partition != evaluation.Queue.Name:
		return fmt.Sprintf("queue %s, but partition %s", evaluation.Queue.Name, actual.Partition), diag.Range{}
	case evaluation.IsRunnable() != (actual.Hosts != nil):
		return fmt.Sprintf("the engine says %q, and Slurm would start it on %v", evaluation.FormatOutcome(), actual.Hosts), evaluation.Reason().Range
	}
	for _, host := range actual.Hosts {
		class := site.Cluster.Nodes.Get(host).Class
		if !slices.ContainsFunc(e.Maui.ListNodeNames(evaluation.Nodes), func(name string) bool { return site.Cluster.Nodes.Get(name).Class == class }) {
			return "only Slurm would run it on class " + class, diag.Range{}
		}
	}
	return "", diag.Range{}
}

// isListedAsDifference reports whether migration, the text of MIGRATION.md, lists the setting on the line of at among those
// approximated or lost.
func isListedAsDifference(migration string, at diag.Range) bool {
	differences, _, _ := strings.Cut(migration, "\n## Carried over")
	return at.IsValid() && strings.Contains(differences, "| `"+filepath.Base(at.String())+"` |")
}

// newRandomRequest returns a qsub request in which each of a random queue, walltime, size and memory may be absent. Its user or
// groups come from the queues' access lists, or are space.UnlistedSubmitter.
func newRandomRequest(t *testing.T, random *rand.Rand, in *policy.Intent) *policy.Request {
	t.Helper()
	drawOne := func(from ...string) string { return from[random.IntN(len(from))] }
	users := []string{space.UnlistedSubmitter}
	groups := []string{space.UnlistedSubmitter}
	for _, q := range in.Queues.All() {
		for _, name := range q.Allow.Users.Value {
			users = append(users, string(name.Value))
		}
		for _, name := range q.Allow.Groups.Value {
			groups = append(groups, string(name.Value))
		}
	}
	var args []string
	for _, option := range [][2]string{
		{"-q", drawOne(in.Queues.Names()...)},
		{"-l", "walltime=" + drawOne("0:10:00", "0:30:00", "1:00:00", "1:01:00", "24:00:00", "24:01:00", "48:00:00", "72:00:00", "168:00:00", "400:00:00")},
		{"-l", drawOne("procs="+drawOne("1", "4", "24"), "nodes="+drawOne("1", "2", "4"), "nodes="+drawOne("1", "2", "3", "5", "8", "17")+":ppn="+drawOne("1", "4", "8", "16", "32"))},
		{"-l", drawOne("pmem=500mb", "pmem=1gb", "mem=1gb", "mem=12gb", "mem=100gb")},
	} {
		if random.IntN(5) < 3 {
			args = append(args, option[:]...)
		}
	}
	request, err := job.ParseArgs(args)
	if err != nil {
		t.Fatal(err)
	}
	request.User = drawOne(users...)
	request.Groups = []string{space.UnlistedSubmitter}
	if request.User == space.UnlistedSubmitter {
		request.Groups = []string{drawOne(groups...), drawOne(groups...)}
	}
	return request
}

// addUsers adds the submitter of each evaluated qsub request to lab, and returns the equivalent sbatch calls, with Groups
// unset. Submitters whom the policy does not name become one user for each list of groups.
func addUsers(t *testing.T, lab *slurmtest.Lab, evaluations []engine.JobEvaluation) (submissions []submission) {
	t.Helper()
	for _, evaluation := range evaluations {
		name := evaluation.Request.User
		groups := slices.Clone(evaluation.Request.Groups)
		for i, group := range groups {
			groups[i] = strings.Trim(group, "()") // space.UnlistedSubmitter is not a valid group name
		}
		if name == space.UnlistedSubmitter {
			name = strings.Join(append([]string{"u"}, groups...), "-")
		}
		lab.AddUser(t, name, groups...)
		request, err := slurm.TranslateQsub(evaluation.Request)
		if err != nil {
			t.Fatal(err)
		}
		submissions = append(submissions, submission{User: name, options: request.Args()})
	}
	return submissions
}

// TestSlurmCorpus boots on Slurm each site of the public corpus that loads and has nodes. It is skipped without the corpus.
func TestSlurmCorpus(t *testing.T) {
	const corpus = "../shared/corpus"
	entries, err := os.ReadDir(filepath.Join("..", corpus))
	if err != nil {
		t.Skip(err)
	}
	t.Parallel()
	lab := slurmtest.Start(t)
	booted := 0
	for _, entry := range entries {
		directory := filepath.Join(corpus, entry.Name())
		// The corpus also has directories of logs, of job scripts and of other schedulers' files.
		if site, err := compile.Load(repository{os.DirFS("../..")}, directory[len("../"):]); entry.IsDir() && err == nil && site.Cluster.Nodes.Len() > 0 {
			booted++
			t.Run(entry.Name(), func(t *testing.T) { bootSlurm(t, lab, directory) })
		}
	}
	if booted == 0 {
		t.Error("no site has nodes")
	}
}

// repository adds to a file system the Sub method that compile.Load requires.
type repository struct{ fs.FS }

func (r repository) Sub(dir string) (fs.FS, error) { return fs.Sub(r.FS, dir) }

// loadSite loads the site in directory, which is relative to the root of the repository. It fails the test if compile.Load
// fails, but does not check the site's findings.
func loadSite(t *testing.T, directory string) *compile.Site {
	t.Helper()
	site, err := compile.Load(repository{os.DirFS("..")}, directory)
	if err != nil {
		t.Fatal(err)
	}
	return site
}

// bootSlurm builds the site in directory for Slurm, creates its groups and a member of each group of a reservation, restarts
// Slurm on it with no node drained, and runs its scripts twice. It fails the test if slurmctld logs an error, except for a
// missing default partition that MIGRATION.md mentions. It returns the text of MIGRATION.md.
func bootSlurm(t *testing.T, lab *slurmtest.Lab, directory string) string {
	t.Helper()
	out := t.TempDir()
	if output, err := exec.Command(filepath.Join(binaryDirectory, "qpolicy"), "build", filepath.Join("..", directory), "--target", "slurm", "-o", out).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	read := func(name string) string {
		text, _ := os.ReadFile(filepath.Join(out, name))
		return string(text)
	}
	for _, match := range regexp.MustCompile(`AllowGroups=(\S+)`).FindAllStringSubmatch(read("slurm.conf"), -1) {
		lab.AddGroups(t, strings.Split(match[1], ",")...)
	}
	for _, match := range regexp.MustCompile(`'Groups=([^']+)'`).FindAllStringSubmatch(read("reservations.sh"), -1) {
		for group := range strings.SplitSeq(match[1], ",") {
			lab.AddUser(t, "member-"+group, group) // Slurm rejects a reservation whose groups have no member
		}
	}
	// The engine's verdicts are for a cluster whose nodes are all in service.
	undrained := regexp.MustCompile(` State=DRAIN Reason=("[^"]*"|\S+)`).ReplaceAllString(read("slurm.conf"), "")
	if err := os.WriteFile(filepath.Join(out, "slurm.conf"), []byte(undrained), 0o644); err != nil {
		t.Fatal(err)
	}
	lab.Load(t, out)
	for _, script := range []string{"reservations.sh", "sacctmgr.sh", "reservations.sh"} { // Load has run sacctmgr.sh once
		if read(script) != "" {
			lab.MustRun(t, "sh", script)
		}
	}
	errors := lab.Errors()
	if strings.Contains(read("MIGRATION.md"), "No queue is the default") {
		errors = slices.DeleteFunc(errors, func(line string) bool { return strings.HasSuffix(line, "default partition not set.") })
	}
	if len(errors) > 0 {
		t.Errorf("slurmctld logged errors:\n%s", strings.Join(errors[:min(len(errors), 10)], "\n"))
	}
	return read("MIGRATION.md")
}

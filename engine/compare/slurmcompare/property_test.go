package slurmcompare_test

import (
	"flag"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/compare/slurmcompare"
	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	engine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/golden/provetest"
	"github.com/qpolicy/qpolicy/golden/slurmverdicts"
	"github.com/qpolicy/qpolicy/policy"
)

var editCount = flag.Int("edits", 15, "how many random edits the property test draws")

// settingPattern matches one setting of slurm.conf or of a dump, with the separator before it.
var settingPattern = regexp.MustCompile(`(?m)(^(?:Def|Max|Enforce|AccountingStorageE)|[ :])\w+=('[^']*'|[^\s']*?\d(?::\d\d)+|[^\s:]+(?::(?:[a-z]\w+|\d+)[^\s:]*)*)`)

// drawEdit returns a copy of files in which one setting of slurm.conf or of the dump is removed, or has its leading number
// changed. It never picks Description, Fairshare, DefaultAccount or a count of the CPU layout.
func drawEdit(random *rand.Rand, files map[string]string) (edited map[string]string, description string) {
	name := "slurm.conf"
	if files["sacctmgr.dump"] != "" && random.IntN(2) == 0 {
		name = "sacctmgr.dump"
	}
	text := files[name]
	matches := slices.DeleteFunc(settingPattern.FindAllStringIndex(text, -1), func(match []int) bool {
		return regexp.MustCompile(`Description|Fairshare|DefaultAccount|Sockets|PerSocket|CPUs=|Threads`).MatchString(text[match[0]:match[1]])
	})
	match := matches[random.IntN(len(matches))]
	setting := text[match[0]:match[1]]
	replacement := ""
	if number := regexp.MustCompile(`=\d+`).FindStringIndex(setting); number != nil && random.IntN(4) > 0 {
		value, _ := strconv.Atoi(setting[number[0]+1 : number[1]])
		replacement = setting[:number[0]+1] + strconv.Itoa([]int{value / 2, max(value-1, 0), value + 1, 2 * value}[random.IntN(4)]) + setting[number[1]:]
	}
	edited = maps.Clone(files)
	edited[name] = text[:match[0]] + replacement + text[match[1]:]
	return edited, setting + " ->" + replacement
}

// classifyRequest returns the kind of change that the engine shows for a job that runs on some site. It returns "" if there is
// none, or if a verdict is unknown. Of the defaults, it compares only the time limit.
func classifyRequest(oldJob, newJob slurmprove.Evaluation) behavior.Kind {
	switch outcomes := [2]engine.Outcome{oldJob.Outcome, newJob.Outcome}; outcomes {
	case [2]engine.Outcome{engine.Runs, engine.Rejected}:
		return behavior.Rejected
	case [2]engine.Outcome{engine.Runs, engine.Pends}:
		return behavior.Stuck
	case [2]engine.Outcome{engine.Rejected, engine.Runs}:
		return behavior.Accepted
	case [2]engine.Outcome{engine.Pends, engine.Runs}:
		return behavior.Unstuck
	case [2]engine.Outcome{engine.Runs, engine.Runs}:
		switch {
		case oldJob.Partition.Name != newJob.Partition.Name:
			return behavior.Rerouted
		case !maps.Equal(policy.NewNameSet(oldJob.ListCandidateNames()), policy.NewNameSet(newJob.ListCandidateNames())):
			return behavior.Moved
		case oldJob.Minutes != newJob.Minutes:
			return behavior.Defaulted
		}
	}
	return ""
}

// TestClusters_AgreesWithBruteForce requires each kind of change that random requests show to be reported for
// their partition, unless the result admits that it is incomplete.
func TestClusters_AgreesWithBruteForce(t *testing.T) {
	var changedCount, unknownCount int
	for seed := range uint64(*editCount) {
		random := rand.New(rand.NewPCG(seed, 2))
		files := provetest.DrawFiles(seed)
		edited, description := drawEdit(random, files)
		sites := []*engine.Engine{engine.New(provetest.LoadCluster(t, files)), engine.New(provetest.LoadCluster(t, edited))}
		if seed%3 == 0 {
			slices.Reverse(sites)
			description = "the reverse of " + description
		}
		result := slurmcompare.Clusters(sites[0].Config.Cluster, sites[1].Config.Cluster)
		changedCount += min(len(result.Changes), 1)
		if len(result.Unknown) > 0 {
			unknownCount++
			t.Logf("seed %d, %s: %s", seed, description, result.Unknown[0].Message)
			continue
		}
		prover := slurmprove.New(0, sites...)
		for _, submission := range drawSubmissions(random, sites[0], 60) {
			for request := range provetest.IterateRequests(random.Uint64(), sites[0], submission, 100, false) {
				jobs := prover.EvaluateAll(request)
				kind := classifyRequest(jobs[0], jobs[1])
				partition := jobs[slices.IndexFunc(append(jobs, jobs[0]), func(job slurmprove.Evaluation) bool { return job.IsAccepted() || kind == "" })].Partition
				if kind != "" && !slices.ContainsFunc(result.Changes, func(change behavior.Change) bool { return change.Kind == kind && change.Queue == partition.Name }) {
					t.Errorf("seed %d, %s: no change of kind %q is reported for %s of %s", seed, description, kind, request, request.User)
					break
				}
			}
		}
	}
	if changedCount < *editCount/3 || unknownCount > *editCount/3 {
		t.Errorf("of %d edits, %d have changes and %d are unknown", *editCount, changedCount, unknownCount)
	}
}

// drawSubmissions returns count random combinations of a user of slurmverdicts.Users and a partition of site, or none. Only if
// site uses slurmdbd do some also name the account biology, or the QOS normal, short or high.
func drawSubmissions(random *rand.Rand, site *engine.Engine, count int) (submissions []slurmprove.Submission) {
	draw := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range count {
		user := draw(slices.Sorted(maps.Keys(slurmverdicts.Users))...)
		submission := slurmprove.Submission{User: user, Groups: slurmverdicts.Users[user]}
		if partitions := site.Config.Partitions; random.IntN(5) > 0 {
			submission.Partition = partitions[random.IntN(len(partitions))].Name
		}
		if site.Config.Enforcement.HasDatabase {
			submission.QOS = draw("", "", "normal", "short", "high")
			submission.Account = draw("", "", "", "biology")
		}
		submissions = append(submissions, submission)
	}
	return submissions
}

package slurmverdicts_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/sbatch"
	slurmengine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/golden/slurmverdicts"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// The bounds on the shares of random requests whose verdict is unknown, or differs in a detail.
const (
	maxUnknownPercent = 2
	maxDetailPercent  = 8
)

// comparison is the result of comparing verdicts with recordings.
type comparison struct {
	caseCount, unknownCount int
	wrongOutcomes           []string
	wrongDetails            []string // of cases whose outcome is right
}

func TestEvaluate_MatchesAdmissionRecordings(t *testing.T) {
	replayDirectory(t, "testdata/admission").requireExactAgreement(t, 0)
}

// TestEvaluate_MatchesPlacementRecordings replays requests in which GPU options or MaxMemPerCPU decide the nodes or the
// allocation. Those whose verdict is unknown have a placement of tasks that is not modelled.
func TestEvaluate_MatchesPlacementRecordings(t *testing.T) {
	replayDirectory(t, "testdata/placement").requireExactAgreement(t, 82)
}

// TestEvaluate_MatchesRandomRecordings replays testdata/random, or else the recordings that
// TestEvaluate_MatchesLiveSlurm wrote to SLURM_VERDICTS_DIRECTORY.
func TestEvaluate_MatchesRandomRecordings(t *testing.T) {
	replayDirectory(t, cmp.Or(os.Getenv("SLURM_VERDICTS_DIRECTORY"), "testdata/random")).requireAgreement(t)
}

// requireExactAgreement fails on a wrong outcome or detail, and unless expectedUnknownCount verdicts are unknown.
func (result *comparison) requireExactAgreement(t *testing.T, expectedUnknownCount int) {
	t.Helper()
	for _, message := range append(result.wrongOutcomes, result.wrongDetails...) {
		t.Error(message)
	}
	if result.unknownCount != expectedUnknownCount {
		t.Errorf("%d verdicts are unknown, expected %d", result.unknownCount, expectedUnknownCount)
	}
}

// requireAgreement fails on a wrong outcome, and if more verdicts than maxUnknownPercent are unknown, or more than
// maxDetailPercent differ in a detail. Slurm's choice among equal nodes and partitions is not reproduced, so a few
// allocations and Reasons may differ.
func (result *comparison) requireAgreement(t *testing.T) {
	t.Helper()
	t.Logf("%d requests: %d wrong outcomes, %d unknown, %d with another detail", result.caseCount, len(result.wrongOutcomes), result.unknownCount, len(result.wrongDetails))
	for _, message := range result.wrongOutcomes {
		t.Error(message)
	}
	for _, message := range result.wrongDetails {
		t.Log(message)
	}
	if len(result.wrongDetails)*100 > result.caseCount*maxDetailPercent {
		t.Errorf("%d of %d verdicts differ in a detail, expected at most %d%%", len(result.wrongDetails), result.caseCount, maxDetailPercent)
	}
	if result.unknownCount*100 > result.caseCount*maxUnknownPercent {
		t.Errorf("%d of %d verdicts are unknown, expected at most %d%%", result.unknownCount, result.caseCount, maxUnknownPercent)
	}
}

// replayDirectory compares the engine with every recording in the txtar files of directory, and returns the differences for the
// caller to assert. It fails the test if there is no such file.
func replayDirectory(t *testing.T, directory string) *comparison {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(directory, "*.txtar"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("%s has no recording: %v", directory, err)
	}
	result := &comparison{}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			if release, isRecording := strings.CutSuffix(file.Name, ".jsonl"); isRecording {
				result.replayCases(t, filepath.Base(path)+" on "+release, loadEngine(t, archive, release), string(file.Data))
			}
		}
	}
	return result
}

var releaseComment = regexp.MustCompile(`# qpolicy: slurm \S+`)

// loadEngine returns the engine for the site in archive, with release in place of the one that its "# qpolicy: slurm" comment
// states.
func loadEngine(t *testing.T, archive *txtar.Archive, release string) *slurmengine.Engine {
	t.Helper()
	files := fstest.MapFS{}
	for _, file := range archive.Files {
		if !strings.HasSuffix(file.Name, ".jsonl") {
			files[file.Name] = &fstest.MapFile{Data: releaseComment.ReplaceAll(file.Data, []byte("# qpolicy: slurm "+release))}
		}
	}
	site, err := compile.Load(files, ".")
	if err != nil {
		t.Fatal(err)
	}
	return slurmengine.New(site.Slurm)
}

// replayCases evaluates each recorded case in lines, which are JSON, and adds its agreement or disagreement to result.
func (result *comparison) replayCases(t *testing.T, siteName string, engine *slurmengine.Engine, lines string) {
	t.Helper()
	for line := range strings.Lines(lines) {
		var recorded slurmverdicts.Case
		if err := json.Unmarshal([]byte(line), &recorded); err != nil {
			t.Fatal(err)
		}
		request, err := sbatch.ParseArgs(recorded.Sbatch, nil)
		if err != nil {
			t.Fatal(err)
		}
		request.Identity = policy.Identity{User: recorded.User, Groups: recorded.Groups}
		verdict := engine.Evaluate(request)
		expected := slurmengine.Rejected
		if recorded.Runnable {
			expected = slurmengine.Runs
		} else if recorded.Accepted {
			expected = slurmengine.Pends
		}
		result.caseCount++
		name := fmt.Sprintf("%s: %s %s", siteName, recorded.User, strings.Join(recorded.Sbatch, " "))
		switch verdict.Outcome {
		case slurmengine.Unknown:
			result.unknownCount++
			t.Logf("%s: unknown (%s), presumed %v, recorded %v", name, verdict.Reason.Message, verdict.Presumed, expected)
		case expected:
			if difference := compareDetails(&verdict, &recorded); difference != "" {
				result.wrongDetails = append(result.wrongDetails, name+": "+difference)
			}
		default:
			result.wrongOutcomes = append(result.wrongOutcomes, fmt.Sprintf("%s: %v (%s %s), expected %v (%q %s %s %s %s)", name,
				verdict.Outcome, verdict.Reason.Message, formatAllocation(verdict.Allocation), expected, recorded.Error, recorded.Reason, recorded.Partition, recorded.Nodes, recorded.AllocatedTRES))
		}
	}
}

// describedReasons has the start of the text that squeue prints in place of some Reasons.
var describedReasons = map[string][]string{
	"QOSNotAllowed":     {"Job's QOS not"},
	"AccountNotAllowed": {"uid ", "Job's account not"},
	"ReqNodeNotAvail":   {"Nodes required for job are DOWN"},
}

// compareDetails describes the first detail in which a verdict with the right outcome differs from the recording: the error of
// a rejected job, the Reason of a pending one (unless it has several partitions), or the partition, time limit or allocation of
// one that runs. It returns "" if none does.
func compareDetails(verdict *slurmengine.Verdict, recorded *slurmverdicts.Case) string {
	describe := func(field string, actual, expected any) string {
		return fmt.Sprintf("%s is %v, expected %v", field, actual, expected)
	}
	if !recorded.Accepted {
		if !strings.Contains(recorded.Error, verdict.SlurmError) || strings.Contains(recorded.Error, "QOS policy") && !strings.HasPrefix(recorded.Error, verdict.SlurmReason+"\n") {
			return describe("the error", verdict.SlurmReason+" "+verdict.SlurmError, strconv.Quote(recorded.Error))
		}
		return ""
	}
	if !recorded.Runnable {
		if strings.Contains(recorded.Partition, ",") { // the Reason is that of whichever partition was tried last
			return ""
		}
		for _, prefix := range append([]string{verdict.SlurmReason}, describedReasons[verdict.SlurmReason]...) {
			if strings.HasPrefix(recorded.Reason, prefix) {
				return ""
			}
		}
		return describe("the Reason", verdict.SlurmReason, recorded.Reason)
	}
	switch allocation := formatAllocation(verdict.Allocation); {
	case verdict.Partition.Name != recorded.Partition:
		return describe("the partition", verdict.Partition.Name, recorded.Partition)
	case verdict.Minutes != cmp.Or(recorded.Minutes, slurm.Unlimited) && (verdict.Minutes != slurm.Unlimited || recorded.Minutes != 365*24*60):
		return describe("the time limit", verdict.Minutes, recorded.Minutes)
	case !strings.HasPrefix(recorded.AllocatedTRES+",", allocation+","):
		return describe("the allocation", allocation, recorded.AllocatedTRES+" "+recorded.Nodes)
	}
	return ""
}

// formatAllocation returns the CPUs, memory and nodes as squeue prints them.
func formatAllocation(allocation slurm.TRES) string {
	if allocation == nil {
		return ""
	}
	memory := ""
	if mib := allocation.Find("mem").Count; mib > 0 {
		memory = ",mem=" + slurm.FormatMiB(mib)
		if mib%512 == 0 && mib%1024 != 0 && mib > 1024 {
			memory = fmt.Sprintf(",mem=%.2fG", float64(mib)/1024)
		}
	}
	return fmt.Sprintf("cpu=%d%s,node=%d", allocation.Find("cpu").Count, memory, allocation.Find("node").Count)
}

package torque_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/job"
	nativetorque "github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// recording is one call of qsub on a real server, and where the job was once routing had settled.
// The calls of a directory were made in order on one server with no scheduler, so accepted jobs stay.
type recording struct {
	User                        string
	Groups, Qsub                []string
	Accepted                    bool
	Error, State, Queue, Egroup string
	Resources                   map[string]string
	// KnownDifference says what the model lacks for this call. docs/releases.md lists each kind.
	KnownDifference string `json:"known_difference"`
}

// codesByErrorText maps a part of each Torque error message to the codes that may correspond to it.
var codesByErrorText = map[string][]reason.Code{
	"queue min":                        {reason.BelowMin},
	"queue max":                        {reason.AboveMax},
	"server max":                       {reason.AboveMax},
	"feasible nodes":                   {reason.TooFewNodes, reason.TooFewCores, reason.UnknownFeature},
	"Invalid Syntax":                   {reason.BadNodeSpec},
	"all possible destinations":        {reason.NoDestination},
	"group ACL is not":                 {reason.GroupDenied},
	"ACL rejected the submitting user": {reason.UserDenied},
	"host ACL":                         {reason.HostDenied},
	"not enabled":                      {reason.QueueDisabled},
	"only routed jobs":                 {reason.RouteOnly},
	"number of jobs in queue":          {reason.QueueFull},
	"current user's jobs":              {reason.UserFull},
	"global server limit":              {reason.UserFull},
	"allowed for queue":                {reason.TypeDisallowed},
	"Unknown queue":                    {reason.UnknownQueue},
	"No default queue":                 {reason.NoDefaultQueue},
	"not a member":                     {reason.NotInGroup},
	"array size":                       {reason.ArrayTooLarge},
	"slot limit":                       {reason.SlotLimitTooHigh},
	"llegal":                           {reason.InvalidRequest},
	"Unknown resource":                 {reason.InvalidRequest},
}

func TestSubmit_MatchesRecordings(t *testing.T) {
	for _, release := range policy.TestedReleases {
		files, _ := filepath.Glob(filepath.Join("testdata", release, "*", "cases.jsonl"))
		if len(files) == 0 {
			t.Fatal("no recordings of", release)
		}
		for _, file := range files {
			t.Run(release+"/"+filepath.Base(filepath.Dir(file)), func(t *testing.T) { replayRecordings(t, release, file) })
		}
	}
}

// replayRecordings submits each recorded call of file in order to one server of the given release. It fails the test where the
// outcome differs, or a known difference has gone. Accepted jobs stay on the server. Error messages are compared only for
// policy.DefaultRelease.
func replayRecordings(t *testing.T, release, file string) {
	raw, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	cluster := readClusterDirectory(t, filepath.Dir(file))
	cluster.Version = policy.Version{Number: release}
	router := torque.New(cluster).NewRouter()
	for line := range bytes.Lines(raw) {
		var expected recording
		if err := json.Unmarshal(line, &expected); err != nil {
			t.Fatal(err)
		}
		r, err := job.ParseArgs(expected.Qsub)
		if err != nil {
			t.Fatal(err)
		}
		r.User, r.Groups = expected.User, expected.Groups
		actual := router.Submit(r)
		if release != policy.DefaultRelease { // codesByErrorText has the wording and the order of checks of that release
			expected.Error = ""
		}
		if expected.matches(actual) == (expected.KnownDifference != "") {
			t.Errorf("%s actual %s: %v %v\n%s", line, actual.Status, actual.Steps, formatResources(actual.Resources), getUnschedulableReason(actual))
		}
		if actual.Status == torque.Queued || actual.Status == torque.Waiting {
			router.AddJob(0, r, &actual, 0)
		}
	}
}

// matches reports whether actual has the recorded status and, for a job that stays, its queue, resources and group. For a
// rejected job it compares the reason with the recorded error.
func (expected recording) matches(actual torque.Outcome) bool {
	switch {
	case !expected.Accepted:
		return actual.Status == torque.Rejected && expected.matchesReason(actual.StopReason())
	case expected.State == "gone":
		return actual.Status == torque.Dropped
	case expected.State == "cycling":
		return actual.Status == torque.Cycling
	}
	return (actual.Status == torque.Queued || actual.Status == torque.Waiting) && actual.Queue.Name == expected.Queue &&
		areResourcesEqual(actual.Resources, expected.Resources) && (expected.Egroup == "" || expected.Egroup == actual.Group)
}

// matchesReason reports whether the code and the resource of stop agree with the recorded error message. It is true for a
// message that has none of the known texts.
func (expected recording) matchesReason(stop *reason.Reason) bool {
	for errorText, codes := range codesByErrorText {
		if strings.Contains(expected.Error, errorText) && !slices.Contains(codes, stop.Code) {
			return false
		}
	}
	return !strings.Contains(expected.Error, "cannot satisfy") || strings.Contains(expected.Error, " "+stop.Resource+" ")
}

// areResourcesEqual reports whether actual has exactly the recorded resources, compared by value. In feature it ignores
// consecutive duplicates.
func areResourcesEqual(actual policy.Settings, expected map[string]string) bool {
	return len(actual) == len(expected) && !slices.ContainsFunc(actual, func(s policy.Setting) bool {
		if s.Name == "feature" { // each member of an array gets features_required once more
			return !slices.Equal(slices.Compact(strings.Split(s.Value.String(), ",")), slices.Compact(strings.Split(expected[s.Name], ",")))
		}
		value, err := nativetorque.ParseValue(schema.Lookup(schema.Resource, s.Name), expected[s.Name])
		return err != nil || !policy.AreEqual(value, s.Value)
	})
}

func formatResources(resources policy.Settings) map[string]string {
	byName := map[string]string{}
	for _, s := range resources {
		byName[s.Name] = s.Value.String()
	}
	return byName
}

// getUnschedulableReason returns the message of the outcome's StopReason, or "" if the job is schedulable.
func getUnschedulableReason(outcome torque.Outcome) string {
	if outcome.IsSchedulable() {
		return ""
	}
	return outcome.StopReason().Message
}

// TestSubmit_ReportedProblems replays problems that admins reported. Each was reproduced on Torque, and so was its fix.
func TestSubmit_ReportedProblems(t *testing.T) {
	for name, expected := range map[string]reason.Code{
		"array-job-rejected-by-per-user-cap":       reason.UserFull,
		"qsub-rejected-by-group-acl":               reason.GroupDenied,
		"qsub-rejects-mem-inside-nodes-spec":       reason.BadNodeSpec,
		"qsub-rejects-misspelt-node-property":      reason.UnknownFeature,
		"qsub-rejects-node-count-meant-as-cores":   reason.TooFewNodes,
		"qsub-rejects-walltime-over-queue-max":     reason.AboveMax,
		"routed-job-rejected-by-every-destination": reason.NoDestination,
	} {
		submit := func(directory string) torque.Outcome {
			directory = filepath.Join("testdata", "reports", name, directory)
			raw, err := os.ReadFile(filepath.Join(directory, "job.pbs"))
			if err != nil {
				t.Fatal(err)
			}
			return torque.New(readClusterDirectory(t, directory)).Submit(job.ParseScript(diag.NewFile("job.pbs", raw), nil))
		}
		if outcome := submit("."); outcome.IsAccepted() || outcome.StopCode() != expected {
			t.Errorf("%s: %s, %s", name, outcome.Status, getUnschedulableReason(outcome))
		}
		if outcome := submit("fixed"); !outcome.IsSchedulable() {
			t.Errorf("%s, fixed: %s", name, getUnschedulableReason(outcome))
		}
	}
}

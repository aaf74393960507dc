package stuckjobs

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qpolicy/qpolicy/compile/doctor"
	"github.com/qpolicy/qpolicy/compile/doctor/waiting"
	"github.com/qpolicy/qpolicy/compile/snapshot"
	"github.com/qpolicy/qpolicy/policy"
)

// The grades of doctor's answer about one job.
const (
	gradeNamed      = "named"
	gradeCannotTell = "cannot tell"
	gradeWrong      = "wrong"
	gradeHealthy    = "healthy"
	gradeNotStuck   = "not stuck" // Maui started the job, so it does not count
)

// gradedJob is a line of a recording's comment: "ID<tab>CAUSE<tab>GRADE". answer is doctor's.
type gradedJob struct{ id, causeName, grade, answer string }

// gradeRecording diagnoses the files of a recording, and grades the answer for each job in its comment.
func gradeRecording(t *testing.T, recording *txtar.Archive) []gradedJob {
	t.Helper()
	files := fstest.MapFS{}
	for _, file := range recording.Files {
		files["saved/"+file.Name] = &fstest.MapFile{Data: file.Data}
	}
	bundle, err := snapshot.Load(files, "saved")
	if err != nil {
		t.Fatal(err)
	}
	report := doctor.NewReport(bundle)
	causes := slices.Concat(jobCauses, clusterCauses)
	var graded []gradedJob
	for line := range strings.Lines(string(recording.Comment)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		cause := causes[slices.IndexFunc(causes, func(cause stuckCause) bool { return cause.name == fields[1] })]
		job := gradedJob{id: policy.TrimServerName(fields[0]), causeName: cause.name}
		job.grade, job.answer = gradeAnswer(report, job.id, cause)
		graded = append(graded, job)
	}
	return graded
}

// gradeAnswer returns doctor's answer about a job that is stuck for cause, and its grade, such as gradeNamed. A transient
// wait is graded as healthy, since doctor would call the cluster that if no other job waited.
func gradeAnswer(report *doctor.Report, jobID string, cause stuckCause) (grade, answer string) {
	if job := report.Snapshot.Jobs.Get(jobID); job == nil || !job.State.IsPending() {
		return gradeNotStuck, ""
	}
	index := slices.IndexFunc(report.WaitingJobs, func(job waiting.Job) bool { return job.ID == jobID })
	if index < 0 {
		return gradeHealthy, "not listed"
	}
	job := report.WaitingJobs[index]
	answer = job.Cause + ": " + job.Message
	switch {
	case report.IsHealthy || job.WaitStatus == waiting.Transient:
		return gradeHealthy, answer
	case regexp.MustCompile(cause.expected).MatchString(answer):
		return gradeNamed, answer
	case job.Cause == "unknown" || strings.Contains(job.Message, "; also, "):
		return gradeCannotTell, answer
	}
	return gradeWrong, answer
}

// formatGrades returns a line "ID<tab>CAUSE<tab>GRADE" for each job, as a recording's comment has them.
func formatGrades(jobs []gradedJob) []byte {
	var text []byte
	for _, job := range jobs {
		text = fmt.Appendf(text, "%s\t%s\t%s\n", job.id, job.causeName, job.grade)
	}
	return text
}

// reportFalseAnswers fails the test for each job whose cause doctor has wrong, or that it calls healthy.
func reportFalseAnswers(t *testing.T, jobs []gradedJob) {
	t.Helper()
	for _, job := range jobs {
		if job.grade == gradeWrong || job.grade == gradeHealthy {
			t.Errorf("job %s (%s) is graded %s: %s", job.id, job.causeName, job.grade, job.answer)
		}
	}
}

func TestDoctor_RecordedStuckJobs(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no recording: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			recording, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			jobs := gradeRecording(t, recording)
			reportFalseAnswers(t, jobs)
			if actual := formatGrades(jobs); *update {
				recording.Comment = actual
				writeRecording(t, path, recording)
			} else if string(actual) != string(recording.Comment) {
				t.Errorf("actual grades:\n%sexpected:\n%s", actual, recording.Comment)
			}
		})
	}
}

func writeRecording(t *testing.T, path string, recording *txtar.Archive) {
	t.Helper()
	if err := os.WriteFile(path, txtar.Format(recording), 0o644); err != nil {
		t.Fatal(err)
	}
}

package snapshot

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// formatJobsXML returns the output of qstat -x for jobs, each of which is the content of one Job element.
func formatJobsXML(jobs ...string) string {
	return "<Data><Job>" + strings.Join(jobs, "</Job><Job>") + "</Job></Data>\n"
}

func TestReadJobs_Attributes(t *testing.T) {
	const id = "<Job_Id>7.head</Job_Id>"
	submit := time.Date(2027, 1, 2, 16, 8, 29, 0, time.Local).Unix()
	for _, test := range []struct {
		name, text string
		get        func(job *policy.LiveJob) any
		expected   any
	}{
		{"local date", "Job Id: 7.head\n    qtime = Sat Jan  2 16:08:29 2027\n", func(job *policy.LiveJob) any { return job.Submit }, submit},
		{"Unix time", formatJobsXML(id + "<qtime>1798905865</qtime>"), func(job *policy.LiveJob) any { return job.Submit }, 1798905865},
		{"id without a tag", formatJobsXML("7.head<queue>q</queue>"), func(job *policy.LiveJob) any { return job.FullID + job.Queue }, "7.headq"},
		{"unescaped text", formatJobsXML(id + "<Job_Name>a<b</c>&</Job_Name><queue>q&amp;</queue>"), func(job *policy.LiveJob) any { return job.Queue }, "q&"},
		{"ranges of slots", formatJobsXML(id + "<job_state>R</job_state><exec_host>a/0-2,5+b/1+a/7</exec_host>"), func(job *policy.LiveJob) any { return job.Slots }, "[{a 5} {b 1}]"},
		{"requeued", formatJobsXML(id + "<job_state>Q</job_state><exec_host>a/0</exec_host><start_time>5</start_time>"), func(job *policy.LiveJob) any { return fmt.Sprint(job.Start, job.Slots) }, "0 []"},
		{"folded array", formatJobsXML("<Job_Id>7[].head</Job_Id><job_array_request>1-10%2</job_array_request>"), func(job *policy.LiveJob) any { return fmt.Sprint(job.ArraySize, *job.Array) }, "10 {7[] 2}"},
		{"on an array", formatJobsXML(id + "<depend>afterokarray:5[].head,afterany:6.head@head</depend>"), func(job *policy.LiveJob) any { return job.After }, "[{5[] afterok} {6 afterany}]"},
		{"odd value", formatJobsXML(id + "<Resource_List><mem>lots</mem></Resource_List>"), func(job *policy.LiveJob) any { return job.ParseErrorRange.Text() }, "lots"},
		{"words after it", "Job Id: 7.head\n    queue = batch\nThanks\n", func(job *policy.LiveJob) any { return job.Queue }, "batch"},
	} {
		var state policy.Snapshot
		if err := ReadJobs(&state, diag.NewFile("qstat", []byte(test.text))); err != nil || state.Jobs.Len() != 1 {
			t.Errorf("%s: %d jobs, %v", test.name, state.Jobs.Len(), err)
		} else if actual := fmt.Sprint(test.get(state.Jobs.All()[0])); actual != fmt.Sprint(test.expected) {
			t.Errorf("%s: actual %s, expected %v", test.name, actual, test.expected)
		}
	}
}

// A scheduler must never take part of the list for all of it.
func TestReadJobs_RejectsTruncatedXML(t *testing.T) {
	whole := strings.TrimSpace(formatJobsXML("<Job_Id>7</Job_Id><Resource_List><mem>1gb</mem></Resource_List>", "<Job_Id>8</Job_Id>"))
	for end := len("<Data>"); end < len(whole); end++ {
		if err := ReadJobs(&policy.Snapshot{}, diag.NewFile("qstat", []byte(whole[:end]))); err == nil {
			t.Errorf("no error for %s", whole[:end])
		}
	}
}

// generateJobListing returns the output of qstat -f, or of qstat -x if xml is true, for n queued jobs.
func generateJobListing(n int, xml bool) *diag.File {
	var out strings.Builder
	for i := range n {
		fields := [][2]string{
			{"Job_Name", fmt.Sprint("run", i)}, {"Job_Owner", fmt.Sprintf("user%d@head", i%90)}, {"job_state", "Q"}, {"queue", "batch"}, {"server", "head"},
			{"Checkpoint", "u"}, {"ctime", "1798905865"}, {"Error_Path", "head:/home/user/run.e1"}, {"Hold_Types", "n"}, {"Join_Path", "n"}, {"Keep_Files", "n"},
			{"Mail_Points", "a"}, {"mtime", "1798905865"}, {"Output_Path", "head:/home/user/run.o1"}, {"Priority", "0"}, {"qtime", "1798905865"}, {"Rerunable", "True"},
			{"Variable_List", strings.Repeat("PBS_O_PATH=/usr/bin:/bin,", 12)}, {"egroup", "staff"}, {"etime", "1798905865"}, {"submit_args", "run.pbs"},
		}
		nodes := fmt.Sprintf("%d:ppn=%d", 1+i%7, 1+i%16)
		walltime := fmt.Sprintf("%d:00:00", 1+i%48)
		if xml {
			fmt.Fprintf(&out, "<Job><Job_Id>%d.head</Job_Id><Resource_List><nodes>%s</nodes><walltime>%s</walltime></Resource_List>", i, nodes, walltime)
			for _, f := range fields {
				fmt.Fprintf(&out, "<%s>%s</%[1]s>", f[0], f[1])
			}
			out.WriteString("</Job>")
			continue
		}
		fmt.Fprintf(&out, "\nJob Id: %d.head\n    Resource_List.nodes = %s\n    Resource_List.walltime = %s\n", i, nodes, walltime)
		for _, f := range fields {
			fmt.Fprintf(&out, "    %s = %s\n", f[0], strings.ReplaceAll(f[1], ",", ",\n\t"))
		}
	}
	return &diag.File{Name: "qstat", Text: out.String()}
}

func BenchmarkReadJobs(b *testing.B) {
	for _, form := range []string{"xml", "text"} {
		for _, n := range []int{5_000, 50_000} {
			b.Run(fmt.Sprint(form, "/", n), func(b *testing.B) {
				f := generateJobListing(n, form == "xml")
				b.SetBytes(int64(len(f.Text)))
				for b.Loop() {
					var state policy.Snapshot
					if err := ReadJobs(&state, f); err != nil || state.Jobs.Len() != n {
						b.Fatal(state.Jobs.Len(), err)
					}
				}
			})
		}
	}
}

func BenchmarkReadLog(b *testing.B) {
	const lines = "01/02 16:05:03 MPBSJobUpdate(106,106.head,TaskList,0)\n01/02 16:05:03 INFO:     5 PBS resources detected on RM head\n"
	for _, n := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			f := &diag.File{Name: "maui.log", Text: strings.Repeat(lines, n/2)}
			b.SetBytes(int64(len(f.Text)))
			for b.Loop() {
				if bundle, err := Read([]source.Input{{File: f}}); err != nil || len(bundle.Snapshot.Log) != n {
					b.Fatal(err)
				}
			}
		})
	}
}

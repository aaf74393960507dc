package snapshot

import (
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/schema"
)

func TestFiles_RoundTrip(t *testing.T) {
	files := loadDirectory(t, readRecording(t)).Files()
	reloaded := loadDirectory(t, files)
	if actual := describeBundle(reloaded); actual != expectedRecording {
		t.Errorf("actual\n%s\nexpected\n%s", actual, expectedRecording)
	}
	if reloaded.Site.Cluster.Maui.FindSection(schema.GroupCfg, "zqphys") == nil {
		t.Error("the included file is lost")
	}
	for _, file := range files {
		if strings.Contains(file.Text, "99887766") && file.Name != "job.pbs" {
			t.Errorf("%s holds a secret:\n%s", file.Name, file.Text)
		}
	}
}

// malformedJob has the resource name "a></a><b", which Torque prints without escaping.
const malformedJob = "<Job_Id>7.head</Job_Id><queue>q</queue><Resource_List><a></a><b>1</a></a><b></Resource_List>"

func TestFiles_RemovesEnvironmentOfMalformedJob(t *testing.T) {
	files := readPaste(t, formatJobsXML(malformedJob+"<Variable_List>X=99887766</Variable_List>", "<Job_Id>8.head</Job_Id>")).Files()
	if strings.Contains(files[0].Text, "99887766") {
		t.Errorf("%s holds the environment:\n%s", files[0].Name, files[0].Text)
	}
	jobs := loadDirectory(t, files).Snapshot.Jobs.All()
	if len(jobs) != 2 || jobs[0].Queue != "q" || !jobs[0].ParseErrorRange.IsValid() || jobs[1].ParseErrorRange.IsValid() {
		t.Errorf("expected two jobs, of which only the first is malformed:\n%s", files[0].Text)
	}
}

func TestFindInjectedJobs_NewlineInMalformedJob(t *testing.T) {
	for account, expected := range map[string]bool{"a": false, "a\nb": true} {
		text := formatJobsXML(malformedJob + "<Account_Name>" + account + "</Account_Name>")
		if actual := FindInjectedJobs(diag.Decode("qstat", text))["7"]; actual != expected {
			t.Errorf("account %q: actual %t, expected %t", account, actual, expected)
		}
	}
}

package anonymize

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qpolicy/qpolicy/compile/doctor"
	"github.com/qpolicy/qpolicy/compile/snapshot"
)

// loadArchive returns the files of the txtar archive at path.
func loadArchive(t *testing.T, path string) fstest.MapFS {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{}
	for _, file := range archive.Files {
		files[file.Name] = &fstest.MapFile{Data: file.Data}
	}
	return files
}

// loadAndAnonymize loads the bundle at paths in files, and returns it with its anonymized copy. It passes no native files, so a
// policy or serverdb is omitted from the copy.
func loadAndAnonymize(t *testing.T, files fstest.MapFS, paths ...string) (original, anonymized *snapshot.Bundle) {
	t.Helper()
	original, err := snapshot.Load(files, paths...)
	if err != nil {
		t.Fatal(err)
	}
	anonymized, err = Anonymize(original, nil)
	if err != nil {
		t.Fatal(err)
	}
	return original, anonymized
}

func TestAnonymize_RemovesPlantedText(t *testing.T) {
	for path, planted := range map[string]string{
		"../testdata/cluster.txtar": `(?i:zq)|\bmax\b|4711|5550123|99887766|20260317|192\.168|fe80|66:?a1|\borg\b|ab\.`,
		"testdata/numeric_names.txtar": `2091234|1234567|40021987|4471902|2024-117|7770123|5550123|192\.0|555|0100|99887766|83749201|10\.1\.2|99812|` +
			`hunter|oldsecret|Priscilla|Friday|zebra|okapi|stripey|secretproj|\b(ana|mark|max|jan|sun|long|bio|bank|example|admin|high|manager|7042)\b`,
	} {
		_, anonymized := loadAndAnonymize(t, loadArchive(t, path), ".")
		pattern := regexp.MustCompile(planted)
		for _, file := range anonymized.Files() {
			for line := range strings.Lines(file.Name + "\n" + file.Text) {
				if pattern.MatchString(line) {
					t.Errorf("%s: %s contains %s", path, file.Name, line)
				}
			}
		}
	}
}

// summarizeDiagnosis runs doctor on bundle, and returns as text the parts of its report that contain no name.
func summarizeDiagnosis(bundle *snapshot.Bundle) string {
	var out strings.Builder
	report := doctor.NewReport(bundle)
	for _, cause := range report.Causes {
		fmt.Fprintln(&out, cause.Severity, cause.Rule, cause.Jobs, len(cause.RemediationCommands))
	}
	for _, job := range report.WaitingJobs {
		fmt.Fprintln(&out, job.ID, job.Cause, job.QueuePosition, job.EstimatedStart)
	}
	fmt.Fprintln(&out, report.IsHealthy, report.MissingOutputs, len(report.Nodes))
	return out.String()
}

func TestAnonymize_PreservesDiagnosis(t *testing.T) {
	for path, bundles := range map[string][]string{
		"../testdata/cluster.txtar":               {"."},
		"testdata/numeric_names.txtar":            {"."},
		"../../../golden/doctor_incidents.txtar":  {"table", "frozen"},
		"../../../golden/doctor_unmodelled.txtar": {"config np", "config vmem", "config singlejob", "config others", "config setres", "config future"},
	} {
		for _, directories := range bundles {
			original, anonymized := loadAndAnonymize(t, loadArchive(t, path), strings.Fields(directories)...)
			if actual, expected := summarizeDiagnosis(anonymized), summarizeDiagnosis(original); actual != expected {
				t.Errorf("%s, %s: actual\n%sexpected\n%s", path, directories, actual, expected)
			}
		}
	}
}

func TestAnonymize_PreservesQueueAndJobTypes(t *testing.T) {
	const script = "create queue batch\nset queue batch queue_type = Execution\nset queue batch disallowed_types = batch\n" +
		"set queue batch disallowed_types += job_array\ncreate queue zq queue_type = r\n"
	_, anonymized := loadAndAnonymize(t, fstest.MapFS{"server.qmgr": {Data: []byte(script)}}, ".")
	queues := anonymized.Site.Cluster.Queues.All()
	if len(queues) != 2 || !queues[0].IsExecution() || queues[0].Find("disallowed_types").Value.String() != "batch,job_array" || !queues[1].IsRoute() {
		t.Errorf("the queue types or disallowed_types changed:\n%s", anonymized.Files()[0].Text)
	}
}

func TestAnonymize_PreservesParseError(t *testing.T) {
	for _, attributes := range []string{
		"<Resource_List><a></a><b>1</a></a><b></Resource_List>",
		"<Resource_List><mem>lots</mem></Resource_List>",
		"<etime>yesterday</etime>",
	} {
		const queued = "<job_state>Q</job_state><queue>q</queue>"
		xml := "<Data><Job><Job_Id>7.head</Job_Id>" + queued + attributes + "</Job><Job><Job_Id>8.head</Job_Id>" + queued + "</Job></Data>"
		original, anonymized := loadAndAnonymize(t, fstest.MapFS{"qstat.xml": {Data: []byte(xml)}}, ".")
		jobs := anonymized.Snapshot.Jobs.All()
		if len(jobs) != 2 || !jobs[0].ParseErrorRange.IsValid() || jobs[1].ParseErrorRange.IsValid() {
			t.Errorf("%s: expected two jobs, of which only the first has a parse error", attributes)
		}
		if actual, expected := summarizeDiagnosis(anonymized), summarizeDiagnosis(original); actual != expected {
			t.Errorf("%s: actual\n%sexpected\n%s", attributes, actual, expected)
		}
	}
}

func TestAnonymize_PreservesIncludeErrors(t *testing.T) {
	for name, expectedCount := range map[string]int{"missing.cfg": 0, "../zq.cfg": 1, "/etc/zq.cfg": 1} {
		files := fstest.MapFS{"maui.cfg": {Data: []byte("SERVERHOST head\n#INCLUDE " + name + "\n")}}
		original, anonymized := loadAndAnonymize(t, files, ".")
		for version, bundle := range map[string]*snapshot.Bundle{"original": original, "anonymized": anonymized} {
			savedFiles := fstest.MapFS{}
			for _, file := range bundle.Files() {
				savedFiles[file.Name] = &fstest.MapFile{Data: []byte(file.Text)}
			}
			reloaded, err := snapshot.Load(savedFiles, ".")
			if err != nil {
				t.Fatal(err)
			}
			count := len(bundle.Site.StatementLog.ListUnsupported())
			reloadedCount := len(reloaded.Site.StatementLog.ListUnsupported())
			if count != expectedCount || reloadedCount != expectedCount {
				t.Errorf("%s, %s: %d unsupported statements, and %d after saving, expected %d", name, version, count, reloadedCount, expectedCount)
			}
		}
	}
}

func TestAnonymize_PreservesTaskRequestAndIdleSlotLimit(t *testing.T) {
	for options, expected := range map[string]string{
		"-t 1-9 -i 3":         "-t 1-9 -i 3",
		"-L tasks=2:lprocs=4": "-L tasks=2:lprocs=4",
		"-L tasks=1:lprocs=all:place=node:memory=1.5GB":   "-L tasks=1:lprocs=all:place=node:memory=1.5GB",
		"-L tasks=1:place=socket=2:usecores:feature=4711": "-L tasks=1:place=socket=2:usecores:feature=name01",
		"-L tasks=1:lprocs=4zq:swap=2gzq":                 "-L tasks=1:lprocs=4:swap=2g",
		"-L zq":                                           "-L name01",
	} {
		files := fstest.MapFS{"job.pbs": {Data: []byte("#!/bin/sh\n#PBS " + options + "\n")}}
		_, anonymized := loadAndAnonymize(t, files, ".")
		if actual := strings.Join(anonymized.Site.Scripts[0].Args(), " "); actual != expected {
			t.Errorf("%s: actual %q, expected %q", options, actual, expected)
		}
	}
}

package snapshot

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/secret"
)

type memoryFS struct{ fstest.MapFS }

func (m memoryFS) Sub(dir string) (fs.FS, error) { return m.MapFS.Sub(dir) }

// readRecording returns the files of testdata/cluster.txtar.
func readRecording(t testing.TB) (files []*diag.File) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/cluster.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		files = append(files, diag.NewFile(file.Name, file.Data))
	}
	return files
}

// loadDirectory loads files as the contents of one directory.
func loadDirectory(t testing.TB, files []*diag.File) *Bundle {
	t.Helper()
	fsys := fstest.MapFS{}
	for _, file := range files {
		fsys["dir/"+file.Name] = &fstest.MapFile{Data: []byte(file.Text)}
	}
	bundle, err := Load(memoryFS{fsys}, "dir")
	if err != nil {
		t.Fatal(err)
	}
	return bundle
}

// readPaste reads text as one file named "mail".
func readPaste(t testing.TB, text string) *Bundle {
	t.Helper()
	bundle, err := Read([]source.Input{{File: diag.NewFile("mail", []byte(text))}})
	if err != nil {
		t.Fatal(err)
	}
	return bundle
}

// describeBundle formats the main fields of a bundle's nodes, jobs and reservations, one object to a line, without source
// positions. Of the log it includes only the ALERT and WARNING lines.
func describeBundle(bundle *Bundle) string {
	var out strings.Builder
	writeLine := func(items ...any) { fmt.Fprintln(&out, items...) }
	collapseSpaces := func(line diag.Range) string { return strings.Join(strings.Fields(line.Text()), " ") }
	state := bundle.Snapshot
	writeLine("now", state.Now, "all", state.HasAllJobs, state.HasAllMauiJobs, "queues", bundle.Site.Cluster.Queues.Names(), "scripts", len(bundle.Site.Scripts), "running", bundle.Showconfig != nil)
	for _, node := range bundle.Site.Cluster.Nodes.All() {
		writeLine("node", node.Name, node.Cores(), node.Memory.MB(), node.State.Text("state"), node.State.Text("jobs"))
	}
	for _, job := range state.Jobs.All() {
		writeLine("job", job.ID, string(job.State)+job.Holds, job.User, job.Group, job.Account, job.Queue, job.QOS, job.Nodes, job.TaskMemory, job.Walltime, job.Slots, job.After)
	}
	for _, job := range state.MauiJobs.All() {
		writeLine("maui job", job.ID, job.State, job.Blocked, job.User, job.Group, job.Account, job.Queue, job.Nodes, job.TaskMemory, job.Walltime)
		for _, message := range job.Messages {
			writeLine(" ", collapseSpaces(message))
		}
	}
	for _, node := range state.MauiNodes.All() {
		writeLine("maui node", node.Name, node.State, node.FreeCores, node.Cores, node.Memory, node.Swap, node.Load, node.ReservationCount, node.Features, node.Classes)
	}
	for _, reservation := range state.Reservations {
		writeLine("reservation", reservation.Name, reservation.IsJobReservation, reservation.Running, int64(reservation.Start), int64(reservation.End), reservation.Nodes, reservation.Cores, reservation.Slots)
	}
	for _, line := range state.Log {
		if text := collapseSpaces(line); strings.Contains(text, "ALERT") || strings.Contains(text, "WARNING") {
			writeLine(text)
		}
	}
	return out.String()
}

const expectedRecording = `now 1798905903 all true true queues [zqfast] scripts 1 running true
node zqn1.zqlab.org 8 32105 free 0-3/11.zqhead.zqlab.org
node zqn10.zqlab.org 8 0 free` + " " + `
job 11 R max zqchem zqgrant zqfast  1:ppn=4 512 02:00:00 [{zqn1.zqlab.org 4}] []
job 12 Q zqbob zqphys 4711 zqfast zqgold 2:ppn=8:zqib 0 00:00:00 [] []
job 13[2] Hs max   zqfast  1 0 00:00:00 [] [{11 afterok}]
maui job 11 Running false max zqchem zqgrant zqfast 4:zqib 512 02:00:00
maui job 12 Deferred true zqbob zqphys 4711 zqfast 2:ppn=8:zqib 2048 24:00:00
  job is deferred. Reason: RMFailure (cannot start job - RM failure, rc: 15044, msg: 'Resource temporarily unavailable REJHOST=zqn1.zqlab.org')
  Holds: Defer (hold reason: RMFailure)
maui job 13[2] Hold true max    1 0 01:00:00
  job 13[2] violates active SOFT MAXJOB limit of 1 for user max (R: 1, U: 1) in partition ALL
maui node zqn1.zqlab.org Running 4 8 32105 48492 3.9 1 zqib [{zqfast 4 8}]
maui node zqn10.zqlab.org Idle 8 8 31744 48128 0.02 1 zqib [{zqfast 8 8}]
reservation 11 true true -20 7180 1 4 [{zqn1.zqlab.org 4}]
reservation zqcourse.0.0 false false 3600 10800 1 1 [{zqn10.zqlab.org 1}]
WARNING: node 'zqn1.zqlab.org' has more processors utilized than dedicated (6 > 4) and so on
01/02 16:05:03 ALERT: cannot locate PBS job '9.zqhead.zqlab.org' (running on node zqn1.zqlab.org)
`

func TestLoad_Recording(t *testing.T) {
	if actual := describeBundle(loadDirectory(t, readRecording(t))); actual != expectedRecording {
		t.Errorf("actual\n%s\nexpected\n%s", actual, expectedRecording)
	}
}

// mapLines applies rewrite to each line of text, and ends every line with a newline.
func mapLines(text string, rewrite func(line string) string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		fmt.Fprintln(&out, rewrite(strings.TrimSuffix(line, "\n")))
	}
	return out.String()
}

// wrapLines wraps each line of text at its last space within 78 bytes, as a mail client does. A line without such a space stays
// whole.
func wrapLines(text string) string {
	const width = 78
	return mapLines(text, func(line string) (wrapped string) {
		for len(line) > width {
			breakIndex := strings.LastIndexByte(line[:width], ' ')
			if breakIndex <= 0 {
				break
			}
			wrapped, line = wrapped+line[:breakIndex+1]+"\n", strings.TrimLeft(line[breakIndex:], " ")
		}
		return wrapped + line
	})
}

func TestRead_PasteStyles(t *testing.T) {
	for name, paste := range map[string]func(file *diag.File) string{
		"end to end": func(file *diag.File) string { return file.Text },
		"prompts":    func(file *diag.File) string { return "[root at head ~]# cat " + file.Name + "\n" + file.Text },
		"fences":     func(file *diag.File) string { return "And then this:\n```\n" + file.Text + "```\n" },
		"CRLF":       func(file *diag.File) string { return strings.ReplaceAll(file.Text, "\n", "\r\n") },
		"quoted": func(file *diag.File) string {
			return mapLines(file.Text, func(line string) string { return "> " + line })
		},
		"wrapped": func(file *diag.File) string { return wrapLines(file.Text) + "\n" },
		"twice": func(file *diag.File) string {
			if slices.Contains([]string{"job.pbs", "maui.log", "diagnose-n.txt", "nodes"}, file.Name) {
				return file.Text
			}
			return file.Text + file.Text
		},
	} {
		t.Run(name, func(t *testing.T) {
			var mail strings.Builder
			for _, file := range readRecording(t) {
				if !secret.IsKeyFile(file.Name) {
					mail.WriteString(paste(file))
				}
			}
			if actual := describeBundle(readPaste(t, mail.String())); actual != expectedRecording {
				t.Errorf("actual\n%s\nexpected\n%s", actual, expectedRecording)
			}
		})
	}
}

func TestRead_KeepsLineNumbers(t *testing.T) {
	bundle := readPaste(t, "Hello\n$ pbsnodes\nn1\n  state = free\n$ tail maui.log\nALERT: inadequate tasks to allocate to job 38:0 in partition DEFAULT\n(1 < 7)\nERROR: no\n")
	actual := fmt.Sprint(bundle.Site.Cluster.Nodes.Get("n1").Range, bundle.Snapshot.Log)
	if expected := "mail:3 [mail:6 mail:8]"; actual != expected {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}

func TestRead_Tables(t *testing.T) {
	for _, test := range []struct{ name, text, expected string }{
		{"qstat", "Job id  Name  User  Time Use S Queue\n---- ----\n7.head  run  ann  0 Q batch\n", "job 7 Q ann   batch  1 0 00:00:00 [] []"},
		{"qstat -an", "Job ID Username Queue Jobname SessID NDS TSK Memory Time S Time\n7.head ann batch run 0 2 4 -- 01:30 R 00:01\n  a/0+a/1+b/0\n  +b/1\n",
			"job 7 R ann   batch  2:ppn=2 0 01:30:00 [{a 2} {b 2}] []"},
		{"pestat", "  node state  load    pmem ncpu   mem   resi usrs tasks  jobids/users\n  n1  offl* 2.00*  16046   8   3763  -3095  1/1    1*   10 ann 11 NONE*\n",
			"node n1 8 16046 offline 0/10"},
		{"showres", "ReservationID Type S Start End Duration N/P StartTime\n123 Job I 00:59:49 1:59:49 1:00:00 4/32 Mon Jan 4 05:35:40\n", "reservation 123 true false 3589 7189 4 32 []"},
		{"one job asked for", "$ qstat -f 7 8\nJob Id: 7\n  job_state = Q\nJob Id: 8\n  job_state = Q\n", "all false"},
		{"every job asked for", "$ qstat -f -t\nJob Id: 7\n  job_state = Q\n", "all true"},
		{"lines in an environment", "Job Id: 7\n  Variable_List = F=() {\n$ a\nERROR: b\n}\n  egroup = g\n", "job 7   g"},
		{"lines in XML", "<Data><Job><Job_Id>7</Job_Id><Variable_List>F=() {\n$ a\nERROR: b\n}</Variable_List><egroup>g</egroup></Job></Data>\n", "job 7   g"},
		{"folded array", "$ qstat -f\nJob Id: 7[]\n  job_state = Q\n", "all false"},
	} {
		if actual := describeBundle(readPaste(t, test.text)); !strings.Contains(actual, test.expected) {
			t.Errorf("%s: actual\n%s\nexpected %s", test.name, actual, test.expected)
		}
	}
}

func TestRead_UnknownFiles(t *testing.T) {
	prose := source.Input{File: diag.NewFile("letter", []byte("Dear all,\nnothing runs.\n"))}
	if _, err := Read([]source.Input{prose}); err == nil || !strings.HasPrefix(err.Error(), "letter: ") {
		t.Errorf("actual %v, expected an error that names the file", err)
	}
	bundle, err := Read([]source.Input{prose, {File: diag.NewFile("log", []byte("ERROR: no\n"))}})
	if err != nil || !slices.Equal(bundle.UnknownFiles, []string{"letter"}) {
		t.Errorf("actual %v, %v", bundle, err)
	}
}

// Output that has lost some of its characters may be rejected, but must not cause a panic.
func TestRead_DamagedOutput(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	files := readRecording(t)
	readCount := 0
	for range 1500 {
		text := files[random.IntN(len(files))].Text
		for range 3 {
			from := random.IntN(len(text) + 1)
			text = text[:from] + text[min(from+random.IntN(40), len(text)):]
		}
		if bundle, err := Read([]source.Input{{File: diag.NewFile("mail", []byte(text))}}); err == nil {
			readCount++
			bundle.Files()
		}
	}
	if readCount < 750 {
		t.Errorf("only %d could be read", readCount)
	}
}

// diagnoseReservationsOutput has the layout of Maui 3.3.1, whose lines are as long as those that a mail client wraps.
const diagnoseReservationsOutput = `Diagnosing Reservations
ResID                      Type Par   StartTime     EndTime     Duration Node Task Proc
-----                      ---- ---   ---------     -------     -------- ---- ---- ----
course.0                   User DEF   -00:00:12     1:59:48      2:00:00    1    1    2
    Flags: PREEMPTEE
    ACL: RES==course= USER==student01+:==student02+:==student03+:==student04+ GROUP==bio+
    CL:  RES==course
    Task Resources: PROCS: [ALL]
    Attributes (HostList='n2'   MaxTasks=1)
    Active PH: 0.00/0.01 (0.00%)
    SRAttributes (TaskCount: 0  StartTime: 00:00:00  EndTime: 1:00:00:00  Days: ALL)
debug.0                    User DEF   -00:00:14     2:59:46      3:00:00    3    3    3
    Flags: PREEMPTEE
    ACL: RES==debug= CLASS==short+
    CL:  RES==debug
    Task Resources: PROCS: 1
`

func TestRead_DiagnoseReservations(t *testing.T) {
	const expected = "course.0 1 true USERLIST=student01,student02,student03,student04 GROUPLIST=bio; debug.0 3 true CLASSLIST=short"
	for name, text := range map[string]string{"as printed": diagnoseReservationsOutput, "wrapped": wrapLines(diagnoseReservationsOutput)} {
		var descriptions []string
		for _, reservation := range readPaste(t, text).Snapshot.Reservations {
			description := fmt.Sprint(reservation.Name, " ", reservation.Nodes, " ", reservation.HasACL)
			for _, list := range reservation.ACL {
				description += " " + list.Name + "=" + list.Value.String()
			}
			descriptions = append(descriptions, description)
		}
		if actual := strings.Join(descriptions, "; "); actual != expected {
			t.Errorf("%s: actual %s, expected %s", name, actual, expected)
		}
	}
}

func TestRead_FilteredReservationsAreIncomplete(t *testing.T) {
	for command, expected := range map[string]bool{
		"diagnose -r": true, "cat saved.txt": true,
		"diagnose -r | head -17": false, "diagnose -r course.0": false, "head -17 saved.txt": false,
	} {
		bundle := readPaste(t, "$ "+command+"\n"+diagnoseReservationsOutput)
		if actual := bundle.Snapshot.HasAllReservations; actual != expected {
			t.Errorf("%s: HasAllReservations is %v", command, actual)
		}
		if actual := loadDirectory(t, bundle.Files()).Snapshot.HasAllReservations; actual != expected {
			t.Errorf("%s: HasAllReservations is %v in the saved copy", command, actual)
		}
	}
}

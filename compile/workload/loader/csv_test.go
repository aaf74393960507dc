package loader

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/policy"
)

// loadText loads text as a file named "in".
func loadText(text string) (*workload.Workload, error) {
	return Load(sitetest.NewFS(map[string]string{"in": text}), "in")
}

// must returns value, or panics if err is not nil.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// compressText returns text compressed with gzip.
func compressText(text string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	must(writer.Write([]byte(text)))
	return must(&out, writer.Close()).String()
}

func assertEqual[T any](t *testing.T, actual, expected T) {
	t.Helper()
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("actual   %+v\nexpected %+v", actual, expected)
	}
}

func TestLoad_CSVDialects(t *testing.T) {
	const header, clean = "id,submit,runtime,queue,nodes\n", "id,submit,runtime,queue,nodes\n7,1710404100,5400,batch,2\n"
	expected := []policy.Job{{ID: "7", Submit: 1710404100, Runtime: 5400, Queue: "batch", Nodes: policy.NodeSpec{{Count: 2, PPN: 1}}}}
	cases := map[string]string{
		"clean":      clean,
		"BOM, CRLF":  "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":     must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"semicolons": "sep=;\n" + strings.ReplaceAll(clean, ",", ";"),
		"tabs":       strings.ReplaceAll(clean, ",", "\t"),
		"title":      "Jobs of March,,\n\n" + clean + ",,,,\n\n# end\n" + header + "Total,1,1,,2\n",
		"headings":   "\"Job ID\", Submit ,Run Time,QUEUE,Nodes,\n\"7\", 1710404100, \"5400\",batch ,2,\n",
		"numbers":    header + "7,1.710404100E+09,5399.6,batch,2.0\n",
		"clock":      header + "7,1710404100,01:30:00,batch,2\n",
	}
	for _, date := range []string{
		"2024-03-14 08:15:00", "2024-03-14T08:15:00Z", "2024-03-14T09:15:00+01:00", "2024/3/14 8:15", "14.03.2024 08:15",
		"3/14/2024 8:15 AM", "14/03/2024 08:15:00", "Thu Mar 14 08:15:00 2024", `"Mar 14, 2024 08:15"`,
	} {
		cases[date] = header + "7," + date + ",5400,batch,2\n"
	}
	for name, text := range cases {
		t.Run(name, func(t *testing.T) { assertEqual(t, must(loadText(text)).Jobs, expected) })
	}
	assertEqual(t, must(Load(sitetest.NewFS(map[string]string{"a.gz": compressText(clean)}), "a.gz")).Jobs, expected)
}

func TestLoad_CSVErrors(t *testing.T) {
	const header = "id,submit,runtime"
	for text, expected := range map[string]string{
		"":                                       "no header names the columns",
		header:                                   "in: contains no job",
		compressText(header):                     "in:1: the file is compressed",
		"id,submit\n":                            "in:1: the header has no column runtime",
		"title\nid,sumbit,runtime\n":             `in:2: unknown column "sumbit": did you mean "submit"?`,
		header + ",waltime\n":                    `did you mean "walltime"?`,
		header + ",ID\n":                         "two columns are named id",
		header + "\n\n1,0\n":                     "in:3: the row has 2 cells and the header 3",
		header + "\n1,,5\n":                      "in:2: submit is empty",
		header + "\n1,\"0,5\n":                   "in:2: extraneous or missing",
		header + "\n1,01/02/2024,5\n":            `in:2: submit is "01/02/2024": the day and the month could be either way round; write dates as YYYY-MM-DD`,
		header + "\n1,45355.3474,5\n":            "write Unix time",
		header + "\n1,1.70954E+09,5\n":           "write Unix time",
		header + "\n1,0,1.500\n":                 "no thousands separator",
		header + "\n1,0,-5\n":                    `runtime is "-5"`,
		header + "\n1,0,1:30\n":                  "hours or minutes",
		header + ",nodes\n1,0,5,0\n":             `nodes is "0"`,
		header + ",nodes,ppn\n1,0,5,1:ppn=2,4\n": "another ppn",
		header + ",depend\n1,0,5,afterok:9\n":    `in:2: depend names "9", which is no job`,
		header + ",depend\n1,0,5,before:1\n":     "as in afterok:12:13",
		header + ",slots\n1,0,5,2\n":             "in no array",
	} {
		if _, err := loadText(text); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: actual %v, expected %s", text, err, expected)
		}
	}
}

func TestLoad_CSVDayNumbers(t *testing.T) {
	const header = "id,submit,runtime\n"
	assertEqual(t, must(loadText(header + "1,20240304,1\n2,20240305,1\n")).Jobs[1].Submit, noon+12*3600)
	assertEqual(t, must(loadText(header + "1,20240304,1\n2,20240399,1\n")).Jobs[0].Submit, 20240304)
	assertEqual(t, must(loadText(header + "1,45365,1\n2,10,1\n")).Jobs[0].Submit, 45365)
	assertEqual(t, must(loadText("id,submit,runtime,start\n1,20240304,1,2024-03-04 08:00\n")).Jobs[0].Submit, noon-12*3600)
	if _, err := loadText(header + "1,45365,1\n"); err == nil || !strings.HasPrefix(err.Error(), "in:2: submit is 45365") {
		t.Errorf("a spreadsheet's day number: %v", err)
	}
}

const dependentCSV = `id,submit,runtime,nodes,ppn,features,depend,slots,exit_status,notes
1[0],0,5,2:ppn=4:ib+n01,,,,2,,first
1[1],0,5,3,8,ib:big,,,1,
2,0,5,3,8,ib:big,"afterokarray:1[],after:3",,0,
3,0,5,,,,,,,
`

func TestLoad_CSVNodeSpecsAndDependencies(t *testing.T) {
	loaded := must(loadText(dependentCSV))
	var specs []string
	for _, job := range loaded.Jobs {
		specs = append(specs, job.Nodes.String())
	}
	assertEqual(t, specs, []string{"2:ppn=4:ib+n01", "3:ppn=8:ib:big", "3:ppn=8:ib:big", "1"})
	assertEqual(t, loaded.Jobs[1].Array, &policy.Array{ID: "1[]", Slots: 2})
	assertEqual(t, loaded.Jobs[2].After, []policy.Dependency{{TargetID: "1[]", Type: policy.AfterOK}, {TargetID: "3", Type: policy.AfterStart}})
	assertEqual(t, []bool{loaded.Jobs[1].Failed, loaded.Jobs[2].Failed}, []bool{true, false})
	assertEqual(t, loaded.Notes, []string{`in:1: these columns are not read: ["notes"]`})
	if loaded.Jobs[0].Array != loaded.Jobs[1].Array || &loaded.Jobs[1].Nodes[0] != &loaded.Jobs[2].Nodes[0] {
		t.Error("jobs do not share their array and their nodes")
	}
}

// fuzzLoad checks that every job loaded from a mutated sample satisfies the invariants that the scheduler relies on. If loading
// fails, it checks only that the error names the file.
func fuzzLoad(f *testing.F, sample string) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		loaded, err := loadText(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "in:") {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		for i, job := range loaded.Jobs {
			if job.Submit < 0 || job.Runtime < 0 || job.Walltime < 0 || job.TaskMemory < 0 || job.Nodes.Cores() < 1 ||
				loaded.StartTimes != nil && loaded.StartTimes[i] < job.Submit {
				t.Errorf("impossible job %+v", job)
			}
		}
	})
}

func FuzzCSV(f *testing.F) {
	f.Add("id;submit;runtime;walltime\n1;14/03/2024 08:15;5,5;01:00:00\n")
	fuzzLoad(f, dependentCSV)
}

// benchmarkLoad measures the loading of a file that has header and then line(i) for 20,000 values of i. Each line must give one
// job.
func benchmarkLoad(b *testing.B, header string, line func(i int) string) {
	const jobs = 20000
	text := bytes.NewBufferString(header)
	for i := range jobs {
		text.WriteString(line(i))
	}
	fsys := fstest.MapFS{"in": {Data: text.Bytes()}}
	b.SetBytes(int64(text.Len()))
	b.ReportAllocs()
	for b.Loop() {
		if loaded := must(Load(fsys, "in")); len(loaded.Jobs) != jobs {
			b.Fatalf("read %d jobs", len(loaded.Jobs))
		}
	}
	b.ReportMetric(float64(b.N*jobs)/b.Elapsed().Seconds(), "jobs/s")
}

func BenchmarkCSV(b *testing.B) {
	benchmarkLoad(b, "id,submit,user,group,account,queue,qos,nodes,ppn,features,pmem_mb,walltime,runtime\n", func(i int) string {
		return fmt.Sprintf("%d,%d,user%d,bio,genome,batch,,%d,4,,0,3600,%d\n", i, 1700000000+i, i%100, 1+i%8, i%3600)
	})
}

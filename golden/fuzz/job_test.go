package fuzz

import (
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/engine/submitfilter"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
)

// FuzzQsub reads each input both as a script and as a command line.
func FuzzQsub(f *testing.F) {
	addSeeds(f, []source.FileType{source.Script}, func(_ uint8, text string) { f.Add(text) })
	f.Add(`qsub -q batch -l nodes=2:ppn=8:ib+node1,walltime=1:00:00,mem=4gb -t 1-9%2 -W depend=afterok:1,group_list=a -N 'a b' job.pbs`)
	f.Add(`-I -l select=2:ncpus=4:mem=1gb -l procs=3,pmem=1mb -a 1200 -W x=FLAGS:ADVRES:a -v A="b,c"`)
	validSite, err := compile.LoadInputs(addToValidSite(source.MOM, ""))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		compileAndCheck(t, addToValidSite(source.Script, text))
		if request, err := job.ParseCommandLine(newFile("line", text).FullRange()); err == nil {
			request.Identity = policy.Identity{User: "ann", Groups: []string{"staff"}}
			submitfilter.CheckSubmission(validSite.Cluster, request, "")
		}
		if words, err := qsub.Split((&diag.File{Text: qsub.Quote(text)}).FullRange()); err != nil || len(words) != 1 || words[0].Text != text {
			t.Errorf("quoted, it is read back as %v, %v", words, err)
		}
	})
}

// FuzzValues reads each input as a host list, a duration and a node specification. Where it parses, formatting and parsing it
// again must give the same value.
func FuzzValues(f *testing.F) {
	for _, text := range []string{"gpu[01-07,09],rack[1-2]n[1-4],login", "n9 n10 n011", "1w2d3h4m5s", "2:ppn=8:gpus=1:shared:ib+node01:mics=2#big"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if hosts, err := hostlist.Expand(text); err == nil {
			compact := hostlist.Compress(hosts)
			if again, err := hostlist.Expand(compact); len(hosts) > hostlist.MaxHosts || !slices.Equal(again, hosts) {
				t.Errorf("%d hosts, which as %.200q are %d: %v", len(hosts), compact, len(again), err)
			}
		}
		if d, ok := policy.ParseDuration(text); ok && d <= policy.Forever {
			if again, _ := policy.ParseDuration(d.FormatPolicySyntax()); again != d {
				t.Errorf("%d is read back as %d", d, again)
			}
		}
		if spec, err := policy.ParseNodeSpec(text); err == nil {
			if again, err := policy.ParseNodeSpec(spec.String()); err != nil || again.String() != spec.String() || spec.Cores() < spec.Nodes() {
				t.Errorf("%v, of %d cores, is read back as %v, %v", spec, spec.Cores(), again, err)
			}
		}
	})
}

package rules_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/linttest"
	"github.com/qpolicy/qpolicy/compile/lint/rules"
	"github.com/qpolicy/qpolicy/golden/labtest"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/policytest"
)

// formatQueues returns a qmgr script that creates one enabled and started queue for each of lines. A line is a queue name and
// its attributes, where "max.", "min." and "needs=" abbreviate resources_max., resources_min. and resources_default.neednodes=.
// A queue with route_destinations is a routing queue; any other is an execution queue, and gets
// resources_default.walltime=00:10:00 unless its line sets that.
func formatQueues(lines ...string) string {
	var text strings.Builder
	for _, line := range lines {
		words := strings.Fields(line)
		kind := "Execution"
		defaults := " resources_default.walltime=00:10:00"
		if strings.Contains(line, "route_destinations") {
			kind = "Route"
			defaults = ""
		}
		fmt.Fprintf(&text, "create queue %s\nset queue %[1]s queue_type = %s\n", words[0], kind)
		for _, setting := range slices.Concat(strings.Fields(defaults), words[1:], []string{"enabled=True", "started=True"}) {
			setting = strings.NewReplacer("max.", "resources_max.", "min.", "resources_min.", "needs=", "resources_default.neednodes=").Replace(setting)
			fmt.Fprintf(&text, "set queue %s %s\n", words[0], setting)
		}
	}
	return text.String()
}

// newProofSite returns a site of five nodes in three sizes. maui is appended to a minimal maui.cfg with a one-second
// RMPOLLINTERVAL, and lines are its queues in the notation of formatQueues.
func newProofSite(maui string, lines ...string) lint.Example {
	return lint.Example{Whole: true, Qmgr: formatQueues(lines...) + "set server scheduling = True\n",
		Nodes: "a1 np=8 big\na2 np=8 big\nb1 np=4 small\nb2 np=4 small\nb3 np=2 tiny",
		Maui:  "SERVERHOST head\nADMIN1 root\nRMCFG[head] TYPE=PBS\nRMPOLLINTERVAL 00:00:01\n" + maui}
}

const exactNode = "JOBNODEMATCHPOLICY EXACTNODE\n"

// proofCases holds sites, each with some of the findings that it must give.
var proofCases = []struct {
	site     lint.Example
	expected []string
}{
	{newProofSite(exactNode, "p needs=big max.nodect=3", "q needs=small max.nodes=4", "r needs=tiny max.procct=6"),
		[]string{"warning maximum-cannot-run qsub -q p -l nodes=3"}},
	{newProofSite("", "p needs=big", `q acl_hosts="b1,b3"`, `r acl_hosts="a1,b2" acl_users=user03 acl_user_enable=True`),
		[]string{"note accepted-job-cannot-run qsub -q q -l nodes=1:ppn=5"}},
	{newProofSite(exactNode+"SYSTEMMAXJOBWALLTIME 12:00:00", "p max.walltime=24:00:00 needs=small", "q max.walltime=06:00:00 needs=tiny"),
		[]string{"warning maximum-cannot-run qsub -q p -l walltime=24:00:00", "warning nodes-unreached"}},
	{newProofSite(exactNode+"CLASSCFG[p] MAX.WCLIMIT=2:00:00\nCLASSCFG[q] MAX.WCLIMIT=3:00:00\nUSERCFG[DEFAULT] MAXPROC=6",
		"p max.walltime=04:00:00", "q acl_groups=group02 acl_group_enable=True", "r max.procct=8"),
		[]string{"warning maximum-cannot-run qsub -q r -l nodes=4:ppn=2", "note accepted-job-cannot-run qsub -q q -l walltime=03:00:01 group02"}},
	{newProofSite(exactNode+"NODECFG[a1] PARTITION=west\nNODECFG[a2] PARTITION=west\nCLASSCFG[p] PLIST=west&", "p needs=small", "q max.nodect=4", "r needs=tiny"),
		[]string{"error queue-runs-nothing qsub -q p", "warning maximum-cannot-run qsub -q q -l nodes=4"}},
	{newProofSite(exactNode+"SRCFG[r] HOSTLIST=^b STARTTIME=03:00:00 ENDTIME=03:10:00 USERLIST=root DEPTH=7", "p needs=small max.walltime=48:00:00", "q needs=big"),
		[]string{"warning walltime-fits-no-gap qsub -q p -l walltime=48:00:00"}},
	{newProofSite(exactNode+"SRCFG[r] PERIOD=INFINITY HOSTLIST=^a1$ USERLIST=user02\nSRCFG[s] PERIOD=INFINITY HOSTLIST=^b3$ CLASSLIST=p",
		"p needs=big", "q needs=tiny", "r needs=small"),
		[]string{"error queue-nodes-reserved qsub -q q", "note accepted-job-cannot-run qsub -q p -l nodes=2"}},
	{newProofSite(exactNode, "p max.walltime=01:00:00", "q min.walltime=02:00:00 max.walltime=04:00:00", "r max.nodect=1", "s min.nodect=3",
		`bytime route_destinations="p,q"`, `bysize route_destinations="r,s"`, "outer route_destinations=bytime"),
		[]string{"warning route-gap qsub -q bytime -l walltime=01:00:01", "warning route-gap qsub -q bysize -l nodes=2",
			"warning route-drops-jobs qsub -q outer -l walltime=01:00:01"}},
	{newProofSite(exactNode, "p max.procct=4", "q min.procct=4", "r max.procct=2", "s max.mem=1gb", "t min.mem=2gb",
		`both route_destinations="p,q"`, `wide route_destinations="p,r"`, `bymem route_destinations="s,t"`),
		[]string{"note route-overlap qsub -q both -l nodes=4", "warning destination-unreached qsub -q wide", "warning route-gap qsub -q bymem -l mem=1025mb"}},
	{newProofSite("USERCFG[DEFAULT] MAXPS=36000", "p needs=small max.walltime=20:00:00", "q needs=nothing", "r needs=tiny resources_default.nodes=1:ppn=4", "s needs=big"),
		[]string{"error queue-has-no-nodes qsub -q q", "error queue-defaults-cannot-run qsub -q r"}},
	{newProofSite(exactNode, "p", "inner route_destinations=p", "outer route_destinations=inner resources_default.nodes=1"),
		[]string{"error route-crashes-server qsub -q outer"}},
	{newProofSite(exactNode+"SYSTEMMAXPROCPERJOB 5", "p needs=big", "q needs=small max.nodect=2", "r needs=tiny"),
		[]string{"note accepted-job-cannot-run qsub -q p -l nodes=3:ppn=2"}},
}

func TestCheck_GivesSmallestWitness(t *testing.T) {
	for i, c := range proofCases {
		var actual []string
		for _, f := range checkExample(t, c.site) {
			actual = append(actual, strings.Join(strings.Fields(fmt.Sprintln(f.Severity, f.Rule, f.Witness, f.Submitter.User, strings.Join(f.Submitter.Groups, ","))), " "))
		}
		for _, expected := range c.expected {
			if !slices.Contains(actual, expected) {
				t.Errorf("site %d: no %q among\n%s", i, expected, strings.Join(actual, "\n"))
			}
		}
	}
}

func TestCheck_IncompleteProofIsUnknown(t *testing.T) {
	for _, f := range checkExample(t, newProofSite(exactNode, "p disallowed_types=interactive", "q max.nodect=1", `r route_destinations="p,q"`)) {
		if f.Rule == "destination-unreached" && f.Severity == diag.Note && strings.HasPrefix(f.Message, "unknown whether") {
			return
		}
	}
	t.Error("interactive jobs do reach q, so the proof must not claim that none does")
}

// submitScript submits a witness and writes its outcome to a file. Jobs that never start can wait together.
const submitScript = `try() {
	n=$1; user=$2; shift 2
	id=$(echo true | as-user $user "$@" 2>/dev/null) || { echo rejected > /tmp/outcome.$n; return; }
	sleep 32 # the router makes a second hop only on one of its later rounds
	started=$(grep -hs ";S;$id;" /var/spool/torque/server_priv/accounting/* | grep -o ' queue=[a-z]*')
	if ! qstat -B >/dev/null 2>&1; then echo crashes
	elif [ -n "$started" ]; then echo runs $started
	elif qstat -f $id 2>/dev/null | grep -q 'job_state = [QH]'; then echo waits
	else echo deleted; fi > /tmp/outcome.$n
}
`

// predictOutcome returns what a finding says that the daemons do with its witness, in the words that submitScript prints.
func predictOutcome(f diag.Finding) string {
	for ending, outcome := range map[string]string{"rejected by qsub": "rejected", "waits for ever": "waits", "then deleted": "deleted", "crashes": "crashes"} {
		if strings.HasSuffix(f.Outcome, ending) {
			return outcome
		}
	}
	_, queue, _ := strings.Cut(f.Outcome, `can run in "`)
	return "runs queue=" + strings.TrimSuffix(queue, `"`)
}

// TestCheck_WitnessesOnRealDaemons submits every witness of proofCases, beside a control that must start.
func TestCheck_WitnessesOnRealDaemons(t *testing.T) {
	labtest.RequireDaemons(t)
	total := 0
	for i, c := range proofCases {
		findings := slices.DeleteFunc(checkExample(t, c.site), func(f diag.Finding) bool { return f.Witness == "" })
		total += len(findings)
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			directory := t.TempDir()
			site := c.site
			site.Qmgr += formatQueues("control")
			labtest.WriteFiles(t, directory, site.Files())
			batch := diag.Findings{{Witness: "qsub -q control", Outcome: `can run in "control"`}}
			for _, f := range findings {
				if predictOutcome(f) == "crashes" {
					verifyWitnesses(t, directory, diag.Findings{f})
				} else {
					batch = append(batch, f)
				}
			}
			verifyWitnesses(t, directory, append(batch[1:], batch[0]))
		})
	}
	if total < 50 {
		t.Errorf("expected at least 50 witnesses, got %d", total)
	}
}

// verifyWitnesses boots the real daemons on the site in directory, submits the witness of each of findings, and fails the test
// if an outcome differs from predictOutcome. The submitter is user04 if the finding names group02, else the finding's user, or
// user06 if it has none.
func verifyWitnesses(t *testing.T, directory string, findings diag.Findings) {
	script := submitScript
	for n, f := range findings {
		user := cmp.Or(f.Submitter.User, "user06")
		if slices.Contains(f.Submitter.Groups, "group02") {
			user = "user04"
		}
		script += fmt.Sprintf("try %02d %s %s & pids=\"$pids $!\"; sleep 0.2\n", n, user, f.Witness)
	}
	output := labtest.Site{Directory: directory}.Run(t, "sh", "-c", script+"wait $pids; cat /tmp/outcome.*")
	outcomes := strings.Split(strings.TrimSpace(output), "\n")
	if len(outcomes) != len(findings) {
		t.Fatalf("expected %d outcomes, got:\n%s", len(findings), output)
	}
	for n, f := range findings {
		if outcomes[n] != predictOutcome(f) {
			t.Errorf("%s: %s: %s, but the finding says %s", f.Rule, f.Witness, outcomes[n], f.Outcome)
		}
	}
}

// newLargeSite has 13 queues, and for each unit of scale 500 nodes, 150 users and 10 reservations.
func newLargeSite(scale int) lint.Example {
	var nodes, reports, maui strings.Builder
	for i := range 500 * scale {
		fmt.Fprintf(&nodes, "n%04d np=%d class%d rack%d\n", i, 16<<(i%3), i%6, i/50)
		fmt.Fprintf(&reports, "n%04d\n     state = free\n     status = physmem=%dgb\n\n", i, 64<<(i%3))
	}
	for i := range 150 * scale {
		fmt.Fprintf(&maui, "USERCFG[u%d] MAXPROC=%d PRIORITY=%d\n", i, 256*(1+i%8), i)
	}
	for i := range 10 * scale {
		fmt.Fprintf(&maui, "SRCFG[r%d] HOSTLIST=^n%03d[0-9]$ DAYS=MON,WED STARTTIME=%02d:00:00 ENDTIME=23:00:00 DEPTH=10 USERLIST=u%[1]d\n", i, i*5, i%20)
	}
	lines := []string{`in route_destinations="q0,q1,q2,q3,q4,q5,q6,q7,q8,q9,q10,q11"`}
	for i := range 12 {
		lines = append(lines, fmt.Sprintf("q%d needs=class%d max.walltime=%d:00:00 max.nodect=%d max.mem=%dgb", i, i%6, 12*(i+1), 4*(i+1), 100*(i+1)))
	}
	site := newProofSite(exactNode+maui.String(), lines...)
	site.Nodes = nodes.String()
	site.Pbsnodes = reports.String()
	return site
}

func BenchmarkCheck_LargeSite(b *testing.B) {
	for _, scale := range []int{1, 10} {
		site := linttest.LoadSite(b, newLargeSite(scale).Files())
		b.Run(fmt.Sprint(500*scale, "nodes"), func(b *testing.B) {
			for b.Loop() {
				rules.Check(site)
			}
		})
	}
}

func BenchmarkCheck_LargePolicy(b *testing.B) {
	files := map[string]string{"large.qp": policytest.GenerateLargePolicy(100)}
	for b.Loop() {
		if findings := rules.Check(linttest.LoadSite(b, files)).Findings; findings.Count(diag.Error) > 0 {
			b.Fatalf("unexpected errors: %+v", findings)
		}
	}
}

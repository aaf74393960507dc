package slurmstartup

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/lint/rules"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/golden/slurmtest"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

var record = flag.Bool("record", false, "run slurmctld on each case that has no outcome for its release, and store the outcome")

var recordedReleases = []slurm.Release{slurm.OldestRelease, slurm.NewestRelease}

const (
	casesPath         = "testdata/cases.tsv"
	baseConfiguration = `ClusterName=site
SlurmctldHost=localhost
NodeName=base
PartitionName=all Nodes=ALL
`
	baseRow = "base all 1 1:1:1 1 infinite"
	// caseHosts are the names that the cases use. slurmctld hides a node whose name does not resolve.
	caseHosts = "base,backup,m,h,h[1-3],n[1-11],n[01-09],n[1-2]-ib,r[1-2]n[09-10]"

	outcomeExits  = "exits"
	outcomeStarts = "starts" // followed by the rows of sinfo other than baseRow
)

// knownDifferences lists the cases, and their releases, on which qpolicy and the recording disagree.
var knownDifferences = map[string][]slurm.Release{
	// These are errors to qpolicy on every release, although one starts, with a useless value.
	`JobCompType=filetxt`:                          {slurm.OldestRelease},
	`NodeName=n[1-2`:                               {slurm.OldestRelease},
	`PartitionName=p Nodes=base PreemptMode=never`: {slurm.NewestRelease},
	// This is a warning, since the site may have installed such a plugin.
	`JobSubmitPlugins=luaa`: recordedReleases,
	// Slurm counts the space as a digit of the width, and so names the node n02.
	`NodeName="n[1, 2]"`: recordedReleases,
	// 22.05.8 refuses this, and 22.05.11 does not. qpolicy models only major releases.
	`NodeSet=s Nodes=ALL\nPartitionName=p Nodes=s`: {slurm.OldestRelease},
}

// startupCase is one line of casesPath.
type startupCase struct {
	escapedText string
	outcomes    []string
}

// readCases parses casesPath. An outcome that is not yet recorded is "".
func readCases(t *testing.T) (cases []startupCase) {
	t.Helper()
	content, err := os.ReadFile(casesPath)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(content)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		outcomes := make([]string, len(recordedReleases))
		copy(outcomes, fields[1:])
		cases = append(cases, startupCase{escapedText: fields[0], outcomes: outcomes})
	}
	return cases
}

// buildConfiguration returns the case's slurm.conf: baseConfiguration and the unescaped text.
func (c startupCase) buildConfiguration(t *testing.T) string {
	t.Helper()
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(c.escapedText, `"`, `\"`) + `"`)
	if err != nil {
		t.Fatalf("%s: %v", c.escapedText, err)
	}
	return baseConfiguration + text + "\n"
}

// formatOutcome returns the outcome of a controller that starts, from the rows of sinfo, which it modifies. It omits
// baseRow.
func formatOutcome(rows []string) string {
	for i, row := range rows { // sinfo prints Features as written
		rows[i] = strings.TrimRight(strings.TrimSuffix(row, "(null)"), ", ")
	}
	slices.Sort(rows)
	return strings.Join(append([]string{outcomeStarts}, slices.DeleteFunc(rows, func(row string) bool { return row == baseRow })...), "; ")
}

// predictOutcome returns qpolicy's prediction for the text of a slurm.conf on release: outcomeExits if a rule says that
// slurmctld does not start, and otherwise outcomeStarts with the rows that sinfo would print, except baseRow.
func predictOutcome(t *testing.T, text string, release slurm.Release) string {
	t.Helper()
	input := source.Input{Type: source.SlurmConf, File: &diag.File{Name: "slurm.conf", Text: text}, SlurmVersion: release.String()}
	site, err := compile.LoadInputs([]source.Input{input})
	if err != nil {
		t.Fatal(err)
	}
	stopsController := func(finding diag.Finding) bool {
		return finding.Severity == diag.Error && strings.Contains(finding.Message, "slurmctld does not start")
	}
	if slices.ContainsFunc(rules.Check(site).Findings, stopsController) {
		return outcomeExits
	}
	var rows []string
	for _, partition := range site.Slurm.Partitions {
		for _, member := range partition.Members {
			layout := member.Record.Layout
			features := strings.Join(member.Record.Features, ",")
			for _, name := range member.Names {
				rows = append(rows, fmt.Sprintf("%s %s %d %d:%d:%d %d %s %s", name, partition.Name, layout.CPUs, layout.Sockets, layout.CoresPerSocket,
					layout.ThreadsPerCore, member.Record.RealMemory, formatTimeLimit(setting.SlurmPartition.MaxTime.Get(partition.Settings)), features))
			}
		}
	}
	return formatOutcome(rows)
}

// formatTimeLimit formats a limit as sinfo does.
func formatTimeLimit(limit policy.Duration) string {
	switch {
	case limit == setting.Unlimited:
		return "infinite"
	case limit >= policy.Day:
		return fmt.Sprintf("%d-%s", limit/policy.Day, limit%policy.Day)
	case limit >= policy.Hour:
		return strings.TrimPrefix(limit.String(), "0")
	}
	return fmt.Sprintf("%d:00", limit/policy.Minute)
}

func TestRead_AgreesWithRecordings(t *testing.T) {
	for _, c := range readCases(t) {
		for index, release := range recordedReleases {
			actual := predictOutcome(t, c.buildConfiguration(t), release)
			if isKnown := slices.Contains(knownDifferences[c.escapedText], release); (actual != c.outcomes[index]) != isKnown {
				t.Errorf("%s on %s (known difference: %t):\nexpected %s\nactual   %s", c.escapedText, release, isKnown, c.outcomes[index], actual)
			}
		}
	}
}

// startupScript runs slurmctld on the text $1, and prints the rows of sinfo if it starts.
const startupScript = `directory=$(mktemp -d) && cd "$directory" || exit
export SLURM_CONF=$directory/slurm.conf
printf 'StateSaveLocation=%s\nSlurmctldPidFile=%s/pid\nAuthType=auth/none\nCredType=cred/none\nProctrackType=proctrack/pgid\n%s' "$PWD" "$PWD" "$1" >slurm.conf
touch log
slurmctld -D >log 2>&1 &
until grep -q 'Running as primary controller' log || ! kill -0 $! 2>/dev/null; do sleep 0.02; done
if rows=$(kill -0 $! 2>/dev/null && sinfo -haN -o '%N %R %c %z %m %l %f' 2>/dev/null); then echo "` + outcomeStarts + `"; echo "$rows"; else cat log; fi
kill -9 $! 2>/dev/null
wait 2>/dev/null
rm -r "$directory"`

func TestRecord_OnRealDaemons(t *testing.T) {
	if !*record {
		t.Skip("give -record to run slurmctld on the cases")
	}
	lab := slurmtest.Start(t)
	index := slices.Index(recordedReleases, lab.GetRelease(t))
	if index < 0 {
		t.Fatalf("the recordings are of %v", recordedReleases)
	}
	hosts, err := hostlist.Expand(caseHosts)
	if err != nil {
		t.Fatal(err)
	}
	hostsPath := filepath.Join(t.TempDir(), "hosts")
	if err := os.WriteFile(hostsPath, []byte("127.0.0.1 localhost "+strings.Join(hosts, " ")+"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	lab.MustRun(t, "mount", "--bind", hostsPath, "/etc/hosts") // in the lab's mount namespace
	var content strings.Builder
	for _, c := range readCases(t) {
		if c.outcomes[index] == "" {
			output, err := lab.Run("sh", "-c", startupScript, "sh", c.buildConfiguration(t))
			if rows, hasStarted := strings.CutPrefix(output, outcomeStarts+"\n"); hasStarted {
				c.outcomes[index] = formatOutcome(strings.Split(strings.TrimSpace(rows), "\n"))
			} else if err == nil {
				c.outcomes[index] = outcomeExits
			}
			t.Logf("%s: %s (%v)", c.escapedText, output, err)
		}
		fmt.Fprintf(&content, "%s\t%s\n", c.escapedText, strings.Join(c.outcomes, "\t"))
	}
	if err := os.WriteFile(casesPath, []byte(content.String()), 0o644); err != nil {
		t.Fatal(err)
	}
}

package torque

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// recording is a qmgr script, and what a new server printed after running it.
type recording struct {
	ID                         int
	Setup, Script, Mode, Print string
	OK                         bool
	ServerExit                 int `json:"server_exit"` // not 0 if pbs_server crashed
	release                    string
}

// externalDependencies lists, by ID, the recordings whose result depends on more than the script.
var externalDependencies = map[int]string{
	179: "name resolution", 225: "name resolution", 226: "name resolution",
	192: "a job in the queue", 271: "who runs qmgr", 1016: "NUMA boards, which replace the node",
	250: "qmgr -a", 252: "qmgr -a", 254: "qmgr -a", 256: "qmgr -a", 258: "qmgr -a", 260: "qmgr -a", 268: "qmgr -n",
}

// releaseDependencies is externalDependencies for one release.
var releaseDependencies = map[string]map[int]string{
	"2.5.13": {7: "qmgr's SIGPIPE after the command", 156: "qmgr's SIGPIPE after the command", 270: "qmgr's exit status"},
	"6.1.3": {
		242: "a running MOM", 243: "a running MOM", 244: "a running MOM",
		1052: "cgroups", 1053: "cgroups", 1054: "cgroups", 1055: "cgroups", 1056: "cgroups", 1057: "cgroups", 1058: "cgroups", 1059: "cgroups",
	},
}

func TestReadScript_MatchesRecordings(t *testing.T) {
	for _, release := range policy.TestedReleases {
		t.Run(release, func(t *testing.T) { replayRecordings(t, release) })
	}
}

// replayRecordings runs checkReplay for each recorded qmgr script of the release.
func replayRecordings(t *testing.T, release string) {
	data, err := os.ReadFile("testdata/" + release + "/qmgr.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		recorded := recording{release: release}
		if err := json.Unmarshal([]byte(line), &recorded); err != nil {
			t.Fatal(err)
		}
		t.Run(fmt.Sprint(recorded.ID), recorded.checkReplay)
	}
}

// checkReplay reads the recorded script, and checks that the refusals, the crash and the resulting configuration equal the real
// server's. After a recorded crash it checks only that one is reported. It skips the recordings in externalDependencies and
// releaseDependencies.
func (r recording) checkReplay(t *testing.T) {
	if dependency := cmp.Or(externalDependencies[r.ID], releaseDependencies[r.release][r.ID]); dependency != "" {
		t.Skip("depends on", dependency)
	}
	script := r.Script
	if r.Mode == "-c" {
		script = "qmgr -c '" + strings.ReplaceAll(script, "\n", " ") + "'"
	}
	cluster := &policy.Cluster{LoadedComponents: policy.CompleteServerComponent | policy.NodesComponent, Version: policy.Version{Number: r.release}}
	var log policy.StatementLog
	if err := ReadScript(cluster, &log, diag.Decode("script", r.Setup+"\n"+script)); err != nil {
		t.Fatal(err)
	}
	isRefused := slices.ContainsFunc(log, func(entry policy.StatementResult) bool {
		return entry.Range.Start > len(r.Setup) && (entry.Status == policy.Refused || entry.Rule == RuleWrongQueueType)
	})
	reportsCrash := slices.ContainsFunc(log, func(entry policy.StatementResult) bool { return strings.Contains(entry.Message, "crashes when") })
	if reportsCrash != (r.ServerExit != 0) {
		t.Errorf("%q: a crash is reported: %v; pbs_server's exit status: %d", r.Script, reportsCrash, r.ServerExit)
	}
	if r.ServerExit != 0 {
		return
	}
	if isRefused == r.OK {
		t.Errorf("%q: refused is %v: %s", r.Script, isRefused, formatRules(log))
	}
	expected := normalizeLines(strings.ReplaceAll(r.Print, "= 8mw", "= 64mb")) // the model converts words to bytes
	if actual := normalizeLines(formatCluster(cluster)); !slices.Equal(actual, expected) {
		t.Errorf("%q:\n  actual %q\nexpected %q", r.Script, actual, expected)
	}
}

// formatCluster formats a cluster like "print server" and "print node", with "=" on every line, and without the settings for
// which isOmittedFromRecording is true.
func formatCluster(cluster *policy.Cluster) string {
	var text strings.Builder
	writeSettings := func(object string, settings policy.Settings) {
		for _, current := range settings {
			if isOmittedFromRecording(cluster.Version, current) {
				continue
			}
			items, isList := current.Value.(policy.List)
			if !isList {
				items = policy.List{current.Value.String()}
			}
			for _, item := range items {
				fmt.Fprintf(&text, "set %s %s = %s\n", object, current.Name, item)
			}
		}
	}
	for _, queue := range cluster.Queues.All() {
		fmt.Fprintln(&text, "create queue", queue.Name)
		writeSettings("queue "+queue.Name, queue.Settings)
	}
	writeSettings("server", cluster.Server)
	for _, node := range cluster.Nodes.All() {
		fmt.Fprintln(&text, "create node", node.Name)
		writeSettings("node "+node.Name, node.Settings)
	}
	return text.String()
}

// normalizeLines drops run-time state, defaults and attributes that are never printed, and sorts the
// rest. It keeps the order of items only in lists that the server does not sort.
func normalizeLines(text string) []string {
	ignored := []string{" state = ", " gpus = 0", " mic_status = ", " power_state = ", " note = ", " ntype = ", " np = 1", " next_job_number = ", "resources_default.procct"}
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(text, " += ", " = ")) {
		line = strings.TrimSpace(line)
		if !slices.ContainsFunc(ignored, func(substring string) bool { return strings.Contains(line, substring) }) {
			lines = append(lines, line)
		}
	}
	getSortKey := func(line string) string {
		if name, _, _ := strings.Cut(line, " = "); !strings.Contains(name, " acl_") {
			return name
		}
		return line
	}
	slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(getSortKey(a), getSortKey(b)) })
	return lines
}

// isOmittedFromRecording reports whether a setting is one that "print server" or "print node" does not
// show, or a line of a new server, which the recordings leave out.
func isOmittedFromRecording(version policy.Version, current policy.Setting) bool {
	unprinted := []string{"mom_service_port", "mom_manager_port", "numa_board_str", "numa_gpu_node_str", "TTL", "acl", "requestid"}
	entry := schema.Lookup(schema.Server, current.Name)
	return slices.Contains(unprinted, current.Name) || entry != nil && version.GetDefault(entry) == current.Value.String() ||
		strings.HasSuffix(current.Name, ".procct") && !version.GetBehavior().PrintsProcct
}

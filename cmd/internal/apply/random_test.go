package apply

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/qmgr"
)

// awkwardValues are strings that pbs_server stores, and that "print server" does not quote.
var awkwardValues = []string{
	"Job %i, %m", "Job #%i; done", " leading and trailing ", "a,,b,", ",", `"quoted"`, `say "x" # y`, "it's", `it's"both"`,
	`back\slash\`, "Universit\xe9", "tab\tescape\x1b", "\u00a0caf\u00e9\ufffd", "two\n\n# lines", "carriage\r", "<a> &amp; $(b) `c` {{d}}", "a = b += c",
}

// randomChange is one round of the rollback tests.
type randomChange struct {
	manualCommands []string // qmgr commands that change the state to restore
	policyText     string   // applied next, and then rolled back
}

// generateChange returns random qmgr commands to run before an apply, and a random policy to apply. The policy always
// has the queue batch and the nodes n1 to n3.
func generateChange(random *rand.Rand) randomChange {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	notes := slices.DeleteFunc(slices.Clone(awkwardValues), func(value string) bool { return strings.Contains(value, "\n") })
	formatSet := func(object, name, attribute, value string) string {
		// Every value here can be formatted.
		command, _ := qmgr.Request{Verb: qmgr.Set, Object: object, Name: name, Attribute: attribute, Value: value}.FormatArgument()
		return command
	}
	change := randomChange{manualCommands: []string{
		formatSet("server", "", pick("comment", "mail_subject_fmt", "mail_body_fmt"), pick(awkwardValues...)),
		formatSet("node", pick("n2", "n4"), "note", pick(notes...)),
		formatSet("server", "", "submit_hosts", pick("n1,n2,n3", "n3,n1", "n2,n1,n2")),
		formatSet("queue", pick("batch", "old"), "acl_users", pick(`a\,b,user01`, `o'x,back\\slash`, "user02,-user03,user01")),
		formatSet("queue", pick("batch", "old"), "acl_groups", pick("group02,group01", "group03,group01,group02")),
		formatSet("queue", pick("batch", "old"), "resources_max.mem", pick("8mw", "1024mb", "1gb")),
		formatSet("node", "n1", "properties", pick("small,slow", "slow,extra,small")),
		pick("set node n4 state = offline", "set node n4 state -= offline", "set queue old acl_user_enable = False", "unset server log_events"),
	}}
	var text strings.Builder
	queues := []string{"batch"}
	for _, name := range []string{"old", "wide"} {
		if random.IntN(3) > 0 {
			queues = append(queues, name)
		}
	}
	for _, name := range queues {
		fmt.Fprintf(&text, "queue %s {\nruns_on = [%s]\nmax { walltime = %dh%s }\ndefault { walltime = 1h }\n%s\n%s\n}\n", name,
			pick("small", "big", "small, big"), 2+random.IntN(3), pick("", ", cores = 2", ", cores = 4", ", nodes = 1"),
			pick("", "allow { users = [user01, user02] }", "allow { groups = [group01, group02] }"),
			pick("", "limit_per_user { jobs = 3 }"))
	}
	defaultQueue := pick("batch", "entry")
	if defaultQueue != "batch" {
		random.Shuffle(len(queues), func(i, j int) { queues[i], queues[j] = queues[j], queues[i] })
		fmt.Fprintf(&text, "route entry { to = [%s] }\n", strings.Join(queues, ", "))
	}
	fmt.Fprintf(&text, "cluster lab { server = head, admins = [root%s], default_queue = %s }\n", pick("", ", user01", ", user02, user03"), defaultQueue)
	fmt.Fprintf(&text, "nodes small { hosts = \"n[1-2]\", cores = 2%s }\n", pick("", ", features = [slow]", ", features = [fast, ib]"))
	fmt.Fprintf(&text, "nodes big { hosts = n3, cores = %s }\n%s\n", pick("4", "8"), pick("", "nodes spare { hosts = n4, cores = 2 }"))
	fmt.Fprintf(&text, "host n2 { torque { note = %s%s } }\n", lang.Quote(pick(notes...)), pick("", ", state = offline"))
	fmt.Fprintf(&text, "torque { %s = %s%s }\n", pick("comment", "mail_subject_fmt"), lang.Quote(pick(awkwardValues...)),
		pick("", ", keep_completed = 60", ", log_events = 255", ", submit_hosts = [n2, n3]"))
	fmt.Fprintf(&text, "maui { RMPOLLINTERVAL = %s }\n", pick("2s", "3s"))
	change.policyText = text.String()
	return change
}

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

const (
	// recordingPath has the real daemons' state after each of the first applies of seed 0, one Go string
	// per line. TestRollback_RandomChangesOnRealDaemons writes it if $RECORDING names a file.
	recordingPath       = "testdata/random_changes.txt"
	recordedChangeCount = 20
)

var siteSpecificLinePattern = regexp.MustCompile(`^(#|set server next_job_number| +(status|jobs|mom_\w+_port) =)`)

// normalizeForRecording returns the lines of "print server" and "pbsnodes -a" that the real daemons and the fake have in
// common, sorted within each queue, the server and each node. It replaces "+=" with "=" in server, and reduces a node's state
// to offline or absent.
func normalizeForRecording(server, nodes string) string {
	var lines []string
	for _, record := range append(strings.Split(nodes, "\n\n"), strings.ReplaceAll(server, " += ", " = ")) {
		recordLines := slices.DeleteFunc(strings.Split(record, "\n"), func(line string) bool {
			return line == "" || siteSpecificLinePattern.MatchString(line) || strings.HasPrefix(line, "     state = ") && !strings.Contains(line, "offline")
		})
		for i, line := range recordLines {
			if strings.HasPrefix(line, "     state = ") {
				recordLines[i] = "     state = offline"
			}
		}
		slices.Sort(recordLines)
		lines = append(lines, recordLines...)
	}
	return strings.Join(lines, "\n") + "\n"
}

func TestRollback_RecordedRandomChanges(t *testing.T) {
	t.Parallel()
	content, err := os.ReadFile(recordingPath)
	requireNoError(t, err)
	recordings := strings.Split(strings.TrimSpace(string(content)), "\n")
	if len(recordings) != recordedChangeCount {
		t.Fatalf("%d recordings, expected %d", len(recordings), recordedChangeCount)
	}
	f := newFakeCluster(t)
	random := newRandom(0)
	for _, recording := range recordings {
		change := generateChange(random)
		for _, command := range change.manualCommands {
			f.runQmgr(command)
		}
		original := f.dumpState()
		requireNoError(t, f.applyPolicy(change.policyText))
		f.requireLog("Applied and verified.")
		expected, err := strconv.Unquote(recording)
		requireNoError(t, err)
		if live := f.readLive(); normalizeForRecording(live.Server, live.Nodes) != expected {
			t.Fatal(emit.RenderUnifiedDiff("state", expected, normalizeForRecording(live.Server, live.Nodes)))
		}
		requireNoError(t, f.rollBack())
		f.requireLog("The old state is back, and verified.")
		f.requireState(original)
	}
}

func TestRollback_UndoesSeveralAppliesInOrder(t *testing.T) {
	t.Parallel()
	f := newFakeCluster(t)
	random := newRandom(5)
	var history []string
	for range 30 {
		history = append(history, f.dumpState())
		policyText := generateChange(random).policyText
		requireNoError(t, f.applyPolicy(policyText))
		f.requireNoChanges(policyText)
	}
	for _, state := range slices.Backward(history) {
		requireNoError(t, f.rollBack())
		f.requireState(state)
	}
	requireError(t, f.rollBack(), "no backup")
}

package native

import (
	"runtime"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// No limit counts blank lines and comments, so no reader may allocate for each.
func TestRead_BlankLinesAllocateNothing(t *testing.T) {
	blankLines := strings.Repeat("\n#\n", 1<<18)
	for fileType, text := range map[source.FileType]string{
		source.Qmgr: "create queue a", source.QueueListing: "Queue: a\n  enabled = True", source.NodeListing: "a\n  state = free",
		source.Nodes: "a np=1", source.MOM: "$pbsserver a", source.Maui: "DEFERTIME 0",
	} {
		inputs := []source.Input{{Type: fileType, File: &diag.File{Text: text + blankLines}}}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if err := Read(&policy.Cluster{}, &policy.StatementLog{}, inputs); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > uint64(len(blankLines)) {
			t.Errorf("%q and a gap of %d bytes take %d", text, len(blankLines), used)
		}
	}
}

func TestRead_StopsAfterTooManyErrors(t *testing.T) {
	for fileType, line := range map[source.FileType]string{source.Qmgr: "set server bogus = 1\n", source.Maui: "BOGUS 1\n"} {
		inputs := []source.Input{{Type: fileType, File: &diag.File{Name: "f", Text: strings.Repeat(line, diag.MaxErrorCount+1)}}}
		err := Read(&policy.Cluster{}, &policy.StatementLog{}, inputs)
		if err == nil || !strings.HasPrefix(err.Error(), "f:100001: after 100000 errors the rest was not read\nthe first: f:1: ") {
			t.Errorf("%q: %v", line, err)
		}
	}
}

package source

import (
	"errors"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/hostlist"
)

func TestCheckLimits_CountsCreatedNodes(t *testing.T) {
	for line, nodes := range map[string]int{
		"create node a np=4": 1, "c n a": 1, "Qmgr: CREATE NODE a": 1, `qmgr -c "create node a,b np=4"`: 2,
		"create queue n": 0, "set node a note = c n a": 0,
	} {
		file := &diag.File{Text: strings.Repeat(line+"\n", hostlist.MaxHosts/max(nodes, 1)+1)}
		if err := Qmgr.CheckLimits(file); errors.Is(err, hostlist.ErrTooManyNodes) != (nodes > 0) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

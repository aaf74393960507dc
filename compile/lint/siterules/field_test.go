package siterules

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/qpolicy/qpolicy/compile/export"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/linttest"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/lang/diag"
)

func TestListSubjects_SurviveJSONRoundTrip(t *testing.T) {
	site := linttest.LoadSite(t, lint.Example{Maui: "USERCFG[alice] FSTARGET=30 MAXJOB=2\nSRCFG[a] HOSTLIST=^node1$ USERLIST=alice"}.Files())
	subjects := listSubjects(export.NewSite(maui.New(site.Cluster)), []*diag.File{{Text: "queue: {}, node: {}, reservation: {}, credential: {}, cluster: {}"}})
	encoded, err := json.Marshal(subjects)
	if err != nil {
		t.Fatal(err)
	}
	var decoded []*subject
	if err := json.Unmarshal(encoded, &decoded); err != nil {
		t.Fatal(err)
	}
	for i, s := range subjects {
		for j, o := range s.Objects {
			if expected, actual := o.Fields.toPlainValue(), decoded[i].Objects[j].Fields.toPlainValue(); !reflect.DeepEqual(expected, actual) {
				t.Errorf("%s: expected %#v, got %#v", o.Label, expected, actual)
			}
		}
	}
}

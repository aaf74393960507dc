package compare

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// listTrialStatements returns maui.cfg lines that set each setting of scope that affects only the order of jobs: to each value
// in the catalogue or, if it lists none, to a few numbers and booleans, which may be invalid. prefix starts each line, and
// separator precedes the value.
func listTrialStatements(scope schema.Scope, prefix, separator string) []string {
	var statements []string
	for _, entry := range schema.ListSettings(scope) {
		if !entry.CanAffect(schema.Order) || entry.CanAffect(schema.Verdict) {
			continue
		}
		values := entry.Values
		if values == nil {
			values = []string{"1", "2", "-1", "TRUE", "FALSE"}
		}
		for _, value := range values {
			statements = append(statements, prefix+entry.Name+separator+value)
		}
	}
	return statements
}

// compare runs no proof for a setting that, according to the catalogue, only reorders jobs. The engine must agree.
func TestClusters_OrderOnlySettingsChangeNoVerdict(t *testing.T) {
	loadCluster := func(statement string) *policy.Cluster {
		return sitetest.Load(t, map[string]string{
			"server.qmgr": "create queue a queue_type = Execution, enabled = True, started = True\nset server default_queue = a\n",
			"nodes":       "n0 np=2 x\nn1 np=3 y\n",
			"maui.cfg":    "SERVERHOST head\nUSERCFG[ana] MAXPROC=2,6\nSRCFG[s] HOSTLIST=n0 STARTTIME=02:00:00 ENDTIME=03:00:00 USERLIST=ben\n" + statement + "\n",
		}).Cluster
	}
	base := loadCluster("")
	baseEngine := engine.New(base)
	statements := listTrialStatements(schema.Parameter, "", " ")
	for scope, name := range map[schema.Scope]string{schema.UserCfg: "ana", schema.GroupCfg: "lab", schema.ClassCfg: "a", schema.NodeCfg: "n1", schema.SRCfg: "s"} {
		statements = append(statements, listTrialStatements(scope, fmt.Sprintf("%s[%s] ", scope, name), "=")...)
	}
	provedCount := 0
	for _, statement := range statements {
		edited := loadCluster(statement)
		if result := Clusters(base, edited); len(result.Changes) > 0 || len(result.Unknown) > 0 {
			provedCount += len(result.Changes)
			continue
		}
		sites := [2]*engine.Engine{baseEngine, engine.New(edited)}
		random := rand.New(rand.NewPCG(1, 1))
		for range 200 {
			request, _ := drawRequest(random, func(string, string) bool { return false })
			if kinds, _ := classifyRequest(sites, request); len(kinds) > 0 {
				t.Errorf("%s: missed that %s by %s is %v", statement, request, request.User, kinds)
				break
			}
		}
	}
	if provedCount == 0 {
		t.Error("expected changes for BACKFILLPOLICY NONE and NODEACCESSPOLICY SINGLETASK")
	}
}

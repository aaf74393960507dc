package sacctmgr

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

const exampleDump = `QOS - 'Long':Flags='denyon,OverPartQOS':MaxWall='2-00:00:30':MaxJobs=0:MaxTRESPU=mem=2G,gres/gpu:a100=2,cpu=-1:GrpCPUs=8:UsageFactor=0.5
Cluster - 'Site':QOS='normal'
Parent - 'root'
Account - 'Physics':Fairshare=2147483647:GrpJobs=-1:GrpTRES=1=16,bb/lua=5M:Description='x'
Parent - 'physics'
User - 'alice':DefaultAccount='Physics':QOS+='long':QOS-='normal':Partition='GPU':Shares=3
`

func TestRead_SetsFields(t *testing.T) {
	var cluster slurm.Cluster
	var log policy.StatementLog
	if err := Read(&cluster, &log, &diag.File{Text: exampleDump}); err != nil || len(log) != 1 || log[0].Status != policy.Applied {
		t.Fatalf("error %v, log %+v", err, log)
	}
	formatTRES := func(list slurm.TRES) (text string) {
		for _, item := range list {
			text += fmt.Sprintf("%s=%d;", item.Name, item.Count)
		}
		return text
	}
	database := cluster.Database
	qos, account, user := database.QOS[0], database.Associations[1], database.Associations[2]
	for expected, actual := range map[string][]any{
		"site long [DenyOnLimit OverPartQOS] 2881 0.5": {database.ClusterName, qos.Name, qos.Flags.Value, qos.MaxWallPerJob.Value, qos.UsageFactor.Value},
		"true 0 mem=2048;gres/gpu:a100=2; cpu=8;":      {qos.MaxJobsPerUser.IsSet, qos.MaxJobsPerUser.Value, formatTRES(qos.MaxTRESPerUser), formatTRES(qos.GrpTRES)},
		"physics root true false cpu=16;bb/lua=5; x": {
			account.Account, account.Parent.Account, account.UsesParentFairshare, account.GrpJobs.IsSet, formatTRES(account.GrpTRES), account.OtherSettings.Text("Description"),
		},
		"alice physics GPU [+long -normal] 3 physics": {user.User, user.Account, user.Partition, user.QOS.Value, user.Fairshare.Value, database.Users[0].DefaultAccount.Value},
	} {
		if text := strings.TrimSpace(fmt.Sprintln(actual...)); text != expected {
			t.Errorf("expected %q, got %q", expected, text)
		}
	}
}

func TestRead_DumpWithoutQOSLinesIsUnsupportedIfEnforced(t *testing.T) {
	enforcement := policy.Settings{setting.Slurm.AccountingStorageEnforce.NewSetting(policy.List{"limits"}, diag.Range{})}
	for expectedCount, parameters := range []policy.Settings{nil, enforcement} {
		cluster := slurm.Cluster{Parameters: parameters}
		if err := Read(&cluster, &policy.StatementLog{}, &diag.File{Text: "Cluster - 'site'\n"}); err != nil || len(cluster.Unsupported) != expectedCount {
			t.Errorf("expected %d unsupported inputs, got %v (%v)", expectedCount, cluster.Unsupported, err)
		}
	}
}

func TestRead_KeepsLimitsAfterQuotedNumberSign(t *testing.T) {
	var cluster slurm.Cluster
	var log policy.StatementLog
	if err := Read(&cluster, &log, &diag.File{Text: "Account - 'a':Description='group #1: x':MaxJobs=2\n"}); err != nil {
		t.Fatal(err)
	}
	if limit := cluster.Database.Associations[1].MaxJobs; limit.Value != 2 || log[0].Severity != diag.Warning {
		t.Errorf("MaxJobs is %+v, and the log is %+v", limit, log)
	}
}

func TestFindField_ReachesEveryFieldByItsDumpName(t *testing.T) {
	qos, association, user := &slurm.QOSRecord{}, &slurm.Association{}, &slurm.UserRecord{}
	for record, fields := range map[target][]slurm.Field{
		newQOSTarget(qos):                       qos.ListFields(),
		newAssociationTarget(association, user): append(association.ListFields(), user.ListFields()...),
	} {
		for _, field := range fields {
			name := optionCache{}.resolveKey(optionSpelling{key: field.Name, isQOS: record.qos != nil})
			if record.findField(name) != field.Value {
				t.Errorf("the option %s is read as %q, and not into its own field", field.Name, name)
			}
			if count := testing.AllocsPerRun(1, func() { record.findField(name) }); count > 0 {
				t.Errorf("finding %s makes %v allocations", name, count)
			}
		}
	}
}

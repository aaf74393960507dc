package fromslurm_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/fromslurm"
	"github.com/qpolicy/qpolicy/golden/sitetest"
)

func TestListDifferences_FindsEachKindOfChange(t *testing.T) {
	files := map[string]string{
		"slurm.conf": `ClusterName=c
SlurmctldHost=head
GresTypes=gpu
Prolog=/first
Prolog=/second
NodeName=n[1-2] NodeAddr=a[1-2] Sockets=2 CoresPerSocket=4 RealMemory=100
PartitionName=p Nodes=n[1-2] MaxTime=60
`,
		"gres.conf": "Name=gpu File=/dev/nvidia0\n",
		"sacctmgr.dump": `QOS - 'normal':GrpTRES=cpu=4,node=1
Cluster - 'c':Fairshare=1
Parent - 'root'
Account - 'a'
Account - 'b'
Parent - 'a'
User - 'ann':DefaultAccount='a':MaxJobs=1
`,
	}
	original := sitetest.Load(t, files).Slurm
	for _, test := range []struct{ old, new, expected string }{
		{old: "/first", new: "/other", expected: "Prolog of slurm.conf"},
		{old: "RealMemory=100", new: "RealMemory=99", expected: "node n1"},
		{old: "NodeName=n[1-2]", new: "NodeName=n2,n1", expected: "the index of node n1"},
		{old: "Nodes=n[1-2]", new: "Nodes=n1", expected: "the nodes of partition p"},
		{old: "Nodes=n[1-2]", new: "Nodes=ALL", expected: "Nodes of partition p"},
		{old: " MaxTime=60", expected: "MaxTime of partition p"},
		{old: "nvidia0", new: "nvidia1", expected: "File of gres.conf line 1"},
		{old: "cpu=4", new: "cpu=5", expected: "GrpTRES of QOS normal"},
		{old: "Parent - 'a'", new: "Parent - 'b'", expected: "user ann in account a"},
		{old: "Account - 'b'", new: "Parent - 'a'\nAccount - 'b'", expected: "the parent of account b"},
		{old: ":MaxJobs=1", new: ":MaxJobs=1:AdminLevel='Operator'", expected: "AdminLevel of user ann"},
		{old: "Sockets=2", new: "CPUs=8 State=UNKNOWN Sockets=2"},
		{old: "Nodes=n[1-2] MaxTime=60", new: "MaxTime=1:00:00 State=UP Nodes=n2,n1"},
		{old: "cpu=4,node=1", new: "node=1,cpu=4"},
	} {
		changed := maps.Clone(files)
		for name, text := range files {
			changed[name] = strings.Replace(text, test.old, test.new, 1)
		}
		actual := ""
		if differences := fromslurm.ListDifferences(original, sitetest.Load(t, changed).Slurm); len(differences) > 0 {
			actual = differences[0].Message
		}
		if !strings.HasPrefix(actual, test.expected) || test.expected == "" && actual != "" {
			t.Errorf("%q to %q: the first difference is %q, expected %q", test.old, test.new, actual, test.expected)
		}
	}
}

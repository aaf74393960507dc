package source

import (
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
)

func TestDetectType_NameAndContent(t *testing.T) {
	for _, test := range []struct {
		name, text string
		expected   FileType
	}{
		{"site.QP", "", Policy},
		{"-", "# mine\nqueue batch {\n}\n", Policy},
		{"mail.txt", "Hi,\n\n[root@head ~]# qmgr -c 'p s'\ncreate queue batch\nThanks for any help\n", Qmgr},
		{"setup.sh", "#!/bin/sh\n/usr/bin/qmgr -c 's s scheduling=t'\n", Qmgr},
		{"hosts.txt", "n1 np=8 ib\r\nn2 np=8\r\n", Nodes},
		{"out", "n1\n     state = free\n     np = 8\n", NodeListing},
		{"out", "<Data><Node><name>n1</name></Node></Data>", NodeXML},
		{"batch", "<queue>\n<name>batch</name>\n<attributes>", ServerDB},
		{"out", "Queue: batch\n    queue_type = Execution\n", QueueListing},
		{"config", "$pbsserver head\n", MOM},
		{"sched.conf", "\ufeffSERVERHOST head\nUSERCFG[a] MAXJOB=1\n", Maui},
		{"out", "# Maui version 3.3.1 (PID: 7)\nRMPOLLINTERVAL 00:00:30\n", Showconfig},
		{"run.sh", "#!/bin/sh\n#PBS -l nodes=1\n", Script},
		{"out", "Job Id: 1.head\n    state = Q\n", Unknown},
		{"maui-private.cfg", "CLIENTCFG[AM:bank] CSKEY=x\n", Unknown},
		{"jobs.csv", "id,submit,runtime\n1,2,3\n", Unknown},
	} {
		if actual := DetectType(diag.NewFile(test.name, []byte(test.text))); actual != test.expected {
			t.Errorf("%s %q: type %d, expected %d", test.name, test.text, actual, test.expected)
		}
	}
}

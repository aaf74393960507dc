package sacctmgr

import (
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
)

func TestParseRecord_SplitsOptions(t *testing.T) {
	for text, expected := range map[string]string{
		"User - 'a-b':QOS+='x,y':Description='a: b'":           "User|a-b|QOS += x,y|Description = a: b",
		"QOS - gpu:GrpTRES=gres/gpu:a100=2,cpu=4:Priority=1:":  "QOS|gpu|GrpTRES = gres/gpu:a100=2,cpu=4|Priority = 1",
		`Account - "a":MaxWall='1:00:00':MaxWall=1:00:Shares=`: "Account|a|MaxWall = 1:00:00|MaxWall = 1|00  |Shares = ",
		"User alice": "",
		"User - ''":  "",
	} {
		var fields []string
		if record, ok := ParseRecord(slurmconf.NewSpan(text, diag.Range{}), nil); ok {
			fields = []string{record.Entity.Text, record.Name.Text}
			for _, option := range record.Options {
				fields = append(fields, option.Key.Text+" "+option.Operator+" "+option.Value.Text)
			}
		}
		if actual := strings.Join(fields, "|"); actual != expected {
			t.Errorf("%s:\nexpected %q\nactual   %q", text, expected, actual)
		}
	}
}

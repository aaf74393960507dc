package checkpoint

import (
	"fmt"
	"testing"
)

func TestParseCheckpoint_Records(t *testing.T) {
	for line, expected := range map[string]string{
		`RESERVATION maint.0 5 <res HostExp="n[12]" endtime="90"></res>`: "[{maint.0 n[12] 90}] []",
		`RESERVATION any.0 5 <res endtime="90"></res>`:                   "[{any.0 nodes that Maui selected 90}] []",
		`RESERVATION maint.0 5 <res HostExp="n1`:                         "maui.ck:2: the RESERVATION record has no valid endtime",
		`JOB 7 5 <job Hold="6"></job>`:                                   "[] [{7 system 5}]",
		`JOB 7 5 <job Hold="32"></job>`:                                  "[] [{7 batch 5}]",
		`JOB 7 5 <job Hold="16"></job>`:                                  "[] []",
		`JOB 7 5 <job></job>`:                                            "maui.ck:2: the JOB record has no valid Hold",
		`JOB 7 now <job Hold="2"></job>`:                                 "maui.ck:2: the JOB record has no valid time",
	} {
		checkpoint, err := parseCheckpoint("maui.ck", "SRES night 5 0.00\n"+line+"\n")
		actual := fmt.Sprint(err)
		if err == nil {
			actual = fmt.Sprintf("%v %v", checkpoint.Reservations, checkpoint.Holds)
		}
		if actual != expected {
			t.Errorf("%s: parsed as %q, expected %q", line, actual, expected)
		}
	}
}

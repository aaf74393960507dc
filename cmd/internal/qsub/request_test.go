package qsub

import (
	"reflect"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/policy"
)

func TestParseRequest_Cases(t *testing.T) {
	for _, test := range []struct{ args, script, prefix, expected string }{
		{"-l nodes=2 job.pbs", "#PBS -q a -l nodes=1\ntrue\n#PBS -q late\n", "", "qsub -q a -l nodes=2"},
		{"-q a", "", "", "qsub -q a"},
		{"-I -q a", "\n\n", "", "qsub -q a -I"},
		{"-I job.pbs", "\n\n", "", "does not show the job's script"},
		{"-q a", "\n\n", "", "does not show the job's script"}, // the script said #PBS -I
		{"-C %X", "true\n", "", "another prefix"},
		{"", "#PBS -C %X\ntrue\n", "", "another prefix"},
		{"", "true\n", "#X", "another prefix"},
		{"-q a", "true\n", "#PBS", "qsub -q a"},
		{"", "#" + strings.Repeat("x", maxLineLength) + "\ntrue\n", "", "too long"},
		{"", strings.Repeat("#\n", maxPrefixSize/2), "", "too long"},
		{"-v A=b c job.pbs", "true\n", "", "belongs to no option"},
	} {
		t.Run(test.expected, func(t *testing.T) {
			if test.prefix != "" {
				t.Setenv("PBS_DPREFIX", test.prefix)
			}
			request, err := parseRequest(strings.Fields(test.args), []byte(test.script))
			if err == nil && request.String() != test.expected || err != nil && !strings.Contains(err.Error(), test.expected) {
				t.Errorf("qsub %s: actual %v, %v", test.args, request, err)
			}
		})
	}
}

func TestParseIdentity_Cases(t *testing.T) {
	for printed, expected := range map[string]policy.Identity{
		"uid=5(ana) gid=7(lab) groups=3(a),7(lab),9(domain users)\n":     {User: "ana", Groups: []string{"lab", "a", "domain users"}},
		"uid=5(ana) gid=7(lab) groups=7(lab) context=unconfined_u:r:t\n": {User: "ana", Groups: []string{"lab"}},
		"uid=5(ana) gid=7(lab) groups=7(lab),12\n":                       {}, // a group with no name
		"uid=5(ana) gid=8(lab) groups=8(lab)\n":                          {}, // after newgrp
		"uid=5 gid=7 groups=7\n":                                         {},
	} {
		if actual := parseIdentity(printed, 7); !reflect.DeepEqual(actual, expected) {
			t.Errorf("%q: actual %v", printed, actual)
		}
	}
}

package sbatch_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/compile/sbatch"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// parseArgs parses the space-separated arguments, after the text of a job script unless that is empty.
func parseArgs(t *testing.T, args, script string) *slurm.Request {
	t.Helper()
	var file *diag.File
	if script != "" {
		file = diag.Decode("job.sbatch", script)
	}
	request, err := sbatch.ParseArgs(strings.Fields(args), file)
	if err != nil {
		t.Fatalf("%s: %v", args, err)
	}
	return request
}

func TestParseArgs_NormalisesSpellings(t *testing.T) {
	for args, expected := range map[string]string{
		"-N2 -n 4 -c2 -pa,b":                       "--partition=a,b --nodes=2 --ntasks=4 --cpus-per-task=2",
		"--part x --nodes=1-3 --tasks-per-node=2":  "--partition=x --nodes=1-3 --ntasks-per-node=2",
		"-HOt 90 --time-min 0:01":                  "--overcommit --hold --time=01:30:00 --time-min=00:01:00",
		"-t 1-2 -t 0":                              "--time=UNLIMITED",
		"--mem 1025k":                              "--mem=2M",
		"--mem-per-cpu=2048 --exclusive":           "--mem-per-cpu=2G --exclusive",
		"--gres=gpu,scratch:1k -G a100:2":          "--gres=gpu:1,scratch:1024 --gpus=a100:2",
		"--gpus-per-node=2 --gres=none":            "--gres=gpu:2",
		"--hint=nomultithread":                     "--threads-per-core=1",
		"--hint=nomultithread --ntasks-per-core=2": "--ntasks-per-core=2",
		"-J name --mail-type=END job.sh --mem=x":   "",
	} {
		request := parseArgs(t, args, "")
		if actual := strings.Join(request.Args(), " "); actual != expected || request.Errors != nil || request.Unsupported != nil {
			t.Errorf("%s: %q with errors %v and unsupported %v, expected %q", args, actual, request.Errors, request.Unsupported, expected)
		}
	}
}

func TestParseArgs_RecordsErrors(t *testing.T) {
	for _, args := range []string{
		"-n0", "-N3-2", "--mem=1.5G", "--time=1:2:3:4", "--node=1", "--hold=yes", "-Z", "--ntasks", "--array=5-1", "--array=1-4:0",
		"--exclusive=all", "--hint=fast", "--mem=1 --mem-per-gpu=1", "-c2 --cpus-per-gpu=2", "--exclusive -s", "--partiton=a",
	} {
		if request := parseArgs(t, args, ""); len(request.Errors) != 1 || request.Unsupported != nil {
			t.Errorf("%s: errors %v and unsupported %v, expected one error", args, request.Errors, request.Unsupported)
		}
	}
}

func TestParseArgs_RecordsUnsupportedOptions(t *testing.T) {
	for _, args := range []string{"--contiguous", "-N1,3", "-m arbitrary", "--gres=shard:1", "-w ./hosts", "-M other", "-n1 : -n2", "-c 70000", "--nice=-1"} {
		if request := parseArgs(t, args, ""); len(request.Unsupported) != 1 || request.Errors != nil {
			t.Errorf("%s: errors %v and unsupported %v, expected one unsupported option", args, request.Errors, request.Unsupported)
		}
	}
}

// sbatch 22.05 and 26.11 accept each first value, and at least one of them rejects each second one.
func TestParseArgs_ValueThatSbatchMayRejectIsUnsupported(t *testing.T) {
	for name, values := range map[string][2]string{
		"acctg-freq":          {"task=30", "foo"},
		"begin":               {"now+1hour", "garbage"},
		"cpu-freq":            {"high", "foo"},
		"dependency":          {"singleton", "foo"},
		"gpu-bind":            {"closest", "foo"},
		"gpu-freq":            {"high", "foo"},
		"kill-on-invalid-dep": {"yes", "x"},
		"licenses":            {"solver:1", "solver=2"},
		"mail-type":           {"end,FAIL", "foo"},
		"mem-bind":            {"local", "foo"},
		"nice":                {"5", "99999999999"},
		"no-kill":             {"off", "x"},
		"open-mode":           {"append", "x"},
		"partition":           {"batch", ""},
		"profile":             {"all", "foo"},
		"propagate":           {"STACK", "foo"},
		"signal":              {"B:USR1@60", "x"},
		"switches":            {"1@10", "x"},
		"wait-all-nodes":      {"1", "2"},
	} {
		for expectedCount, value := range values {
			if request := parseArgs(t, "--"+name+"="+value, ""); len(request.Unsupported) != expectedCount || request.Errors != nil {
				t.Errorf("--%s=%s: errors %v and unsupported %v, expected %d unsupported", name, value, request.Errors, request.Unsupported, expectedCount)
			}
		}
	}
}

func TestParseArgs_CountsArrayTasks(t *testing.T) {
	for _, expected := range []slurm.ArrayRequest{
		{Text: "1-9:2,3,20%4", TaskCount: 6, MaxIndex: 20, MaxStep: 2},
		{Text: "1-4%abc", TaskCount: 4, MaxIndex: 4},
		{Text: "1-4%2,5000", TaskCount: 5, MaxIndex: 5000},
		{Text: "[1-2],,[5]", TaskCount: 3, MaxIndex: 5},
	} {
		if actual := *parseArgs(t, "-a "+expected.Text, "").Array; actual != expected {
			t.Errorf("Array = %+v, expected %+v", actual, expected)
		}
	}
	if parseArgs(t, "-a 1-4%2,x", "").Errors == nil {
		t.Error("1-4%2,x: expected an error")
	}
}

func TestParseArgs_OverridesScript(t *testing.T) {
	const script = "#!/bin/sh\n#SBATCH -C 'a|b' -t 5#comment\n\n#SBATCH -n\n#SBATCH 3\ndate\n#SBATCH -N9\n"
	if actual, expected := parseArgs(t, "-t 7", script).String(), "sbatch --ntasks=3 '--constraint=a|b' --time=00:07:00"; actual != expected {
		t.Errorf("request = %s, expected %s", actual, expected)
	}
	for _, line := range []string{"#PBS -l nodes=2", "#SBATCH hetjob"} {
		if parseArgs(t, "", "#!/bin/sh\n"+line+"\n").Unsupported == nil {
			t.Errorf("%s: expected an unsupported directive", line)
		}
	}
}

func TestParseCommandLine_ReadsWhatStringWrites(t *testing.T) {
	fragments := []string{"-N", "-n", "-t", "-C", "-p", "-A", "-a", "-G", "--mem", "--gres", "--exclusive", "1", "2-4", "4G", "gpu:a:2", "a b", "$(x)'", "-", "--", "", "99999999999999999999"}
	rapid.Check(t, func(t *rapid.T) {
		request, err := sbatch.ParseArgs(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 6).Draw(t, "args"), nil)
		if err != nil || request.Errors != nil || request.Unsupported != nil {
			return
		}
		reread, err := sbatch.ParseCommandLine(diag.Decode("line", request.String()).FullRange())
		if err != nil || !slices.Equal(reread.Args(), request.Args()) {
			t.Fatalf("%s is read as %v, with error %v", request, reread, err)
		}
	})
}

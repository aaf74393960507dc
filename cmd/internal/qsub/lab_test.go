package qsub

import (
	"strings"
	"testing"
	"time"

	"github.com/qpolicy/qpolicy/golden/labtest"
)

func TestFilter_OnRealDaemons(t *testing.T) {
	if !labtest.EnterLab(t, func(directory string) {
		labtest.RunShell(t, `chmod 755 "$1" && "$1/qpolicy" build ../../../examples/campus -o "$1" --filter-dir "$1" --filter-binary "$1/qpolicy"`, directory)
	}) {
		return
	}
	labtest.RunShell(t, `cp torque.cfg /var/spool/torque/ && mkdir -m 1777 /tmp/jobs && cd /tmp/jobs &&
		printf 'sleep 1\n' >plain.pbs &&
		printf '#PBS -q gpushort\n#PBS -l nodes=1:ppn=14\nsleep 1\n' >wide.pbs &&
		printf '#PBS -q optshort\ntrue\n' >opteron.pbs &&
		printf '#PBS -I\n#PBS -q optshort\ntrue\n' >interactive.pbs &&
		printf '#!/bin/sh\n#PBS -h\n#PBS -q debug\n# fifty bytes of plain text come first\necho \303\251\377 $HOME \\' >odd.pbs`)
	runQsub := func(args string) (string, error) {
		output, err := labtest.TryShell(`as-user user01 sh -c "$1"`, "cd /tmp/jobs && qsub "+args)
		return strings.TrimSpace(output), err
	}

	const never, rejected, noTerminal = "could never run", "administratively rejected", "must be a terminal"
	for args, expectedTexts := range map[string][]string{
		"-q gpushort -l nodes=1:ppn=14 plain.pbs":  {never, rejected, "-l nodes=2:ppn=7", "-q optshort"},
		"-q gpushort -l nodes=1:ppn=14 <plain.pbs": {never, rejected},
		"-I -q gpushort -l nodes=1:ppn=14":         {never, rejected},
		"wide.pbs":                                 {never, rejected},
		"-v 'A=b c' -t 1-3 wide.pbs":               {never, rejected},
		"-q gpushort@head wide.pbs":                {never, rejected},
		"-W group_list=group01 wide.pbs":           {never, rejected},
		// Torque's own refusals reach the user.
		"-W group_list=group03 wide.pbs":                     {"Bad GID"},
		"-q gpushort -l walltime=25:00:00 wide.pbs":          {"exceeds queue resource limits"},
		"-I -q optshort -l nodes=1:ppn=14":                   {noTerminal},
		"-I -l nodes=1:ppn=14 opteron.pbs":                   {noTerminal},
		"-l nodes=1:ppn=14,pmem=2gb interactive.pbs":         {noTerminal},
		"-I -q gpushort -l nodes=1:ppn=14 -W umask=022 -N x": {never, rejected},
	} {
		output, err := runQsub(args)
		for _, expected := range expectedTexts {
			if err == nil || !strings.Contains(output, expected) {
				t.Errorf("qsub %s: expected a failure with %q, actual %v:\n%s", args, expected, err, output)
			}
		}
	}
	if jobs := labtest.RunShell(t, "qselect"); jobs != "" {
		t.Fatalf("refused jobs reached the server: %s", jobs)
	}

	// qsub of Torque 6.1 quotes its arguments, and keeps the script. That of 4.2 would lose it.
	if output, err := runQsub("-h -C '#X' plain.pbs"); err == nil {
		labtest.RunShell(t, "cmp /tmp/jobs/plain.pbs /var/spool/torque/server_priv/jobs/"+output+".SC")
	} else if !strings.Contains(output, "lose the job's script") || !strings.Contains(output, rejected) {
		t.Errorf("qsub -C: %v\n%s", err, output)
	}

	submitJob := func(args string) string {
		id, err := runQsub(args)
		if err != nil || strings.ContainsAny(id, " \n") {
			t.Fatalf("qsub %s: %v\n%s", args, err, id)
		}
		return id
	}
	labtest.RunShell(t, "cmp /tmp/jobs/odd.pbs /var/spool/torque/server_priv/jobs/"+submitJob("odd.pbs")+".SC")

	// With no binary the wrapper lets the wide job in, and it is still waiting when later ones have ended.
	labtest.RunShell(t, "mv qpolicy away")
	queuedID := submitJob("wide.pbs")
	labtest.RunShell(t, "mv away qpolicy")
	var runnableJobs []string
	for _, args := range []string{
		"-l nodes=2:ppn=7 wide.pbs", "-l nodes=1:ppn=8 wide.pbs", "-q optshort wide.pbs", "<plain.pbs",
		"-q debug -l nodes=i7 plain.pbs",                    // Maui disregards a leading word that is no host
		"-F '-x -q gpushort' -l nodes=1:ppn=14 opteron.pbs", // the shell shows the filter a -q
	} {
		runnableJobs = append(runnableJobs, submitJob(args))
	}
	deadline := time.Now().Add(2 * time.Minute)
	for _, id := range runnableJobs {
		for !strings.Contains(labtest.RunShell(t, "qstat -f "+id), "exit_status = 0") {
			if time.Now().After(deadline) {
				t.Fatalf("a good job did not run:\n%s", labtest.RunShell(t, "qstat -f "+id))
			}
			time.Sleep(time.Second)
		}
	}
	if state := labtest.RunShell(t, "qstat -f "+queuedID); !strings.Contains(state, "job_state = Q") {
		t.Errorf("the job that the filter refuses did not wait:\n%s", state)
	}

	// After a change on the server, the digest is out of date and rejects nothing.
	labtest.RunShell(t, `qmgr -c 'set node gpu01 np = 16'`)
	if output, err := runQsub("wide.pbs"); err != nil || !strings.Contains(output, "site.digest is out of date") {
		t.Errorf("expected the job to be accepted with a warning, actual %v:\n%s", err, output)
	}
}

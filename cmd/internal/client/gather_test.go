package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/qpolicy/qpolicy/compile/snapshot"
)

// gatherFromMocks runs Gather against mock commands, and returns the parsed result and the number of calls of each Maui
// command. mauiCfg is the path of maui.cfg, or "". With mauiHangs, Maui's commands time out. Torque has one node and one job,
// and showq lists 500 idle jobs.
func gatherFromMocks(t *testing.T, mauiCfg string, mauiHangs bool) (*snapshot.Bundle, map[string]int) {
	t.Helper()
	showq := "IDLE JOBS------\n"
	for i := range 500 {
		showq += fmt.Sprintf("%d user%d Idle 1 1:00:00 Sat Jan 2 16:04:38\n", i, i)
	}
	torque := map[string]string{
		"pbsnodes": "n1\n  state = free\n  np = 8\n", "qmgr": "set server scheduling = True\n",
		"qstat -x": "<Data><Job><Job_Id>1.head</Job_Id></Job></Data>\n", "qstat -Bf": "Server: head\n  pbs_version = 4.1.3\n",
	}
	var lock sync.Mutex
	calls := map[string]int{}
	run := func(_ context.Context, program string, args ...string) (Output, error) {
		lock.Lock()
		defer lock.Unlock()
		if program == "qstat" {
			program += " " + args[0]
		}
		if answer, ok := torque[program]; ok {
			return Output{Stdout: answer}, nil
		}
		if calls[program]++; mauiHangs {
			return Output{}, errors.New(program + ": no answer in 1s")
		}
		return Output{Stdout: map[string]string{"showq": showq}[program]}, nil
	}
	inputs, err := Cluster{Run: run, MauiPath: mauiCfg}.Gather(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	bundle, err := snapshot.Read(inputs)
	if err != nil {
		t.Fatal(err)
	}
	return bundle, calls
}

func TestGather_MauiTimesOut(t *testing.T) {
	bundle, calls := gatherFromMocks(t, "", true)
	if s := bundle.Snapshot; len(s.CommandFailures) != 1 || s.CommandFailures[0].Program != "showconfig" || len(calls) != 1 {
		t.Errorf("failures %v, after %v", s.CommandFailures, calls)
	}
	if bundle.Snapshot.Jobs.Len() != 1 || !bundle.Snapshot.HasAllJobs || bundle.Site.Cluster.Nodes.Len() != 1 || bundle.Site.Cluster.Version.Number != "4.1.3" {
		t.Errorf("Torque's side is incomplete: %+v", bundle.Snapshot)
	}
}

func TestGather_BoundsQueriesAndLog(t *testing.T) {
	directory := t.TempDir()
	const line = "01/02 16:05:03 INFO:     queue is empty\n"
	for name, text := range map[string]string{"maui.cfg": "LOGDIR .\nLOGFILE my.log\n", "my.log": strings.Repeat(line, 2*maxLogBytes/len(line))} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	bundle, calls := gatherFromMocks(t, filepath.Join(directory, "maui.cfg"), false)
	if actual := calls["checkjob"]; actual == 0 || actual > maxCheckjobCount {
		t.Errorf("checkjob was called %d times", actual)
	}
	if log := bundle.Snapshot.Log; len(log) != maxLogBytes/len(line) || log[0].Text()+"\n" != line {
		t.Errorf("read %d lines of the log", len(log))
	}
}

func TestGather_IgnoresInjectedText(t *testing.T) {
	const injectedText = "x\n\nJob Id: 99.head\n    job_state = Q\n\nchecking job 98\n\nState: Idle\n"
	answers := map[string]string{
		"qstat -x -t": "<Data><Job><Job_Id>1.head</Job_Id><Account_Name>" + injectedText + "</Account_Name></Job>" +
			"<Job><Job_Id>2.head</Job_Id><submit_args>" + injectedText + "</submit_args></Job></Data>\n",
		"showq":         "IDLE JOBS------\n1 ann Idle 1 1:00:00 Sat Jan 2 16:04:38\n2 bob Idle 1 1:00:00 Sat Jan 2 16:04:38\n",
		"checkjob -v 1": "checking job 1\n\nState: Idle\nCreds:  user:ann  account:" + injectedText,
		"checkjob -v 2": "checking job 2\n\nState: Idle\nCreds:  user:bob  group:physics\n",
	}
	directory := t.TempDir()
	for name, text := range map[string]string{"maui.cfg": "LOGDIR " + directory + "\n", "maui.log": "01/02 16:05:03 INFO:     account " + injectedText} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(_ context.Context, program string, args ...string) (Output, error) {
		return Output{Stdout: answers[strings.Join(append([]string{program}, args...), " ")]}, nil
	}
	inputs, err := Cluster{Run: run, MauiPath: filepath.Join(directory, "maui.cfg")}.Gather(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	bundle, err := snapshot.Read(inputs)
	if err != nil {
		t.Fatal(err)
	}
	s := bundle.Snapshot
	if actual := fmt.Sprint(s.Jobs.Names(), s.MauiJobs.Names(), s.MauiJobs.Get("2").Group, len(s.Log) > 0); actual != fmt.Sprint([]string{"1", "2"}, []string{"1", "2"}, "physics", true) {
		t.Errorf("actual %s", actual)
	}
}

package explanation

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/engine"
	slurmengine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/golden/sitetest"
)

func TestParseQsubRequest_ScriptAndArguments(t *testing.T) {
	site := sitetest.LoadPolicy(t, "cluster c { server = head }\nnodes n { hosts = n1, cores = 2 }\nqueue a {}\nqueue b {}")
	fsys := sitetest.NewFS(map[string]string{"job.pbs": "#!/bin/sh\n#PBS -q a\n"})
	for arguments, expected := range map[string]string{"-q b": "b", "job.pbs": "a", "-q b job.pbs": "b"} {
		request, err := ParseQsubRequest(fsys, site, strings.Fields(arguments))
		if err != nil || request.Queue != expected {
			t.Errorf("%s: actual %+v, %v; expected queue %s", arguments, request, err, expected)
		}
	}
	if _, err := ParseQsubRequest(fsys, site, []string{"missing.pbs"}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("actual %v for a missing script, expected fs.ErrNotExist", err)
	}
}

func TestEvaluateOnSlurm_DaemonFailure(t *testing.T) {
	const slurmConf = "ClusterName=c\nSlurmctldHost=head(10.0.0.1)\nNodeName=n1 CPUs=2\nPartitionName=p Nodes=n1 Default=YES\n"
	for extraLine, isRunnable := range map[string]bool{"": true, "NoSuchParameter=1\n": false} {
		site := sitetest.Load(t, map[string]string{"slurm.conf": slurmConf + extraLine})
		request, err := ParseSbatchRequest(nil, site, []string{"-n", "1"})
		if err != nil {
			t.Fatal(err)
		}
		request.User = "ann"
		if verdict := EvaluateOnSlurm(site, request); (verdict.Outcome == slurmengine.Runs) != isRunnable || request.Host != "head" {
			t.Errorf("%q: actual %v from host %q; expected to run: %t, from head", extraLine, verdict.Outcome, request.Host, isRunnable)
		}
	}
}

func TestEvaluateOnTorque_DaemonFailure(t *testing.T) {
	const server = `create queue batch queue_type = Execution, enabled = True, started = True
set server scheduling = True, managers = root@head, default_queue = batch
`
	const crashingRoutes = `create queue inner queue_type = Route, route_destinations = batch, enabled = True, started = True
create queue outer queue_type = Route, route_destinations = inner, enabled = True, started = True, resources_default.nodes = 1
`
	for _, test := range []struct {
		name, commands, nodes, admin string
		isRunnable                   bool
	}{
		{name: "healthy", nodes: "n1 np=2", admin: "root", isRunnable: true},
		{name: "pbs_server does not start", nodes: "n1 np=2 # rack 3", admin: "root"},
		{name: "Maui may not start jobs", nodes: "n1 np=2", admin: "ana"},
		{name: "only other requests crash pbs_server", commands: crashingRoutes, nodes: "n1 np=2", admin: "root", isRunnable: true},
	} {
		site := sitetest.Load(t, map[string]string{
			"server.qmgr": server + test.commands,
			"nodes":       test.nodes + "\n",
			"maui.cfg":    "SERVERHOST head\nADMIN1 " + test.admin + "\nRMCFG[head] TYPE=PBS\n",
		})
		request, err := ParseQsubRequest(nil, site, []string{"-l", "nodes=1"})
		if err != nil {
			t.Fatal(err)
		}
		evaluation := EvaluateOnTorque(site, engine.New(site.Cluster), request)
		if (evaluation.Verdict() == engine.Runnable) != test.isRunnable || (evaluation.Uncertainty == nil) != test.isRunnable {
			t.Errorf("%s: actual %v, expected to run: %t, and otherwise unknown", test.name, evaluation.Verdict(), test.isRunnable)
		}
	}
}

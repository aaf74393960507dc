// Package scheduletest reads the native files of a test site for the tests of the scheduler.
package scheduletest

import (
	"errors"

	"github.com/qpolicy/qpolicy/compile/native/maui"
	"github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// ReadCluster reads whichever of "server.qmgr", "nodes", "pbsnodes.txt" and "maui.cfg" are in files. It
// panics if a Torque file has an error. Like Maui, it ignores invalid lines of maui.cfg.
func ReadCluster(files map[string]string) *policy.Cluster {
	cluster := &policy.Cluster{}
	log := &policy.StatementLog{}
	openFile := func(name string) *diag.File { return diag.NewFile(name, []byte(files[name])) }
	err := errors.Join(torque.ReadScript(cluster, log, openFile("server.qmgr")), torque.ReadNodes(cluster, log, openFile("nodes")))
	if err == nil && files["pbsnodes.txt"] != "" {
		err = torque.ReadListing(cluster, log, openFile("pbsnodes.txt"))
	}
	if err != nil {
		panic(err)
	}
	_ = maui.ReadConfig(cluster, log, openFile("maui.cfg"), nil)
	return cluster
}

// ReadSite returns the cluster that the text of a nodes file and of maui.cfg define. It panics if the nodes file has an
// error.
func ReadSite(nodes, mauiConfig string) *policy.Cluster {
	return ReadCluster(map[string]string{"nodes": nodes + "\n", "maui.cfg": mauiConfig + "\n"})
}

package qsub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/compile/filtercache"
	"github.com/qpolicy/qpolicy/engine/submitfilter"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// confirmationTimeout limits the queries that precede a rejection. An accepted job makes none.
const confirmationTimeout = 10 * time.Second

// newLiveCluster returns a client for the submitting user. A program that is not on PATH is run from the directory of
// caller's executable; caller may be nil. MauiPath is set only if maui.cfg is readable.
func newLiveCluster(caller *qsubProcess) client.Cluster {
	run := client.NewRunner(confirmationTimeout)
	cluster := client.Cluster{
		Run: func(ctx context.Context, program string, args ...string) (client.Output, error) {
			// A user who runs qsub by its full path may not have Torque's directory on PATH.
			if _, err := exec.LookPath(program); err != nil && caller != nil {
				program = filepath.Join(caller.directory, program)
			}
			return run(ctx, program, args...)
		},
	}
	mauiPath := client.FindMauiPath()
	if _, err := os.ReadFile(mauiPath); err == nil {
		cluster.MauiPath = mauiPath
	}
	return cluster
}

// confirmRejection returns the verdict of the live configuration on a job that site rejects. server is the host that the
// environment sends the job to, or "". It returns an error if site is out of date, if the live configuration cannot be read, or
// if the rejection depends on maui.cfg and this host is not Maui's server.
func confirmRejection(ctx context.Context, cluster client.Cluster, site *filterSite, request *policy.Request, server string) (submitfilter.Verdict, error) {
	live, err := readLiveCluster(ctx, cluster, site)
	if err != nil {
		return submitfilter.Verdict{}, fmt.Errorf("cannot confirm that %s is current: %w", site.name, err)
	}
	isMauiConfirmed := isLocalMauiServer(live)
	if !isMauiConfirmed {
		live.Maui = site.cluster.Maui
		live.LoadedComponents |= policy.MauiComponent
	}
	if err := checkSameConfiguration(site.cluster, live); err != nil {
		return submitfilter.Verdict{}, fmt.Errorf("%s is out of date: %w", site.name, err)
	}
	// This also covers what is not compared: the nodes' real memory, and the other server attributes.
	verdict := submitfilter.CheckSubmission(live, request, server)
	if !verdict.IsRejected || isMauiConfirmed {
		return verdict, nil
	}
	live.Maui = newUnrestrictedMaui()
	if !submitfilter.CheckSubmission(live, request, server).IsRejected {
		return submitfilter.Verdict{}, fmt.Errorf("the live maui.cfg cannot be read here, and according to %s the job could never run: %s", site.name, verdict.Message)
	}
	return verdict, nil
}

// readLiveCluster reads the live configuration, and adds from site what a user cannot read: Maui's build limits, and
// the queues' procct and neednodes. It fails if the configuration has a statement that is not modelled.
func readLiveCluster(ctx context.Context, cluster client.Cluster, site *filterSite) (*policy.Cluster, error) {
	configuration, err := cluster.ReadConfiguration(ctx)
	if err != nil {
		return nil, err
	}
	live, err := configuration.LoadSite()
	if err != nil {
		return nil, err
	}
	if limitation := FindUnsupportedStatement(live); limitation != "" {
		return nil, errors.New(limitation)
	}
	queueTimes, err := cluster.ReadQueueIntegers(ctx, "mtime") // every qmgr change updates it
	if err != nil {
		return nil, err
	}
	live.Cluster.BuildLimits = site.cluster.BuildLimits
	copyHiddenSettings(live.Cluster, site, queueTimes)
	return live.Cluster, nil
}

// copyHiddenSettings adds to each live queue the site's neednodes and procct settings, which pbs_server does not show to a
// user. It does so only for a queue whose mtime in queueTimes, a Unix time, is not after the digest's installation. For any
// other queue it sets live.HidesProcct, so that those limits are unknown, and no reason to reject a job.
func copyHiddenSettings(live *policy.Cluster, site *filterSite, queueTimes map[string]int64) {
	live.HidesProcct = site.cluster.HidesProcct
	for _, queue := range live.Queues.All() {
		stored := site.cluster.Queues.Get(queue.Name)
		modificationTime, isKnown := queueTimes[queue.Name]
		if stored == nil || !isKnown || time.Unix(modificationTime, 0).After(site.installTime) {
			live.HidesProcct = true
			continue
		}
		for _, storedSetting := range stored.Settings {
			if isHiddenFromUsers(storedSetting.Name) && !queue.Has(storedSetting.Name) {
				queue.Set(storedSetting)
			}
		}
	}
}

// isHiddenFromUsers reports whether the named setting is for procct or neednodes, which pbs_server may not show to an
// ordinary user.
func isHiddenFromUsers(name string) bool {
	return strings.HasSuffix(name, ".procct") || strings.HasSuffix(name, ".neednodes")
}

// isLocalMauiServer reports whether the cluster's maui.cfg names this host as SERVERHOST. On any other
// host, maui.cfg only configures Maui's clients, and may be a stub or an old copy.
func isLocalMauiServer(cluster *policy.Cluster) bool {
	hostname, err := os.Hostname()
	localHost, _, _ := strings.Cut(hostname, ".")
	serverHost, _, _ := strings.Cut(string(setting.Maui.ServerHost.Get(cluster.Maui.Parameters)), ".")
	return err == nil && strings.EqualFold(localHost, serverHost)
}

// newUnrestrictedMaui returns a Maui configuration with no limit, reservation or node match policy.
func newUnrestrictedMaui() policy.Maui {
	return policy.Maui{Parameters: policy.Settings{setting.Maui.EnableMultiReqJobs.NewSetting(true, diag.Range{})}}
}

// checkSameConfiguration returns an error that names the first difference between stored and live for which
// isRelevantDifference is true. The error has no value in it, since any user reads it.
func checkSameConfiguration(stored, live *policy.Cluster) error {
	// A digest withholds secrets, so the live side must pass through one too.
	text, err := filtercache.Write(live)
	if err != nil {
		return err
	}
	live, err = filtercache.Read([]byte(text))
	if err != nil {
		return err
	}
	for _, difference := range clusterdiff.Compare(stored, live) {
		name := ""
		if changed := cmp.Or(difference.New, difference.Old); changed != nil {
			name = changed.Name
		}
		if isRelevantDifference(difference, name) {
			subject := strings.Join(strings.Fields(fmt.Sprint(difference.Scope, " ", difference.Object, " ", name)), " ")
			return fmt.Errorf("%s differs on the live cluster", subject)
		}
	}
	return nil
}

// isRelevantDifference reports whether a difference makes the filter's copy of the configuration out of date. Relevant are the
// server's default_queue and resources, a queue's settings except enabled and started, a node's existence, np and properties,
// and all of maui.cfg, but never procct or neednodes. name is the setting that differs, or "" for a whole object or an order.
func isRelevantDifference(difference clusterdiff.Difference, name string) bool {
	if isHiddenFromUsers(name) {
		return false
	}
	switch difference.Scope {
	case schema.Server:
		return name == setting.Server.DefaultQueue.Name || strings.HasPrefix(name, "resources_")
	case schema.Queue:
		return name != setting.Queue.Started.Name && name != setting.Queue.Enabled.Name
	case schema.Node:
		return difference.Kind == clusterdiff.Added || difference.Kind == clusterdiff.Removed ||
			name == setting.Node.NP.Name || name == setting.Node.Properties.Name
	}
	return true
}

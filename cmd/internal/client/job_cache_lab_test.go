package client

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/qpolicy/qpolicy/golden/labtest"
)

const labServer = `create queue batch queue_type=execution,enabled=true,started=true
create queue long queue_type=execution,enabled=true,started=true
create queue stopped queue_type=route,route_destinations=batch,enabled=true
set server default_queue=batch
set server keep_completed=600
`

// enterCacheLab reruns the calling test on a head node with labServer. It returns false in the outer process.
func enterCacheLab(t *testing.T) bool {
	return labtest.EnterLab(t, func(directory string) {
		labtest.WriteFiles(t, directory, map[string]string{"nodes": "n1 np=8\n", "server.qmgr": labServer})
	})
}

// waitForTimestamps sleeps until the files written so far are older than timestampResolution.
func waitForTimestamps() { time.Sleep(timestampResolution + 500*time.Millisecond) }

// readJobLines calls ReadState, and returns one line for each job, with its ID, state, queue, credentials, holds, times, slots,
// dependencies and resources.
func readJobLines(t *testing.T, cluster Cluster, cache *JobCache) []string {
	state, err := cluster.ReadState(t.Context(), cache)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, job := range state.Jobs.Jobs.All() {
		line := fmt.Sprintln(job.FullID, job.State, job.Queue, job.User, job.Account, job.QOS, job.Holds, job.Submit, job.Eligible,
			job.Start, job.NotBefore, job.Slots, job.Failed, job.After, job.Array, job.InRoute)
		for _, resource := range job.Resources {
			line += " " + resource.Name + "=" + resource.Value.String()
		}
		lines = append(lines, line)
	}
	return lines
}

// TestReadState_CacheOnRealDaemons changes jobs in each way, and compares the cached state with a complete read.
func TestReadState_CacheOnRealDaemons(t *testing.T) {
	if !enterCacheLab(t) {
		return
	}
	const submit = "echo sleep 500 | as-user user01 qsub "
	const restart = `qterm -t quick; while ps -A -o stat= -o comm= | grep -q '^[^Z].*pbs_server'; do sleep 0.2; done
		pbs_server >/dev/null 2>&1; until qstat -Bf | grep -q 'server_state = \(Active\|Idle\)'; do sleep 0.2; done; `
	labtest.RunShell(t, strings.Join([]string{
		submit, submit, submit, submit + "-W depend=afterany:1.head", submit + "-t 1-4%2", submit + "-a 203001010000",
		submit + "-W depend=after:2.head", submit + "-q stopped",
	}, "\n"))
	var isFullRead atomic.Bool
	cluster := Cluster{SpoolDirectory: "/var/spool/torque", Run: func(ctx context.Context, program string, args ...string) (Output, error) {
		if slices.Contains(args, "-t") {
			isFullRead.Store(true)
		}
		return NewRunner(time.Minute)(ctx, program, args...)
	}}
	var cache JobCache
	waitForTimestamps()
	previous := readJobLines(t, cluster, &cache)
	for _, change := range []string{
		"qalter -l walltime=5:00 2", "qalter -l walltime=6:00 2", "qalter -A physics 2", "qalter -W x=QOS:high 2", "qalter -a 203101010000 6",
		"qhold 2", "qhold -h s 2", "qrls -h us 2", "qmove long 3", "qorder 1 2", "qhold 5[]", "qrls 5[]", "qalter -l walltime=7:00 5[]",
		"qdel 5[1]", "qrun -H n1 2 || qhold 2", "qdel 1", "qdel -p 3", submit,
		"qdel -p 9; qmgr -c 'set server next_job_number=9'; " + submit + "-A reused", restart + "qhold 6",
	} {
		labtest.RunShell(t, change)
		waitForTimestamps()
		isFullRead.Store(false)
		actual := readJobLines(t, cluster, &cache)
		if isFullRead.Load() != strings.HasPrefix(change, restart) {
			t.Errorf("%s: a restart, and nothing else, should cause a read of all jobs", change)
		}
		expected := readJobLines(t, cluster, &JobCache{})
		if !slices.Equal(actual, expected) || slices.Equal(expected, previous) {
			t.Errorf("%s:\nbefore %q\ncached %q\nserver %q", change, previous, actual, expected)
		}
		previous = expected
	}
}

// pbs_server accepts a qalter that it cannot save, and the job's file stays unchanged.
func TestReadState_UnwritableDiskOnRealDaemons(t *testing.T) {
	if !enterCacheLab(t) {
		return
	}
	const inJobsDirectory = "cd /var/spool/torque/server_priv/jobs; "
	labtest.RunShell(t, inJobsDirectory+"mount -t tmpfs -o size=32m tmpfs $PWD && cd / && echo true | as-user user01 qsub -l walltime=5:00")
	cluster := Cluster{SpoolDirectory: "/var/spool/torque", Run: NewRunner(time.Minute)}
	var cache JobCache
	for _, test := range []struct{ fault, repair, walltime string }{
		{fault: "cat /dev/zero >filler", repair: "rm filler", walltime: "00:06:00"},
		{fault: "mount -o remount,ro $PWD", repair: "mount -o remount,rw $PWD", walltime: "00:07:00"},
	} {
		waitForTimestamps()
		readJobLines(t, cluster, &cache)
		labtest.RunShell(t, inJobsDirectory+test.fault+"; qalter -l walltime="+test.walltime+" $(qselect)")
		waitForTimestamps()
		for _, change := range []string{"true", test.repair} {
			labtest.RunShell(t, inJobsDirectory+change)
			if actual := readJobLines(t, cluster, &cache); len(actual) != 1 || !strings.Contains(actual[0], "walltime="+test.walltime) {
				t.Errorf("after %q and %q: the jobs are %q, expected walltime=%s", test.fault, change, actual, test.walltime)
			}
		}
	}
}

// Package slurmverdicts generates random Slurm sites and sbatch requests, and records what the real daemons do
// with them. Its tests compare the recordings with engine/slurm.
package slurmverdicts

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Case is one request, submitted alone to an idle cluster, and its result.
type Case struct {
	User   string   `json:"user"`
	Groups []string `json:"groups"`
	Sbatch []string `json:"sbatch"`

	Accepted      bool   `json:"accepted"`
	Error         string `json:"error,omitempty"` // sbatch's standard error, without its prefixes
	Partition     string `json:"partition,omitempty"`
	Minutes       int64  `json:"time_limit_minutes,omitempty"` // 0 if unlimited
	Runnable      bool   `json:"runnable"`
	Reason        string `json:"reason,omitempty"`
	AllocatedTRES string `json:"allocated_tres,omitempty"`
	Nodes         string `json:"nodes,omitempty"`
}

// Cluster runs Slurm's commands, and returns their standard output and standard error together.
type Cluster interface {
	Run(args ...string) (string, error)
	RunAs(user string, args ...string) (string, error)
}

const (
	pollInterval = 250 * time.Millisecond
	// Both schedulers run each second, so a job that has a Reason after pendingTimeout has been refused by each.
	pendingTimeout = 3 * time.Second
	commandTimeout = 30 * time.Second
)

// Record submits the request of c, and fills in the result once the job starts, or has stayed pending for pendingTimeout (three
// times that without a Reason). It then cancels all jobs of c.User, and waits until the cluster is idle. A failure of sbatch is
// recorded as a rejection, and is not an error.
func (c *Case) Record(cluster Cluster) error {
	output, err := cluster.RunAs(c.User, slices.Concat([]string{"sbatch", "--parsable", "--output=/dev/null", "--wrap=exec sleep 60"}, c.Sbatch)...)
	output = strings.TrimSpace(output)
	c.Accepted = err == nil
	if !c.Accepted {
		c.Error = strings.NewReplacer("sbatch: error: ", "", "sbatch: ", "").Replace(output)
		return nil
	}
	jobID := output[strings.LastIndexByte(output, '\n')+1:]
	submitTime := time.Now()
	err = waitUntil(func() (bool, error) {
		elapsed := time.Since(submitTime)
		err := c.readJob(cluster, jobID)
		return c.Runnable || elapsed > pendingTimeout && c.Reason != "None" || elapsed > 3*pendingTimeout, err
	})
	if err != nil {
		return err
	}
	return waitUntil(func() (bool, error) {
		if output, err := cluster.Run("scancel", "--quiet", "--user="+c.User); err != nil {
			return false, fmt.Errorf("scancel: %w: %s", err, output)
		}
		jobs, err := cluster.Run("squeue", "--noheader", "--all")
		return jobs == "", err
	})
}

// readJob copies the state of a job into c. Of an array, it reads the first task that has started, or else the last one.
func (c *Case) readJob(cluster Cluster, jobID string) error {
	output, err := cluster.Run("squeue", "--noheader", "--states=all", "--sort=S,i", "--jobs="+jobID,
		"--Format=State:0|,Partition:0|,TimeLimit:0|,tres-alloc:0|,NodeList:0|,Reason:0")
	if err != nil {
		return fmt.Errorf("squeue: %w: %s", err, output)
	}
	for line := range strings.Lines(output) {
		fields := strings.SplitN(strings.TrimSpace(line), "|", 6)
		if len(fields) < 6 {
			return fmt.Errorf("squeue printed %q", line)
		}
		c.Partition, c.Minutes, c.Reason = fields[1], parseMinutes(fields[2]), fields[5]
		c.Runnable = fields[4] != ""
		if c.Runnable {
			c.AllocatedTRES, c.Nodes = fields[3], fields[4]
			break
		}
	}
	return nil
}

// parseMinutes reads squeue's [[DAYS-]HOURS:]MINUTES:SECONDS. It returns 0 for UNLIMITED.
func parseMinutes(text string) (minutes int64) {
	fields := strings.FieldsFunc(text, func(r rune) bool { return r == '-' || r == ':' })
	slices.Reverse(fields)
	for index, factor := range []int64{0, 1, 60, 24 * 60}[:min(len(fields), 4)] {
		count, _ := strconv.ParseInt(fields[index], 10, 64)
		minutes += count * factor
	}
	return minutes
}

// waitUntil calls isDone every pollInterval until it returns true or an error. It fails after commandTimeout.
func waitUntil(isDone func() (bool, error)) error {
	for start := time.Now(); time.Since(start) < commandTimeout; {
		time.Sleep(pollInterval)
		if done, err := isDone(); done || err != nil {
			return err
		}
	}
	return fmt.Errorf("the job did not change state within %v", commandTimeout)
}

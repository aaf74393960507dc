package client

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/listing"
	"github.com/qpolicy/qpolicy/policy"
)

// ErrInconsistentState is returned if qstat lists fewer jobs than the server counts. That can happen when
// jobs change between the queries, so a retry may succeed.
var ErrInconsistentState = errors.New("the job list is not whole")

// State is Torque's current state: every job, and the server, queues and nodes with their status.
type State struct {
	Jobs    *policy.Snapshot
	Cluster *policy.Cluster
}

// ReadState reads the complete state, or fails. It reads jobs before nodes, so a job that ends in between
// still counts as running, and one that starts in between appears on its nodes. It takes the jobs that have not
// changed from cache, and updates it.
//
// Jobs and nodes are read as XML, in which truncation is detectable. In the text formats, a line break in
// a job's arguments or a node's note looks like another record.
func (c Cluster) ReadState(ctx context.Context, cache *JobCache) (State, error) {
	state := State{Cluster: &policy.Cluster{}}
	server, err := c.readServerStatus(ctx)
	if err != nil {
		return state, err
	}
	if state.Jobs, err = c.readJobs(ctx, cache, server); err != nil {
		return state, err
	}
	if err := c.checkJobCount(ctx, state.Jobs.Jobs.Len(), server); err != nil {
		return state, err
	}
	state.Jobs.HasAllJobs = true
	return state, errors.Join(c.readNodesAndQueues(ctx, state.Cluster), torque.ReadListing(state.Cluster, &policy.StatementLog{}, server.output))
}

// checkJobCount returns ErrInconsistentState if a list of listedCount jobs is too short. before is the server's
// status from before the list was made; if it counts more jobs, the status is read again.
func (c Cluster) checkJobCount(ctx context.Context, listedCount int, before serverStatus) error {
	if listedCount >= before.jobCount {
		return nil
	}
	after, err := c.readServerStatus(ctx)
	if err != nil {
		return err
	}
	// The server may have purged jobs before the list was made, and accepted new ones after.
	submittedCount := max(after.nextJobNumber-before.nextJobNumber, 0)
	if listedCount < after.jobCount-submittedCount {
		return fmt.Errorf("%w: qstat lists %d jobs, and the server counts %d", ErrInconsistentState, listedCount, after.jobCount)
	}
	return nil
}

// ReadJob returns the current state of one job, or nil if the server no longer has it.
func (c Cluster) ReadJob(ctx context.Context, job *policy.LiveJob) (*policy.LiveJob, error) {
	current, err := c.queryJobs(ctx, job.FullID)
	if err != nil && strings.Contains(err.Error(), "Unknown Job Id") {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return current.Jobs.Get(job.ID), nil
}

// serverStatus is the output of "qstat -Bf", with its total_jobs and next_job_number.
type serverStatus struct {
	jobCount, nextJobNumber int
	hasCustomLockFile       bool
	output                  *diag.File
}

// readServerStatus runs "qstat -Bf". It fails while pbs_server is starting or shutting down.
func (c Cluster) readServerStatus(ctx context.Context) (serverStatus, error) {
	output, err := c.RunQuery(ctx, "qstat", "-Bf")
	if err != nil {
		return serverStatus{}, err
	}
	status := serverStatus{output: diag.Decode("<qstat -Bf>", output)}
	attributes := map[string]string{}
	for _, server := range listing.Parse(status.output) {
		for _, field := range server.Fields {
			attributes[field.Name] = field.Value
		}
	}
	if status.jobCount, err = strconv.Atoi(attributes["total_jobs"]); err != nil {
		return status, errors.New("qstat -Bf printed no total_jobs")
	}
	if state := attributes["server_state"]; strings.HasPrefix(state, "Terminating") || state == "Hot_Start" {
		return status, fmt.Errorf("pbs_server is in the state %s", state)
	}
	status.nextJobNumber, _ = strconv.Atoi(attributes["next_job_number"]) // if absent, checkJobCount is only stricter
	status.hasCustomLockFile = attributes["lock_file"] != ""
	return status, nil
}

// readNodesAndQueues runs pbsnodes and qstat -Qf concurrently, and adds their output to cluster.
func (c Cluster) readNodesAndQueues(ctx context.Context, cluster *policy.Cluster) error {
	var queues string
	var queuesErr error
	var query sync.WaitGroup
	query.Go(func() { queues, queuesErr = c.RunQuery(ctx, "qstat", "-Qf") })
	nodes, nodesErr := c.queryXML(ctx, "pbsnodes", "-x")
	query.Wait()
	if err := errors.Join(nodesErr, queuesErr); err != nil {
		return err
	}
	return errors.Join(
		torque.ReadListing(cluster, &policy.StatementLog{}, nodes),
		torque.ReadListing(cluster, &policy.StatementLog{}, diag.Decode("<qstat -Qf>", queues)))
}

// queryXML runs a program that prints XML, and fails if the output is truncated. For an empty list the
// programs print nothing.
func (c Cluster) queryXML(ctx context.Context, program string, args ...string) (*diag.File, error) {
	output, err := c.RunQuery(ctx, program, args...)
	if err != nil {
		return nil, err
	}
	command := program + " " + strings.Join(args, " ")
	if text := strings.TrimSpace(output); text != "" && !strings.HasSuffix(text, "</Data>") {
		return nil, fmt.Errorf("the output of %s is cut short", command)
	}
	return diag.Decode("<"+command+">", output), nil
}

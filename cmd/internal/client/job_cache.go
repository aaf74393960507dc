package client

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/qpolicy/qpolicy/compile/snapshot"
	"github.com/qpolicy/qpolicy/policy"
)

const (
	// maxCacheAge bounds the effect of a changed attribute that pbs_server fails to save although canSaveJobs holds.
	maxCacheAge = 5 * time.Minute
	// timestampResolution is the time after a write within which a second write may leave a file's mtime unchanged.
	timestampResolution = 2 * time.Second
	// qstat opens a connection for each job ID, which costs as much as listing jobsPerQuery jobs. Up to
	// minQueryLimit IDs are cheap on any server.
	jobsPerQuery  = 20
	minQueryLimit = 8
	// With less free space than this, pbs_server may fail to save a job.
	minFreeBytes  = 16 << 20
	minFreeInodes = 1024
)

// JobCache holds the jobs of earlier calls of ReadState. The zero value is empty.
//
// No client program lists changes cheaply: qselect prints only IDs, and plain qstat omits most of a request. But
// pbs_server saves a job to server_priv/jobs whenever its state or an attribute changes, so an entry is valid for as
// long as that file is unchanged. The files' contents are never read.
//
// pbs_server also accepts a change that it fails to save. So the cache is not used while the file system is read-only or
// nearly full, and an entry must agree with qselect on whether its job is queued or running.
type JobCache struct {
	entries    map[string]cachedJob // by full job ID
	serverLock fileVersion          // of server.lock, which pbs_server writes when it starts
	fillTime   time.Time            // of the last read of all jobs
}

// cachedJob is a job with the version that its file had before qstat reported it.
type cachedJob struct {
	job     *policy.LiveJob
	version fileVersion
}

// fileVersion changes when a file is written. The zero value is unknown, and matches no version.
type fileVersion struct{ modificationTime, size int64 }

// matches reports whether both versions are known and equal.
func (v fileVersion) matches(other fileVersion) bool { return v == other && v != fileVersion{} }

// Clear makes the next ReadState read every job.
func (cache *JobCache) Clear() { *cache = JobCache{} }

// readJobs returns every job, in the server's order. It takes unchanged jobs from cache, and updates it. The caller
// may modify the jobs, but not the slices in them.
func (c Cluster) readJobs(ctx context.Context, cache *JobCache, server serverStatus) (*policy.Snapshot, error) {
	now := time.Now()
	jobsDirectory := filepath.Join(c.SpoolDirectory, "server_priv", "jobs")
	var serverLock fileVersion // the zero version disables the cache for this read and the next
	// A lock_file elsewhere leaves server.lock unchanged by a restart.
	if c.SpoolDirectory != "" && !server.hasCustomLockFile && canSaveJobs(jobsDirectory) {
		serverLock = readFileVersion(filepath.Join(c.SpoolDirectory, "server_priv", "server.lock"), now)
	}
	// The scan takes about as long as qselect. It must end before qstat starts.
	var versions map[string]fileVersion
	var scan sync.WaitGroup
	if serverLock != (fileVersion{}) {
		scan.Go(func() { versions = readJobFileVersions(jobsDirectory, now) })
	}
	var jobs []*policy.LiveJob
	isComplete := false
	if serverLock.matches(cache.serverLock) && now.Sub(cache.fillTime) < maxCacheAge {
		list, err := c.selectJobs(ctx)
		scan.Wait()
		if err == nil {
			jobs, isComplete = c.readChangedJobs(ctx, cache, list, versions)
		}
	}
	scan.Wait()
	if !isComplete {
		cache.Clear()
		all, err := c.queryJobs(ctx, "-t")
		if err != nil {
			return nil, err
		}
		jobs = all.Jobs.All()
		*cache = JobCache{serverLock: serverLock, fillTime: now}
	}
	cache.entries = make(map[string]cachedJob, len(jobs))
	for _, job := range jobs {
		cache.entries[job.FullID] = cachedJob{job: job, version: versions[job.ID]}
	}
	return copyJobs(jobs), nil
}

// canSaveJobs reports whether the file system of directory is writable, with at least minFreeBytes and minFreeInodes available.
// It is false if the file system cannot be queried.
func canSaveJobs(directory string) bool {
	var status syscall.Statfs_t
	if err := syscall.Statfs(directory, &status); err != nil {
		return false
	}
	// Linux remounts a file system read-only after an I/O error.
	const readOnlyFlag = 1                                          // ST_RDONLY on Linux, MNT_RDONLY on BSD and macOS
	hasInodes := status.Files == 0 || status.Ffree >= minFreeInodes // Btrfs reports no inode counts
	return status.Flags&readOnlyFlag == 0 && hasInodes && status.Bavail*uint64(status.Bsize) >= minFreeBytes
}

// jobList is what qselect reports about the server's jobs.
type jobList struct {
	fullIDs []string                   // of all jobs, in the server's order
	states  map[string]policy.JobState // of the queued and the running jobs, by full job ID
}

// selectJobs runs qselect for all jobs, the queued ones and the running ones, concurrently.
func (c Cluster) selectJobs(ctx context.Context) (jobList, error) {
	var queuedIDs, runningIDs string
	var queuedErr, runningErr error
	var queries sync.WaitGroup
	queries.Go(func() { queuedIDs, queuedErr = c.RunQuery(ctx, "qselect", "-s", "Q") })
	queries.Go(func() { runningIDs, runningErr = c.RunQuery(ctx, "qselect", "-s", "R") })
	allIDs, err := c.RunQuery(ctx, "qselect")
	queries.Wait()
	list := jobList{fullIDs: strings.Fields(allIDs), states: map[string]policy.JobState{}}
	for fullID := range strings.FieldsSeq(queuedIDs) {
		list.states[fullID] = policy.JobQueued
	}
	for fullID := range strings.FieldsSeq(runningIDs) {
		list.states[fullID] = policy.JobRunning
	}
	return list, errors.Join(err, queuedErr, runningErr)
}

// matchesState reports whether the list agrees with job.State on whether the job is queued, running or neither.
func (l jobList) matchesState(job *policy.LiveJob) bool {
	if state, isListed := l.states[job.FullID]; isListed {
		return job.State == state
	}
	return job.State != policy.JobQueued && job.State != policy.JobRunning
}

// readChangedJobs returns the jobs of list, and queries those that have no valid entry in cache.
// isComplete is false if the query fails, or if reading all jobs is cheaper.
func (c Cluster) readChangedJobs(ctx context.Context, cache *JobCache, list jobList, versions map[string]fileVersion) (jobs []*policy.LiveJob, isComplete bool) {
	fullIDs := list.fullIDs
	jobs = make([]*policy.LiveJob, len(fullIDs))
	var changedIDs []string
	for i, fullID := range fullIDs {
		entry, found := cache.entries[fullID]
		if found && entry.version.matches(versions[entry.job.ID]) && list.matchesState(entry.job) {
			jobs[i] = entry.job
		} else {
			changedIDs = append(changedIDs, fullID)
		}
	}
	if len(changedIDs) == 0 {
		return jobs, true
	}
	if len(changedIDs) > max(len(fullIDs)/jobsPerQuery, minQueryLimit) {
		return nil, false
	}
	changed, err := c.queryJobs(ctx, changedIDs...)
	if err != nil {
		return nil, false
	}
	for i, fullID := range fullIDs {
		if jobs[i] != nil {
			continue
		}
		jobs[i] = changed.Jobs.Get(policy.TrimServerName(fullID))
		if jobs[i] == nil {
			return nil, false
		}
	}
	return jobs, true
}

// queryJobs runs qstat -x with the given arguments, and returns the jobs that it prints.
func (c Cluster) queryJobs(ctx context.Context, args ...string) (*policy.Snapshot, error) {
	output, err := c.queryXML(ctx, "qstat", append([]string{"-x"}, args...)...)
	if err != nil {
		return nil, err
	}
	jobs := &policy.Snapshot{}
	return jobs, snapshot.ReadJobs(jobs, output)
}

// copyJobs returns a snapshot with shallow copies of jobs, in which the members of an array share one Array.
func copyJobs(jobs []*policy.LiveJob) *policy.Snapshot {
	state := &policy.Snapshot{Jobs: policy.NewOrderedMap[policy.LiveJob](len(jobs))}
	copies := make([]policy.LiveJob, len(jobs))
	arrays := map[string]*policy.Array{}
	for i, job := range jobs {
		copies[i] = *job
		if job.Array != nil {
			if arrays[job.Array.ID] == nil {
				arrays[job.Array.ID] = job.Array
			}
			copies[i].Array = arrays[job.Array.ID]
		}
		state.Jobs.Put(job.ID, &copies[i])
	}
	return state
}

// readJobFileVersions returns the version of each job's file under directory, by job ID without the server name. Torque 6 may
// keep the files in subdirectories. An ID that several files have gets the zero version, and a directory that cannot be read
// contributes none.
func readJobFileVersions(directory string, now time.Time) map[string]fileVersion {
	versions := map[string]fileVersion{}
	_ = filepath.WalkDir(directory, func(path string, _ fs.DirEntry, _ error) error { // the callback returns no error
		if filepath.Ext(path) != ".JB" {
			return nil
		}
		id, _, _ := strings.Cut(filepath.Base(path), ".")
		if number, index, isMember := strings.Cut(id, "-"); isMember {
			id = number + "[" + index + "]"
		}
		if _, isAmbiguous := versions[id]; isAmbiguous {
			versions[id] = fileVersion{}
		} else {
			versions[id] = readFileVersion(path, now)
		}
		return nil
	})
	return versions
}

// readFileVersion returns the modification time and size of a file. It returns the zero version if the file is missing,
// or so recent that it could change again undetected.
func readFileVersion(path string, now time.Time) fileVersion {
	info, err := os.Stat(path)
	if err != nil || now.Sub(info.ModTime()) < timestampResolution {
		return fileVersion{}
	}
	return fileVersion{modificationTime: info.ModTime().UnixNano(), size: info.Size()}
}

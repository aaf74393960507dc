package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/qpolicy/qpolicy/compile/snapshot"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// These limits bound the load that Gather puts on a Maui that may already be overloaded.
const (
	maxCheckjobCount = 20
	maxLogBytes      = 4 << 20
)

// CheckCommandsInstalled returns an error if no client command of Torque or Maui is on PATH.
func CheckCommandsInstalled() error {
	for _, program := range []string{"qstat", "pbsnodes", "qmgr", "showq", "showconfig"} {
		if _, err := exec.LookPath(program); err == nil {
			return nil
		}
	}
	return errors.New("none of Torque's or Maui's commands is on PATH: run this on the cluster's head node, or name files of saved output")
}

// Gather runs the read-only client programs of Torque and Maui, and reads maui.cfg and Maui's log, as inputs for snapshot.Read.
// A failed command is recorded among the inputs. It omits the checkjob output of a job with a newline in an attribute. It fails
// only if ctx is cancelled, or if no command gives any output, one of Torque's fails, and MauiPath is "".
func (c Cluster) Gather(ctx context.Context) ([]source.Input, error) {
	torqueCollector := &collector{cluster: c}
	mauiCollector := &collector{cluster: c}
	metadata := snapshot.CollectionMetadata{Time: time.Now().Unix(), Simultaneous: true}
	var injectedJobs map[string]bool
	var checkjobOutputs []checkjobOutput
	var group sync.WaitGroup // the daemons are queried concurrently, so that both report the same moment
	group.Go(func() { injectedJobs = torqueCollector.queryTorque(ctx, &metadata) })
	group.Go(func() { checkjobOutputs = mauiCollector.queryMaui(ctx) })
	group.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(torqueCollector.inputs)+len(mauiCollector.inputs) == 0 && c.MauiPath == "" && len(torqueCollector.failures) > 0 {
		return nil, errors.New(torqueCollector.failures[0])
	}
	var checkjobText strings.Builder
	for _, output := range checkjobOutputs {
		if !injectedJobs[output.jobID] { // the lines that its owner injected are indistinguishable from Maui's
			checkjobText.WriteString(output.text)
		}
	}
	mauiCollector.addResult("<checkjob>", checkjobText.String(), nil)
	mauiCollector.readMauiFiles()
	metadata.Failures = slices.Concat(torqueCollector.failures, mauiCollector.failures)
	mauiCollector.addResult("<gathered>", metadata.String(), nil)
	return append(torqueCollector.inputs, mauiCollector.inputs...), nil
}

// collector runs the queries of one daemon, and stops after the first timeout.
type collector struct {
	cluster     Cluster
	inputs      []source.Input
	failures    []string
	hasTimedOut bool
}

// addFailure appends err to the failures. After a timeout, runQuery runs no further command.
func (c *collector) addFailure(err error) {
	c.failures = append(c.failures, err.Error())
	c.hasTimedOut = c.hasTimedOut || strings.Contains(err.Error(), "no answer in")
}

// addResult records err or, if it is nil, text as an input with the given name. Blank text is dropped.
func (c *collector) addResult(name, text string, err error) {
	if err != nil {
		c.addFailure(err)
	} else if strings.TrimSpace(text) != "" {
		c.inputs = append(c.inputs, source.Input{File: diag.Decode(name, text)})
	}
}

// runQuery runs a command and records its result. After an earlier timeout, it runs nothing and does not succeed.
func (c *collector) runQuery(ctx context.Context, program string, args ...string) (output string, succeeded bool) {
	if c.hasTimedOut {
		return "", false
	}
	output, err := c.cluster.RunQuery(ctx, program, args...)
	c.addResult("<"+strings.Join(append([]string{program}, args...), " ")+">", output, err)
	return output, err == nil
}

// queryTorque collects Torque's output, and sets AllJobs and HidesProcct of metadata. It returns the IDs of the jobs
// that have a newline in an attribute, whose checkjob output cannot be trusted.
func (c *collector) queryTorque(ctx context.Context, metadata *snapshot.CollectionMetadata) (injectedJobs map[string]bool) {
	nodes, err := c.cluster.ReadNodes(ctx)
	c.addResult("<pbsnodes -a>", nodes, err)
	jobs, succeeded := c.runQuery(ctx, "qstat", "-x", "-t") // in qstat -f, a newline in an attribute could start another job
	metadata.AllJobs = succeeded
	if !c.hasTimedOut {
		server, err := c.cluster.ReadServer(ctx)
		c.addResult("<print server>", server.Server+server.StoredAttributes, err)
		metadata.HidesProcct = server.ProcctUnknown
	}
	c.runQuery(ctx, "qstat", "-Bf") // for pbs_version
	return snapshot.FindInjectedJobs(&diag.File{Text: jobs})
}

type checkjobOutput struct{ jobID, text string }

// queryMaui collects the output of showconfig, showq, showres and diagnose, but stops early if the first three commands fail.
// It also runs checkjob for the jobs of selectJobsToCheck, and returns that output instead of collecting it.
func (c *collector) queryMaui(ctx context.Context) []checkjobOutput {
	c.runQuery(ctx, "showconfig")
	c.runQuery(ctx, "diagnose", "-n")
	showq, succeeded := c.runQuery(ctx, "showq")
	if !succeeded && len(c.inputs) == 0 {
		return nil // all three commands failed, so Maui is down
	}
	c.queryReservations(ctx)
	if succeeded && !strings.Contains(showq, "Blocked Jobs: 0") {
		c.runQuery(ctx, "diagnose", "-q")
	}
	var outputs []checkjobOutput
	for _, id := range selectJobsToCheck(showq) {
		output, err := c.cluster.Run(ctx, "checkjob", "-v", id)
		if err != nil {
			c.addFailure(err)
			break
		}
		if output.Status == 0 { // otherwise the job has ended since showq ran
			outputs = append(outputs, checkjobOutput{jobID: id, text: output.Stdout})
		}
	}
	return outputs
}

// queryReservations collects the output of "showres -n" and, if it lists a reservation that is not a job's, of
// "diagnose -r".
func (c *collector) queryReservations(ctx context.Context) {
	if showres, _ := c.runQuery(ctx, "showres", "-n"); strings.Contains(showres, " User ") {
		c.runQuery(ctx, "diagnose", "-r")
	}
}

// ReadMauiState returns the jobs and reservations of a running Maui, from showq, showres and diagnose. It fails if any command
// does.
func (c Cluster) ReadMauiState(ctx context.Context) (*policy.Snapshot, error) {
	mauiCollector := &collector{cluster: c}
	if _, succeeded := mauiCollector.runQuery(ctx, "showq"); succeeded {
		mauiCollector.queryReservations(ctx)
	}
	if len(mauiCollector.failures) > 0 {
		return nil, errors.New(mauiCollector.failures[0])
	}
	bundle, err := snapshot.Read(mauiCollector.inputs)
	if err != nil {
		return nil, err
	}
	return bundle.Snapshot, nil
}

// selectJobsToCheck returns the IDs of at most maxCheckjobCount waiting jobs in the output of showq. It first takes one job of
// each combination of state, user, node count and walltime, with half of the limit for blocked jobs and half for the rest. It
// then fills up with the other jobs, because showq does not show every difference between requests. It returns nil if showq
// cannot be parsed.
func selectJobsToCheck(showq string) []string {
	bundle, err := snapshot.Read([]source.Input{{File: diag.Decode("<showq>", showq)}})
	if err != nil {
		return nil
	}
	var preferred, others []string
	seenKeys := map[string]bool{}
	countByBlocked := map[bool]int{}
	for _, job := range bundle.Snapshot.MauiJobs.All() {
		if job.State == policy.MauiJobRunning || strings.HasPrefix(job.ID, "-") { // checkjob would parse that ID as an option
			continue
		}
		key := fmt.Sprint(job.State, job.Blocked, job.User, job.Nodes, job.Walltime)
		if seenKeys[key] || countByBlocked[job.Blocked] == maxCheckjobCount/2 {
			others = append(others, job.ID)
			continue
		}
		seenKeys[key] = true
		countByBlocked[job.Blocked]++
		preferred = append(preferred, job.ID)
	}
	ids := slices.Concat(preferred, others)
	return ids[:min(len(ids), maxCheckjobCount)]
}

// readMauiFiles collects maui.cfg and the end of the log that its LOGFILE and LOGDIR name. A file that cannot be read is
// recorded as a failure. It does nothing if MauiPath is "".
func (c *collector) readMauiFiles() {
	configPath := c.cluster.MauiPath
	if configPath == "" {
		return
	}
	configText, err := readDaemonFile(configPath)
	if err != nil {
		c.addFailure(fmt.Errorf("maui.cfg: %w", err))
		return
	}
	configuration := Configuration{MauiPath: configPath, MauiText: configText}
	c.inputs = append(c.inputs, source.Input{Type: source.Maui, File: diag.NewFile(configPath, configText), Include: configuration.readIncludedFile})
	var parameters policy.Settings
	if site, err := configuration.LoadSite(); err == nil {
		parameters = site.Cluster.Maui.Parameters
	}
	logDirectory, _ := setting.Maui.LogDir.Lookup(parameters) // its default is relative to Maui's home directory
	logPath := string(cmp.Or(setting.Maui.LogFile.Get(parameters), "maui.log"))
	for _, directory := range []string{string(cmp.Or(logDirectory, "log")), filepath.Dir(configPath)} {
		if !filepath.IsAbs(logPath) {
			logPath = filepath.Join(directory, logPath)
		}
	}
	logText, err := readLogTail(logPath)
	if err != nil {
		err = fmt.Errorf("maui.log: %w", err)
	}
	c.addResult("<tail of maui.log>", snapshot.FilterLogLines(logText), err)
}

// readLogTail returns the last maxLogBytes of a file, without the first line if the file is longer. It returns "" if the file
// is not a regular file.
func readLogTail(name string) (string, error) {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return "", err
	}
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	offset := max(info.Size()-maxLogBytes, 0)
	content, err := io.ReadAll(io.NewSectionReader(file, offset, maxLogBytes))
	text := string(content)
	if offset > 0 {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text, err
}

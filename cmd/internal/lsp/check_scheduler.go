package lsp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// debounceDelay is the time without an edit after which a check starts.
const debounceDelay = 100 * time.Millisecond

// checkScheduler keeps the published diagnostics up to date. Each check is a subprocess, so that it can be
// killed when an edit makes it stale or a site rule does not terminate.
type checkScheduler struct {
	ctx     context.Context
	cancel  context.CancelFunc
	command []string
	publish func(*protocol.PublishDiagnosticsParams)
	running sync.WaitGroup

	mu        sync.Mutex
	runs      map[string]*checkRun      // the latest, by directory
	published map[string]problemsByFile // by directory
}

// checkRun is one scheduled check of a directory.
type checkRun struct {
	cancel context.CancelFunc
	done   chan struct{}
	result problemsByFile // nil if it was cancelled
}

// newCheckScheduler returns a scheduler that runs command for each check, and passes each file's diagnostics to
// publish.
func newCheckScheduler(ctx context.Context, command []string, publish func(*protocol.PublishDiagnosticsParams)) *checkScheduler {
	c := &checkScheduler{command: command, publish: publish, runs: map[string]*checkRun{}, published: map[string]problemsByFile{}}
	c.ctx, c.cancel = context.WithCancel(ctx)
	return c
}

// scheduleCheck cancels any check of the snapshot's directory and starts a new one after debounceDelay. If no file of the
// directory is open, or the scheduler has stopped, it clears the diagnostics instead.
func (c *checkScheduler) scheduleCheck(snapshot directorySnapshot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if old := c.runs[snapshot.Directory]; old != nil {
		old.cancel()
	}
	if len(snapshot.listOpenFiles()) == 0 || c.ctx.Err() != nil {
		delete(c.runs, snapshot.Directory)
		c.publishDiagnostics(snapshot.Directory, nil, nil)
		return
	}
	ctx, cancel := context.WithCancel(c.ctx)
	run := &checkRun{cancel: cancel, done: make(chan struct{})}
	c.runs[snapshot.Directory] = run
	c.running.Go(func() {
		defer close(run.done)
		select {
		case <-ctx.Done():
			return
		case <-time.After(debounceDelay):
		}
		found := c.runCheckProcess(ctx, snapshot)
		c.mu.Lock()
		defer c.mu.Unlock()
		if ctx.Err() == nil {
			run.result = found
			c.publishDiagnostics(snapshot.Directory, found, snapshot.listOpenFiles())
		}
	})
}

// runCheckProcess runs the check command on a snapshot. A failure becomes a diagnostic in each open file.
func (c *checkScheduler) runCheckProcess(ctx context.Context, snapshot directorySnapshot) problemsByFile {
	input, _ := json.Marshal(snapshot) // marshalling strings cannot fail
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, c.command[0], c.command[1:]...)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &stderr
	found := problemsByFile{}
	output, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(output, &found)
	}
	if err != nil {
		cause, _, _ := strings.Cut(stderr.String(), "\n")
		found.addReadError(snapshot, fmt.Errorf("the check failed: %w %s", err, strings.ToValidUTF8(cause, "?")))
	}
	return found
}

// publishDiagnostics replaces the diagnostics of a directory with found. It publishes for the files named in open, and for each
// file that has or had diagnostics. The caller holds c.mu. A file with diagnostics from several directories gets only those of
// the outermost.
func (c *checkScheduler) publishDiagnostics(directory string, found problemsByFile, open []string) {
	files := slices.AppendSeq(slices.Collect(maps.Keys(found)), maps.Keys(c.published[directory]))
	for _, name := range open {
		files = append(files, uri.File(name))
	}
	c.published[directory] = found
	if found == nil {
		delete(c.published, directory)
	}
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		params := &protocol.PublishDiagnosticsParams{URI: file, Diagnostics: []protocol.Diagnostic{}}
		for _, site := range slices.Sorted(maps.Keys(c.published)) {
			for _, p := range c.published[site][file] {
				params.Diagnostics = append(params.Diagnostics, p.toDiagnostic())
			}
			if len(params.Diagnostics) > 0 {
				break // two sites may read one file; the outermost has the most context
			}
		}
		c.publish(params)
	}
}

// newResultWaiter returns a function that waits for the latest scheduled check of directory and returns its result.
// The result is nil if there is no check, or if it was cancelled.
func (c *checkScheduler) newResultWaiter(directory string) func() problemsByFile {
	c.mu.Lock()
	defer c.mu.Unlock()
	run := c.runs[directory]
	return func() problemsByFile {
		if run == nil {
			return nil
		}
		<-run.done
		return run.result
	}
}

// stop cancels every check and waits until the processes have exited.
func (c *checkScheduler) stop() {
	c.mu.Lock()
	c.cancel()
	c.mu.Unlock()
	c.running.Wait()
}

// Package mauisimulator runs a scenario on an installed Maui in SERVERMODE SIMULATION, and returns its schedule.
//
// It needs root, and MAUI_PREFIX set to the directory of a Maui that keeps its state in /var/spool/maui.
// Maui runs in private namespaces with only a loopback interface. Each job must request one group of
// nodes, in an execution queue that it names.
package mauisimulator

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/policy"
)

const spoolDirectory = "/var/spool/maui"

// startScript runs in the new namespaces, on the spool in $1. Maui's log, which is too large to store,
// goes through a FIFO to standard output. Without MAUIAMTEST the simulator deletes the jobs that a live
// Maui would defer.
const startScript = `
ip link set lo up
hostname localhost
mount -t tmpfs tmpfs /var/spool
mkdir "$MAUIHOMEDIR"
mount --bind "$1" "$MAUIHOMEDIR"
cd "$MAUIHOMEDIR"
mkdir log spool tools
mkfifo log/maui.log
cat 0<>log/maui.log &
MAUIAMTEST=1 "$MAUI_PREFIX/sbin/maui" >/dev/null 2>&1 &
maui=$!
for command in 'changeparam SIMJOBSUBMISSIONPOLICY NORMAL' 'schedctl -r'; do
	until "$MAUI_PREFIX"/bin/$command >/dev/null 2>&1; do kill -0 $maui; sleep 0.1; done
done
wait $maui
`

// ErrCrashed means that Maui ended with a segmentation fault.
var ErrCrashed = errors.New("maui crashed")

// Record returns Maui's schedule for the jobs on the site whose native files are given by name. It returns ErrCrashed
// if Maui ends with a segmentation fault.
func Record(ctx context.Context, files map[string]string, jobs []policy.Job) (*Schedule, error) {
	s := newScenario(files, jobs)
	spool, err := os.MkdirTemp("", "maui-simulator-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(spool)
	if err := s.writeSpool(spool); err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, "unshare", "--net", "--uts", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc",
		"sh", "-ec", startScript, "sh", spool)
	command.Env = append(os.Environ(), "TZ=UTC", "MAUIHOMEDIR="+spoolDirectory)
	var messages strings.Builder
	command.Stderr = &messages
	log, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	schedule := &Schedule{scenario: s, runs: make([]run, len(jobs))}
	followErr := schedule.followLog(log, filepath.Join(spool, statisticsFile))
	if !errors.Is(followErr, io.ErrUnexpectedEOF) {
		_ = command.Process.Kill() // it can only have ended already
	}
	waitErr := command.Wait()
	const segmentationFaultStatus = 128 + 11
	switch {
	case followErr == nil:
		return schedule, nil
	case command.ProcessState.ExitCode() == segmentationFaultStatus:
		return nil, ErrCrashed
	}
	return nil, fmt.Errorf("%w\n%s", errors.Join(followErr, waitErr, ctx.Err()), &messages)
}

const statisticsFile = "stats/simstat.out"

// writeSpool writes maui.cfg, the node and job traces, and the empty files that Maui's simulator needs into the directory
// spool.
func (s *scenario) writeSpool(spool string) error {
	for name, text := range map[string]string{
		"maui.cfg": s.formatConfig(), "maui-private.cfg": "", statisticsFile: "",
		"traces/resource": s.formatResourceTrace(), "traces/workload": s.formatWorkloadTrace(),
	} {
		path := filepath.Join(spool, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return err
		}
	}
	return nil
}

var allocationPattern = regexp.MustCompile(`MNode\[(\d+)\] '([^']*)'\(x(\d+)\) added to job '(\d+)'`)

// followLog fills the schedule from Maui's log and statistics, until every job has ended or the
// remaining ones can no longer start. It returns io.ErrUnexpectedEOF if Maui ends before that.
func (schedule *Schedule) followLog(log io.Reader, statisticsPath string) error {
	const iterationsPerCheck = 50
	iteration := int64(0)
	lines := bufio.NewScanner(log)
	for lines.Scan() {
		if match := allocationPattern.FindStringSubmatch(lines.Text()); match != nil {
			// Reservations are logged alike, so a job's last list is that of its start.
			current := &schedule.runs[parseInteger(match[4])-1]
			if parseInteger(match[1]) == 0 {
				current.allocations = nil
			}
			current.allocations = append(current.allocations, allocation{nodeName: match[2], taskCount: int(parseInteger(match[3]))})
		}
		if !strings.Contains(lines.Text(), iterationMarker) {
			continue
		}
		iteration++
		if iteration%iterationsPerCheck != 0 {
			continue
		}
		now := schedule.scenario.getStartTime() + iteration*schedule.scenario.pollInterval
		if err := schedule.readStatistics(statisticsPath); err != nil || schedule.isCompleteAt(now) {
			return err
		}
	}
	return errors.Join(lines.Err(), io.ErrUnexpectedEOF)
}

// iterationMarker is in one line of the log for each iteration.
const iterationMarker = "starting iteration"

// readStatistics sets the start and end of each job that has a complete record in the file.
func (schedule *Schedule) readStatistics(path string) error {
	const nameField, startField, endField, fieldCount = 0, 10, 11, 41
	text, err := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if fields := strings.Fields(line); len(fields) >= fieldCount && fields[nameField] != "#" {
			current := &schedule.runs[parseInteger(fields[nameField])-1]
			current.start = parseInteger(fields[startField])
			current.end = parseInteger(fields[endField])
		}
	}
	return err
}

// parseInteger parses digits that Maui printed, and returns 0 for other text.
func parseInteger(digits string) int64 {
	value, _ := strconv.ParseInt(digits, 10, 64)
	return value
}

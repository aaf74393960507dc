//go:build linux

package benchmarks

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

var largePercent = flag.Int("percent", 100, "the size of BenchmarkCommands' large site; 100 is 5,000 nodes")

// benchmarkCommand is a command line and its expected exit status.
type benchmarkCommand struct {
	name, line string
	status     int
	reset      string // a shell command that undoes the last run
	checkLine  string // for BenchmarkShapes: the check whose time it is compared with
}

// benchmarkCommands are for a directory that writeSite has filled.
var benchmarkCommands = []benchmarkCommand{
	{name: "version", line: "qpolicy version"},
	{name: "rules", line: "qpolicy rules"},
	{name: "init", line: "qpolicy init scratch", reset: "rm -rf scratch"},
	{name: "check", line: "qpolicy check site.qp"},
	{name: "check-native", line: "qpolicy check built"},
	{name: "check-html", line: "qpolicy check site.qp --html page.html"},
	{name: "check-site-rules", line: "qpolicy check site.qp rules.cue"},
	{name: "check-scripts", line: "qpolicy check site.qp scripts/*.pbs", status: 1},
	{name: "check-fix", line: "qpolicy check scratch --fix", status: 1, reset: "rm -rf scratch && cp -r built scratch && cp misspelt.cfg scratch/maui.cfg"}, // each edit is evaluated, and withheld
	{name: "build", line: "qpolicy build site.qp -o scratch", reset: "rm -rf scratch"},
	{name: "build-check", line: "qpolicy build replaced.qp -o built --check", status: 1},
	{name: "build-filter", line: "qpolicy build site.qp -o scratch --filter", reset: "rm -rf scratch"},
	{name: "build-slurm", line: "qpolicy build site.qp -o scratch --target slurm", reset: "rm -rf scratch"},
	{name: "fmt", line: "qpolicy fmt scratch.qp", reset: "cp site.qp scratch.qp"},
	{name: "export", line: "qpolicy export site.qp"},
	{name: "import", line: "qpolicy import built"},
	{name: "explain", line: "qpolicy explain site.qp -- -q short0 -l nodes=2:ppn=8"},
	{name: "test", line: "qpolicy test site.qp tests.qp"},
	{name: "simulate", line: "qpolicy simulate site.qp --jobs jobs.csv"},
	{name: "simulate-html", line: "qpolicy simulate site.qp --jobs jobs.csv --html page.html"},
	{name: "compare", line: "qpolicy compare site.qp walltime.qp --fail-on none"},
	{name: "compare-memory", line: "qpolicy compare site.qp memory.qp --fail-on none"},
	{name: "compare-reservation", line: "qpolicy compare site.qp reservation.qp --fail-on none"},
	{name: "compare-jobs", line: "qpolicy compare site.qp walltime.qp --fail-on none --jobs jobs.csv"},
	{name: "plan", line: "qpolicy plan walltime.qp --from built"},
	{name: "plan-replaced", line: "qpolicy plan replaced.qp --from built"},
	{name: "apply", line: "qpolicy apply walltime.qp --yes --state-dir scratch --restart-maui true" + fakeClusterFlags, reset: "rm -rf scratch && cp built/server.qmgr live"},
	{name: "doctor", line: "qpolicy doctor built live/nodes.xml live/jobs.xml"},
	{name: "doctor-anonymize", line: "qpolicy doctor built live/nodes.xml live/jobs.xml --anonymize"},
	{name: "run", line: "qpolicy run site.qp --once" + fakeClusterFlags},
	{name: "filter", line: "qpolicy filter site.qp -- -q short0 -l nodes=2:ppn=8"},
	{name: "filter-passing", line: "filter/submit_filter -q short0 -l nodes=2:ppn=8"},
	{name: "filter-refusing-unconfirmed", line: "qpolicy filter filter/site.digest -- -q short0 -l nodes=1:ppn=14,pmem=6gb", status: 1},
	{name: "filter-refusing", line: "filter/submit_filter -q short0 -l nodes=1:ppn=14,pmem=6gb", status: 255, reset: "cp built/server.qmgr live"},
}

const fakeClusterFlags = " --torque-home live --maui-cfg live/maui.cfg"

// BenchmarkCommands runs each of benchmarkCommands as a process, on a large site, a tenth of it and a small one, interleaved.
// It reports the medians of processor time and peak memory. -artifacts keeps the sites.
func BenchmarkCommands(b *testing.B) {
	toolDirectory := buildTools(b)
	var sites [3]benchmarkSite
	for i, percent := range []int{2, *largePercent / 10, *largePercent} {
		sites[i] = benchmarkSite{toolDirectory: toolDirectory, directory: filepath.Join(b.ArtifactDir(), []string{"small", "tenth", "large"}[i])}
		sites[i].writeSite(b, percent)
	}
	for _, command := range benchmarkCommands {
		b.Run(command.name, func(b *testing.B) {
			var cpuMilliseconds, peakMiB [len(sites)][]float64
			for b.Loop() {
				for i, site := range sites {
					usage := site.measureCommand(b, command)
					cpuMilliseconds[i] = append(cpuMilliseconds[i], usage.cpuMilliseconds)
					peakMiB[i] = append(peakMiB[i], usage.peakMiB)
				}
			}
			b.ReportMetric(0, "ns/op") // wall time depends more on the machine's load than on the command
			b.ReportMetric(computeMedian(cpuMilliseconds[0]), "small-ms")
			b.ReportMetric(computeMedian(cpuMilliseconds[2]), "large-ms")
			b.ReportMetric(computeMedian(peakMiB[2]), "large-MiB")
			b.ReportMetric(computeMedian(cpuMilliseconds[2])/computeMedian(cpuMilliseconds[1]), "x-tenth-time")
			b.ReportMetric(computeMedian(peakMiB[2])/computeMedian(peakMiB[1]), "x-tenth-memory")
		})
	}
}

// BenchmarkMillionJobs simulates synthetic jobs on 5,000 nodes. The queue "long" competes for the only nodes of the queue "fat".
func BenchmarkMillionJobs(b *testing.B) {
	site := benchmarkSite{toolDirectory: buildTools(b), directory: b.TempDir()}
	site.writeText(b, "site.qp", `cluster large { server = head, default_queue = work }
nodes thin { hosts = "n[0001-4500]", cores = 16, memory = 64GiB }
nodes fat { hosts = "f[001-500]", cores = 32, memory = 512GiB }
queue work { runs_on = [thin], max { walltime = 1d } }
queue long { max { walltime = 3d, nodes = 16 } }
queue fat { runs_on = [fat], max { walltime = 2d } }
`)
	for b.Loop() {
		tenth := site.runCommand(b, 0, "qpolicy", "simulate", "site.qp", "--count", "100000")
		full := site.runCommand(b, 0, "qpolicy", "simulate", "site.qp", "--count", "1000000")
		b.ReportMetric(full.cpuMilliseconds/1000, "cpu-s")
		b.ReportMetric(full.cpuMilliseconds/tenth.cpuMilliseconds, "x-tenth")
		b.ReportMetric(full.peakMiB, "peak-MiB")
	}
}

// benchmarkSite is a directory to run commands in, with toolDirectory first on PATH.
type benchmarkSite struct{ toolDirectory, directory string }

// resourceUsage includes a command's child processes. On Linux a child's peak memory is at least its parent's,
// so the benchmark process must use little.
type resourceUsage struct{ cpuMilliseconds, peakMiB float64 }

// measureCommand runs command.reset and then command.line in the site's directory, and returns the resource usage of the
// latter. It fails the benchmark unless the exit status is command.status.
func (s benchmarkSite) measureCommand(b *testing.B, command benchmarkCommand) resourceUsage {
	b.Helper()
	s.runCommand(b, 0, "/bin/sh", "-c", command.reset)
	return s.runCommand(b, command.status, s.expandCommandLine(command.line)...)
}

// newCommand returns a command, not yet started, that runs args in the site's directory with the benchmark's qpolicy
// and fake cluster programs.
func (s benchmarkSite) newCommand(b *testing.B, args ...string) *exec.Cmd {
	program := args[0]
	if program == "qpolicy" {
		program = filepath.Join(s.toolDirectory, program)
	}
	cmd := exec.CommandContext(b.Context(), program, args[1:]...)
	cmd.Dir = s.directory
	cmd.Env = append(os.Environ(), "PATH="+s.toolDirectory+":"+os.Getenv("PATH"), "MAUIHOMEDIR="+filepath.Join(s.directory, "live"))
	return cmd
}

// runCommand runs args in the site's directory with a job script on standard input, and returns what it used. It fails
// the benchmark unless the exit status is status, or if the command reports that something was not checked.
func (s benchmarkSite) runCommand(b *testing.B, status int, args ...string) resourceUsage {
	b.Helper()
	var stderr strings.Builder
	cmd := s.newCommand(b, args...)
	cmd.Stderr = &stderr
	cmd.Stdin = strings.NewReader("#!/bin/sh\n#PBS -N bench\n#PBS -l walltime=2:00:00\n./solve\n")
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status || strings.Contains(stderr.String(), "not checked") {
		b.Fatalf("%s: %v: %v, expected status %d: %.2000s", s.directory, args, err, status, &stderr)
	}
	return getResourceUsage(cmd.ProcessState)
}

// getResourceUsage returns the user and system time, and the peak resident memory, of a process that has exited.
func getResourceUsage(state *os.ProcessState) resourceUsage {
	return resourceUsage{cpuMilliseconds: 1000 * (state.UserTime() + state.SystemTime()).Seconds(), peakMiB: float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024}
}

// expandCommandLine splits a command line at whitespace, without quoting, and expands glob patterns in the site's directory. A
// pattern without a match is kept as it is.
func (s benchmarkSite) expandCommandLine(line string) (args []string) {
	for field := range strings.FieldsSeq(line) {
		if names, _ := fs.Glob(os.DirFS(s.directory), field); names != nil {
			args = append(args, names...)
		} else {
			args = append(args, field)
		}
	}
	return args
}

// computeMedian returns the middle of the sorted values; of an even number, the upper one.
func computeMedian(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// buildTools returns a directory with a release build of qpolicy, and the programs of a fake cluster.
func buildTools(b *testing.B) string {
	b.Helper()
	toolDirectory := b.TempDir()
	build := exec.CommandContext(b.Context(), "go", "build", "-trimpath", "-o", toolDirectory, "../../cmd/qpolicy")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	for name, script := range fakePrograms {
		if err := os.WriteFile(filepath.Join(toolDirectory, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			b.Fatal(err)
		}
	}
	return toolDirectory
}

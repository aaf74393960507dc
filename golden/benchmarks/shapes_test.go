//go:build linux

package benchmarks

import (
	"bufio"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/policy/policytest"
)

var (
	firstShapeSeed   = flag.Uint64("seed", 1, "the seed of BenchmarkShapes' first random shape")
	randomShapeCount = flag.Uint64("shapes", 4, "the number of random shapes in BenchmarkShapes")
)

// shapePair is a site shape, and one with ten times as much of some or all kinds of object.
type shapePair struct {
	name   string
	shapes [2]policytest.Shape
}

// listShapePairs returns pairs of site shapes (counts of nodes, queues, users and so on) of which the second is ten
// times as large: in one kind of object for each kind, and in all kinds for some random shapes.
func listShapePairs() []shapePair {
	var pairs []shapePair
	addPair := func(name string, setCounts func(shape *policytest.Shape, factor int)) {
		pair := shapePair{name: name}
		for i, factor := range []int{1, 10} {
			pair.shapes[i] = policytest.Shape{Nodes: 600, Classes: 2, Features: 1, Queues: 3, Users: 10, Groups: 2, Reservations: 1}
			setCounts(&pair.shapes[i], factor)
		}
		pairs = append(pairs, pair)
	}
	addPair("nodes", func(s *policytest.Shape, factor int) { s.Nodes = 500 * factor })
	addPair("classes", func(s *policytest.Shape, factor int) { s.Classes = 10 * factor })
	addPair("features", func(s *policytest.Shape, factor int) { s.Features = 20 * factor })
	addPair("queues", func(s *policytest.Shape, factor int) { s.Queues = 20 * factor })
	addPair("templates", func(s *policytest.Shape, factor int) { s.Templates = 100 * factor })
	addPair("users", func(s *policytest.Shape, factor int) { s.Users = 1000 * factor })
	addPair("groups", func(s *policytest.Shape, factor int) { s.Groups = 500 * factor })
	addPair("accounts", func(s *policytest.Shape, factor int) { s.Accounts = 500 * factor })
	addPair("reservations", func(s *policytest.Shape, factor int) { s.Reservations = 12 * factor })
	addPair("dated-reservations", func(s *policytest.Shape, factor int) { s.DatedReservations = 30 * factor })
	addPair("variants", func(s *policytest.Shape, factor int) { s.Variants = 3 * factor })
	addPair("inventory", func(s *policytest.Shape, factor int) {
		s.UsesInventory = true
		s.Nodes = 500 * factor
		s.Users = 500 * factor
	})
	for seed := *firstShapeSeed; seed < *firstShapeSeed+*randomShapeCount; seed++ {
		shape := policytest.DrawShape(seed)
		pairs = append(pairs, shapePair{name: fmt.Sprint("random", seed), shapes: [2]policytest.Shape{shape, shape.Scale(10)}})
	}
	return pairs
}

// slurmEdits are those of the edits that change slurm.conf.
var slurmEdits = []policytest.ShapeEdit{policytest.LowerMemory, policytest.LowerWalltime, policytest.RemoveNodeFromClass}

// listShapeCommands returns the commands for a directory that writeShape has filled.
func listShapeCommands() []benchmarkCommand {
	commands := []benchmarkCommand{
		{name: "check", line: "qpolicy check site"},
		{name: "check-native", line: "qpolicy check built"},
		{name: "check-html", line: "qpolicy check site --html page.html"},
		{name: "build", line: "qpolicy build site -o scratch", reset: "rm -rf scratch"},
		{name: "build-slurm", line: "qpolicy build site -o scratch --target slurm", reset: "rm -rf scratch"},
		{name: "fmt", line: "qpolicy fmt scratch.qp", reset: "cp site/site.qp scratch.qp"},
		{name: "export", line: "qpolicy export site"},
		{name: "import", line: "qpolicy import built"},
		{name: "explain", line: "qpolicy explain site -- -q queue0 -l nodes=2:ppn=8"},
		{name: "filter", line: "qpolicy filter site -- -q queue0 -l nodes=2:ppn=8"},
		{name: "test", line: "qpolicy test site tests.qp"},
		{name: "simulate", line: "qpolicy simulate site --jobs jobs.csv"},
		{name: "plan", line: "qpolicy plan walltime --from built"},
		{name: "doctor", line: "qpolicy doctor built live/nodes.xml live/jobs.xml"},
		{name: "lsp"},
		{name: "slurm-check", line: "qpolicy check slurm-site"},
		{name: "slurm-explain", line: "qpolicy explain slurm-site -- -p queue0 -N 2", status: 1}, // unknown, because of job_submit.lua
		{name: "slurm-export", line: "qpolicy export slurm-site"},
		{name: "slurm-import", line: "qpolicy import slurm-site"},
	}
	for _, edit := range policytest.ListShapeEdits() {
		line := fmt.Sprint("qpolicy compare --fail-on none site ", edit)
		commands = append(commands, benchmarkCommand{name: "compare-" + string(edit), line: line, checkLine: "qpolicy check site"})
	}
	for _, edit := range slurmEdits {
		line := fmt.Sprint("qpolicy compare --fail-on none slurm-site slurm-", edit)
		commands = append(commands, benchmarkCommand{name: "slurm-compare-" + string(edit), line: line, checkLine: "qpolicy check slurm-site"})
	}
	return commands
}

// BenchmarkShapes runs each of listShapeCommands as a process on each of listShapePairs, interleaved. It reports the least
// processor time and peak memory on the larger site, their ratios to those on the smaller, and for compare the highest ratio of
// its time to that of check on the same site. -artifacts keeps the sites.
func BenchmarkShapes(b *testing.B) {
	toolDirectory := buildTools(b)
	commands := listShapeCommands()
	for _, pair := range listShapePairs() {
		b.Run(pair.name, func(b *testing.B) {
			var sites [2]benchmarkSite
			for i, shape := range pair.shapes {
				sites[i] = benchmarkSite{toolDirectory: toolDirectory, directory: filepath.Join(b.ArtifactDir(), fmt.Sprint(i))}
				sites[i].writeShape(b, shape)
			}
			for _, command := range commands {
				b.Run(command.name, func(b *testing.B) {
					var usage, checkUsage usagePair
					for b.Loop() {
						usage.addRun(b, sites, command)
						if command.checkLine != "" {
							checkUsage.addRun(b, sites, benchmarkCommand{line: command.checkLine})
						}
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(usage[1].cpuMilliseconds, "large-ms")
					b.ReportMetric(usage[1].peakMiB, "large-MiB")
					b.ReportMetric(usage[1].cpuMilliseconds/usage[0].cpuMilliseconds, "x-tenth-time")
					b.ReportMetric(usage[1].peakMiB/usage[0].peakMiB, "x-tenth-memory")
					if command.checkLine != "" {
						b.ReportMetric(max(usage[0].cpuMilliseconds/checkUsage[0].cpuMilliseconds, usage[1].cpuMilliseconds/checkUsage[1].cpuMilliseconds), "x-check")
					}
				})
			}
		})
	}
}

// usagePair holds the least usage of a command's runs on each of two sites.
type usagePair [2]resourceUsage

// addRun runs command once on each of sites, and lowers each figure of p to that of the run if it is less. For the command
// named "lsp", it runs measureDiagnostics instead.
func (p *usagePair) addRun(b *testing.B, sites [2]benchmarkSite, command benchmarkCommand) {
	for i, site := range sites {
		var usage resourceUsage
		if command.name == "lsp" {
			usage = site.measureDiagnostics(b)
		} else {
			usage = site.measureCommand(b, command)
		}
		least := cmp.Or(p[i], usage)
		p[i] = resourceUsage{cpuMilliseconds: min(least.cpuMilliseconds, usage.cpuMilliseconds), peakMiB: min(least.peakMiB, usage.peakMiB)}
	}
}

// writeShape fills the site's directory with the inputs of listShapeCommands: a policy of shape in site/, one directory for
// each edit of it, the files that qpolicy builds for Torque and Slurm, tests, jobs and a live state.
func (s benchmarkSite) writeShape(b *testing.B, shape policytest.Shape) {
	for _, edit := range append(policytest.ListShapeEdits(), policytest.NoEdit) {
		for name, text := range shape.GenerateFiles(edit) {
			s.writeText(b, filepath.Join(cmp.Or(string(edit), "site"), name), text)
		}
	}
	s.runCommand(b, 0, "qpolicy", "build", "site", "-o", "built", "--force")
	for _, source := range append(slices.Clip(slurmEdits), "site") {
		s.runCommand(b, 0, "qpolicy", "build", string(source), "-o", "slurm-"+string(source), "--target", "slurm", "--force")
	}
	layout := siteLayout{nodeCount: shape.CountNodes(), reservedCount: shape.Reservations, userCount: shape.Users, getNode: shape.GetNode}
	layout.maxJobNodes = 2
	layout.maxJobHours = 2
	layout.jobsPerHour = 5 // few enough that no limit makes a backlog
	for queue := 0; queue < shape.Queues; queue += 2 {
		layout.queues = append(layout.queues, fmt.Sprint("queue", queue))
	}
	s.writeJobs(b, layout)
	s.writeLiveState(b, layout)
	s.generateFile(b, "tests.qp", func(printf printfFunc) {
		for i, queue := range layout.queues {
			printf(`test "one%d" { submit = "-q %s -l nodes=2:ppn=8", user = user%04d, expect { runnable = true } }`+"\n", i, queue, i%shape.Users)
			printf(`test "all%d" { all_jobs { queues = [%s] }, expect { queue = %[2]s } }`+"\n", i, queue)
		}
	})
}

// measureDiagnostics runs the language server until it has published the findings of site/site.qp, and returns what it
// used.
func (s benchmarkSite) measureDiagnostics(b *testing.B) resourceUsage {
	b.Helper()
	requireNoError := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	path := filepath.Join(s.directory, "site", "site.qp")
	text, err := os.ReadFile(path)
	requireNoError(err)
	cmd := s.newCommand(b, "qpolicy", "lsp")
	input, err := cmd.StdinPipe()
	requireNoError(err)
	output, err := cmd.StdoutPipe()
	requireNoError(err)
	requireNoError(cmd.Start())
	responses := bufio.NewReader(output)
	type object = map[string]any
	// sendMessage then reads the server's output up to a part that contains expected.
	sendMessage := func(message object, expected string) {
		message["jsonrpc"] = "2.0"
		body, err := json.Marshal(message)
		requireNoError(err)
		_, err = fmt.Fprintf(input, "Content-Length: %d\r\n\r\n%s", len(body), body)
		requireNoError(err)
		for part := ""; !strings.Contains(part, expected); {
			part, err = responses.ReadString('}')
			requireNoError(err)
		}
	}
	sendMessage(object{"id": 1, "method": "initialize", "params": object{"capabilities": object{}}}, "capabilities")
	document := object{"uri": "file://" + path, "languageId": "qpolicy", "version": 1, "text": string(text)}
	sendMessage(object{"method": "textDocument/didOpen", "params": object{"textDocument": document}}, "publishDiagnostics")
	sendMessage(object{"id": 2, "method": "shutdown"}, `"id":2`)
	sendMessage(object{"method": "exit"}, "")
	_, err = io.Copy(io.Discard, responses)
	requireNoError(err)
	requireNoError(cmd.Wait())
	return getResourceUsage(cmd.ProcessState)
}

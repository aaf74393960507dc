//go:build linux

package benchmarks

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/policy/policytest"
)

// fakePrograms answer from the directory "live". Any change by qmgr leads to the state of walltime.qp.
var fakePrograms = map[string]string{
	"qmgr":       `if [ "$2" = "print server" ]; then grep '^[cs]' live/server.qmgr; else cp changed/server.qmgr live; fi`,
	"qstat":      `case $1 in -Bf) cat live/server.txt;; -Qf) cat live/queues.txt;; *) cat live/jobs.xml;; esac`,
	"qrun":       `:`,
	"pbsnodes":   `if [ "$1" = -x ]; then cat live/nodes.xml; else sed 's/<Node>/\n/g; s/<\/[a-zA-Z]*>/\n/g; s/<Data>\|<name>//g; s/<\([a-z]*\)>/     \1 = /g' live/nodes.xml; fi`,
	"showconfig": `echo "# Maui version 3.3.1 (PID: $$)"`,
}

const snapshotTime = 1704110400 // Monday 1 January 2024, noon

type printfFunc func(format string, args ...any)

// writeSite fills the site's directory with the inputs of benchmarkCommands: policytest.GenerateLargePolicy(percent), edits of
// it, the native files that qpolicy builds from them, site rules, tests, jobs and a live state. A percent of 100 is 5,000
// nodes.
func (s benchmarkSite) writeSite(b *testing.B, percent int) {
	site := policytest.GenerateLargePolicy(percent)
	s.writeText(b, "site.qp", site)
	s.writeText(b, "walltime.qp", strings.Replace(site, "walltime = 7d", "walltime = 3d", 1))
	s.writeText(b, "memory.qp", strings.Replace(site, "memory = 1024GiB", "memory = 512GiB", 1))
	s.writeText(b, "reservation.qp", strings.Replace(site, "r0n[0001-0004]", fmt.Sprintf("r0n[0001-%04d]", 10*percent-10), 1))
	s.writeText(b, "replaced.qp", strings.NewReplacer("n[", "m[", "priority = ", "priority = 1").Replace(site))
	s.runCommand(b, 0, "qpolicy", "build", "site.qp", "-o", "built", "--force")
	s.runCommand(b, 0, "qpolicy", "build", "walltime.qp", "-o", "changed", "--force")
	s.runCommand(b, 0, "qpolicy", "build", "site.qp", "-o", "filter", "--filter", "--force")
	s.runCommand(b, 0, "/bin/sh", "-c", "mkdir live && cp built/maui.cfg live && sed '/^#/d; s/^USERCFG/usercfg/' built/maui.cfg >misspelt.cfg")
	s.writeText(b, "rules.cue", `queue: "a-week": {message: "too long", require: max: walltime: <=7*day}
node_class: "memory": {message: "too little", require: memory: >=this.cores*GiB}
`)
	s.writeTests(b, percent)
	layout := siteLayout{nodeCount: 50 * percent, reservedCount: 4 * min(percent, 100), userCount: 15 * percent}
	layout.getNode = func(n int) policytest.ShapeNode {
		return policytest.ShapeNode{Name: fmt.Sprintf("r%dn%04d", n%5, n/5+1), Class: fmt.Sprint("rack", n%5), Cores: 16 + n%5*8, MemoryGiB: 64 << (n % 5)}
	}
	for class := range 5 {
		layout.queues = append(layout.queues, fmt.Sprint("long", class))
	}
	layout.maxJobNodes = 8
	layout.maxJobHours = 96
	layout.jobsPerHour = 36 * percent / 5
	s.writeJobs(b, layout)
	s.writeLiveState(b, layout)
}

// siteLayout holds what a site's workload and live state depend on.
type siteLayout struct {
	nodeCount, reservedCount, userCount int // the first reservedCount nodes may be reserved
	getNode                             func(index int) policytest.ShapeNode
	queues                              []string // those that every user may use
	maxJobNodes, maxJobHours            int
	jobsPerHour                         int
}

// getQueue returns the queue of a generated job. The jobs take the layout's queues in rotation.
func (l siteLayout) getQueue(jobIndex int) string { return l.queues[jobIndex%len(l.queues)] }

// writeTests writes tests.qp with 3*percent tests of three kinds, each for another user, so that no two share a proof.
func (s benchmarkSite) writeTests(b *testing.B, percent int) {
	kinds := []string{
		`submit = "-q long%[2]d -l nodes=2:ppn=8", user = user%04[1]d, expect { runs_on = [rack%[2]d] }`,
		`user = user%04[1]d, job a { submit = "-q short%[2]d -l nodes=8" }, job b { submit = "-q long%[2]d", after = 1m }, expect { order = [a, b] }`,
		`all_jobs { users = [user%04[1]d], queues = [long%[2]d] }, expect { runs_on = [rack%[2]d] }`,
	}
	s.generateFile(b, "tests.qp", func(printf printfFunc) {
		for i := range 3 * percent {
			printf(`test "t%[1]d" { `+kinds[i%3]+" }\n", i, i%5)
		}
	})
}

// writeJobs writes scripts/*.pbs, one job script for every five nodes, some of which exceed the limits, and jobs.csv, a
// workload of ten jobs for each node without a growing backlog.
func (s benchmarkSite) writeJobs(b *testing.B, layout siteLayout) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range layout.nodeCount / 5 {
		s.writeText(b, fmt.Sprintf("scripts/%d.pbs", i),
			fmt.Sprintf("#!/bin/sh\n#PBS -q %s\n#PBS -l nodes=%d:ppn=%d,walltime=%d:00:00\n./solve\n",
				layout.getQueue(i), 1+random.IntN(layout.maxJobNodes), 24-i%24, 1+random.IntN(layout.maxJobHours)))
	}
	s.generateFile(b, "jobs.csv", func(printf printfFunc) {
		printf("id,submit,user,queue,nodes,ppn,walltime,runtime\n")
		for i := range 10 * layout.nodeCount {
			printf("%d,%d,user%04d,%s,%d,16,7200,%d\n",
				i, snapshotTime+i*3600/layout.jobsPerHour, random.IntN(layout.userCount), layout.getQueue(i), 1+random.IntN(layout.maxJobNodes), 1+random.IntN(7200))
		}
	})
}

// writeLiveState writes to live/ the output of qstat and pbsnodes for a full cluster, with eleven jobs for each node. One job
// occupies each node that cannot be reserved, and the rest are queued.
func (s benchmarkSite) writeLiveState(b *testing.B, layout siteLayout) {
	nodeCount := layout.nodeCount
	random := rand.New(rand.NewPCG(1, 1))
	isReserved := func(n int) bool { return n < layout.reservedCount }
	s.writeText(b, "live/server.txt", fmt.Sprintf("Server: head\n    server_state = Active\n    total_jobs = %d\n", 11*nodeCount))
	s.generateFile(b, "live/queues.txt", func(printf printfFunc) {
		for _, queue := range layout.queues {
			printf("Queue: %s\n    queue_type = Execution\n    enabled = True\n    started = True\n\n", queue)
		}
	})
	s.generateFile(b, "live/nodes.xml", func(printf printfFunc) {
		printf("<Data>")
		for n := range nodeCount {
			node := layout.getNode(n)
			name, cores := node.Name, node.Cores
			if isReserved(n) {
				printf("<Node><name>%s</name><state>free</state><np>%d</np><properties>%s</properties><ntype>cluster</ntype>", name, cores, node.Class)
				printf("<status>rectime=%d,jobs=,state=free,loadave=0.00,ncpus=%d,physmem=%dkb,totmem=%[3]dkb,opsys=linux</status></Node>", snapshotTime, cores, node.MemoryGiB<<20)
				continue
			}
			printf("<Node><name>%s</name><state>job-exclusive</state><np>%d</np><properties>%s</properties><ntype>cluster</ntype><jobs>0-%d/%d.head</jobs>", name, cores, node.Class, cores-1, n)
			printf("<status>rectime=%d,jobs=%d.head,state=free,loadave=%d.%02d,ncpus=%d,physmem=%dkb,totmem=%[6]dkb,nsessions=1,opsys=linux</status></Node>", snapshotTime, n, cores-1, n%100, cores, node.MemoryGiB<<20)
		}
		printf("</Data>\n")
	})
	s.generateFile(b, "live/jobs.xml", func(printf printfFunc) {
		printf("<Data>")
		for id := range 11 * nodeCount {
			user := random.IntN(layout.userCount)
			nodeSpec := fmt.Sprintf("%d:ppn=%d", 1+random.IntN(layout.maxJobNodes), 1+random.IntN(16))
			printf("<Job><Job_Id>%d.head</Job_Id><Job_Name>run%[1]d</Job_Name><Job_Owner>user%04d@head</Job_Owner><euser>user%04[2]d</euser><egroup>group%d</egroup>", id, user, user/30)
			if node := layout.getNode(id); id < nodeCount && !isReserved(id) {
				nodeSpec = fmt.Sprint("1:ppn=", node.Cores)
				printf("<job_state>R</job_state><exec_host>%s/0-%d</exec_host><start_time>%d</start_time>", node.Name, node.Cores-1, snapshotTime-random.IntN(3000))
			} else {
				printf("<job_state>Q</job_state>")
			}
			printf("<queue>%s</queue><server>head</server><Resource_List><nodes>%s</nodes><walltime>%d:00:00</walltime></Resource_List>", layout.getQueue(id), nodeSpec, 1+random.IntN(layout.maxJobHours))
			printf("<ctime>%d</ctime><qtime>%[1]d</qtime><etime>%[1]d</etime><mtime>%[1]d</mtime><Hold_Types>n</Hold_Types><Priority>0</Priority><Rerunable>True</Rerunable>", snapshotTime-3000-random.IntN(80_000))
			printf("<Error_Path>head:/home/user%04d/run.e%d</Error_Path><Output_Path>head:/home/user%04[1]d/run.o%[2]d</Output_Path>", user, id)
			printf("<Variable_List>%s</Variable_List><submit_args>run.pbs</submit_args></Job>", strings.Repeat("PBS_O_PATH=/usr/bin:/bin,", 12))
		}
		printf("</Data>\n")
	})
}

// writeText writes text to the file name in the site's directory.
func (s benchmarkSite) writeText(b *testing.B, name, text string) {
	s.generateFile(b, name, func(printf printfFunc) { printf("%s", text) })
}

// generateFile creates the file name, and its parent directories, in the site's directory. Its content is what generate
// prints.
func (s benchmarkSite) generateFile(b *testing.B, name string, generate func(printfFunc)) {
	name = filepath.Join(s.directory, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		b.Fatal(err)
	}
	file, err := os.Create(name)
	if err != nil {
		b.Fatal(err)
	}
	out := bufio.NewWriter(file)
	generate(func(format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) }) // Flush keeps the error
	if err := errors.Join(out.Flush(), file.Close()); err != nil {
		b.Fatal(err)
	}
}

package daemon

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
)

func TestRun_SkipsUnsupportedRequest(t *testing.T) {
	for expected, job := range map[string]fakeJob{
		"site_resource=1":     {resources: "<site_resource>1</site_resource>"},
		"neednodes=n2":        {resources: "<neednodes>n2</neednodes>"},
		"ncpus=-1":            {resources: "<ncpus>-1</ncpus>"},
		"mem=":                {resources: "<mem>1mw</mem>"},
		"ADVRES:course":       {attributes: "<x>ADVRES:course</x>"},
		"host=n1+n2":          {resources: "<host>n1+n2</host>"},
		"x=QOS:a;DDISK:5":     {attributes: "<x>QOS:a;DDISK:5</x>"},
		"node_exclusive=True": {attributes: "<node_exclusive>True</node_exclusive>"},
		"stagein=a@head:/b":   {attributes: "<stagein>a@head:/b</stagein>"},
		"euser=ann":           {attributes: "<Job_Owner>bob@head</Job_Owner>"},
		"new_attribute=1":     {attributes: "<new_attribute>1</new_attribute>"},
	} {
		t.Run(expected, func(t *testing.T) {
			runWithFakeTorque(t, func(f *fakeTorque) {
				unsupported := f.submitJob("ann", 1)
				unsupported.resources = job.resources
				unsupported.attributes = job.attributes
				f.submitJob("bob", 1)
				f.startScheduler(true)
				f.advanceTime(3 * interval)
				f.expectJobStates("QR")
				f.expectLogCount(1, `cause=unsupported-request why="the job requests `+expected)
			})
		})
	}
}

func TestRun_StartsJobWithSupportedOptions(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		job := f.submitJob("ann", 1)
		job.resources = "<mem>1gb</mem><nice>5</nice><neednodes>1:ppn=1</neednodes><nodect>1</nodect>"
		job.attributes = "<Job_Owner>ann@head</Job_Owner><Mail_Points>abe</Mail_Points><x>PARTITION:DEFAULT</x><node_exclusive>False</node_exclusive>"
		requireNoError(t, f.runOnce())
		f.expectJobStates("R")
	})
}

func TestRun_HonoursJobOptions(t *testing.T) {
	// Each node runs one job. n1 reports a low availmem, and only n2 reports a disk.
	statuses := map[string]string{
		"n1": ",opsys=linux,arch=x86,totmem=8388608kb,availmem=1048576kb",
		"n2": ",opsys=aix,arch=power,totmem=8388608kb,availmem=8388608kb,size=4194304kb:8388608kb",
	}
	for name, test := range map[string]struct {
		running, queued fakeJob // running is on n2
		expected        string  // the host of the queued job, or else its cause in the log
	}{
		"arch":                 {queued: fakeJob{resources: "<arch>x86</arch>"}, expected: "n1"},
		"opsys":                {queued: fakeJob{resources: "<opsys>aix</opsys>"}, expected: "n2"},
		"missing arch":         {queued: fakeJob{resources: "<arch>sparc</arch>"}, expected: "no-platform"},
		"host":                 {queued: fakeJob{resources: "<host>n1</host>"}, expected: "n1"},
		"software":             {queued: fakeJob{resources: "<software>ansys</software>"}, expected: "no-software"},
		"file":                 {queued: fakeJob{resources: "<file>2gb</file>"}, expected: "n2"},
		"file above available": {queued: fakeJob{resources: "<file>6gb</file>"}, expected: "too-little-disk"},
		"vmem":                 {queued: fakeJob{resources: "<vmem>2gb</vmem><arch>power</arch>"}, expected: "n2"},
		"vmem above availmem":  {queued: fakeJob{resources: "<vmem>2gb</vmem><arch>x86</arch>"}, expected: "too-little-swap"},
		"vmem above totmem":    {queued: fakeJob{resources: "<pvmem>9gb</pvmem>"}, expected: "too-little-swap"},
		"vmem that is dedicated": {
			running: fakeJob{resources: "<vmem>7gb</vmem>"}, queued: fakeJob{resources: "<vmem>2gb</vmem><arch>power</arch>"}, expected: "nodes-busy",
		},
		"SINGLEJOB": {queued: fakeJob{attributes: "<x>NACCESSPOLICY:SINGLEJOB</x>"}, expected: "nodes-busy"},
		"beside SINGLEJOB": {
			running: fakeJob{attributes: "<x>NACCESSPOLICY:SINGLEJOB</x>"}, queued: fakeJob{resources: "<arch>power</arch>"}, expected: "nodes-busy",
		},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFakeTorque(t, func(f *fakeTorque) {
				f.nodeStatuses = statuses
				f.submitJob("ann", 1).startOnHost("n1")
				running := f.submitJob("bob", 1)
				running.resources, running.attributes = test.running.resources, test.running.attributes
				running.startOnHost("n2")
				queued := f.submitJob("cho", 1)
				queued.resources, queued.attributes = test.queued.resources, test.queued.attributes
				requireNoError(t, f.runOnce())
				if queued.host != test.expected {
					f.expectJobStates("RRQ")
					f.expectLogCount(1, "cause="+test.expected)
				}
			})
		})
	}
}

func TestRun_SkipsJobAlteredToUnsupportedRequest(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		job := f.submitJob("ann", 1)
		f.interceptCommand("pbsnodes", func(torque func() client.Output) (client.Output, error) {
			job.attributes = "<x>ADVRES:course</x>"
			return torque(), nil
		})
		requireNoError(t, f.runOnce())
		f.expectJobStates("Q")
	})
}

func TestRun_KeepsJobsOffNodeOfUnsupportedRunningJob(t *testing.T) {
	for name, job := range map[string]fakeJob{
		"DMEM":       {attributes: "<x>DMEM:2000</x>"},
		"unreadable": {resources: "<mem>much</mem>"},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFakeTorque(t, func(f *fakeTorque) {
				running := f.submitJob("ann", 1)
				running.resources = job.resources
				running.attributes = job.attributes
				running.runtime = time.Minute
				running.startOnHost("n1")
				f.submitJob("bob", 4).startOnHost("n2")
				f.submitJob("cho", 1)
				f.startScheduler(true)
				f.advanceTime(3 * interval)
				f.expectJobStates("RRQ")
				f.expectLogCount(1, `msg="nodes take no other job until a running job ends" job=1 nodes="n1:ppn=1"`)
				f.advanceTime(time.Minute)
				f.expectJobStates("CRR")
			})
		})
	}
}

func TestRun_WarnsOfUnsupportedQueueDefault(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		f.queueDefaults = "    resources_default.mpplabel = big\n    resources_default.walltime = 01:00:00\n"
		f.startScheduler(true)
		f.advanceTime(3 * interval)
		f.expectLogCount(1, "jobs that get this default will not start")
		f.expectLogCount(1, "queue batch resources_default.mpplabel = big")
	})
}

func TestRun_ToleratesOddBytesInNodeNote(t *testing.T) {
	for _, note := range []string{"disque d\xe9fectueux", "\x1b[31mhealth check failed", "plain &lt;text&gt; &amp; more"} {
		runWithFakeTorque(t, func(f *fakeTorque) {
			f.nodeNote = note
			f.submitJob("ann", 1)
			requireNoError(t, f.runOnce())
			f.expectJobStates("R")
		})
	}
}

func TestRun_ToleratesUnreadableJob(t *testing.T) {
	for _, resources := range []string{"<mem>\xe9</mem>", "</Job>1<//Job>", "<x/>1</x/>"} {
		runWithFakeTorque(t, func(f *fakeTorque) {
			f.submitJob("ann", 1).resources = resources
			f.submitJob("bob", 1)
			requireNoError(t, f.runOnce())
			f.expectJobStates("QR")
			f.expectLogCount(1, "cause=unreadable")
		})
	}
}

func TestRun_ToleratesFailingQueryOfOneJob(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		f.submitJob("ann", 1)
		f.submitJob("bob", 1)
		f.stubCommand("qstat -x 1.head", client.Output{Stdout: "<Data><Job>"})
		requireNoError(t, f.runOnce())
		f.expectJobStates("QR")
		f.expectLogCount(1, `msg="start failed" job=1`)
	})
}

func TestRun_ToleratesOddAccountingRecords(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		f.policy += "user default { share = 50% }\nfairshare { window = 1d, windows = 2 }\npriority { user_share = 100 }"
		start := time.Now().Add(-2 * time.Hour)
		text := "\x00\x00\x00\n" + formatEndRecord(88, "d\xe9\x1b", start) + "rest of a job name\n" +
			formatEndRecord(89, strings.Repeat("x", 2<<20), start) + formatEndRecord(90, "ann", start)
		requireNoError(t, os.WriteFile(f.getCurrentLogPath(), []byte(text), 0o644))
		f.submitJob("cho", 4).startOnHost("n1")
		f.submitJob("ann", 4)
		f.submitJob("bob", 4)
		requireNoError(t, f.runOnce())
		f.expectJobStates("RQR")
	})
}

package qsub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/engine/submitfilter"
	"github.com/qpolicy/qpolicy/policy"
)

// fakeServer answers as Torque 4.2.10 answers an ordinary user.
type fakeServer struct {
	qmgr, nodes, maui string
	queueTime         time.Time
	isDown            bool
}

// newFakeServer returns a server with the queues small and entry, the nodes a1 and b1, and MAXPROC limits for ana and ben. Its
// maui.cfg names this host as SERVERHOST.
func newFakeServer(t *testing.T) *fakeServer {
	hostname, err := os.Hostname()
	if err != nil {
		t.Fatal(err)
	}
	return &fakeServer{
		qmgr: `create queue small
set queue small queue_type = Execution
set queue small acl_host_enable = False
set queue small acl_hosts = a1
set queue small enabled = True
set queue small started = True
create queue entry
set queue entry queue_type = Route
set queue entry route_destinations = small
set queue entry enabled = True
set queue entry started = True
set server scheduling = True
set server default_queue = small
set server next_job_number = 7
`,
		nodes:     "a1\n     state = free\n     np = 8\n     status = physmem=4194304kb\n\nb1\n     state = free\n     np = 16\n     properties = fast\n\n",
		maui:      "SERVERHOST " + hostname + "\nADMIN1 root\nRMCFG[head] TYPE=PBS\nUSERCFG[ana] MAXPROC=32\nUSERCFG[ben] MAXPROC=2\n",
		queueTime: time.Unix(1000, 0),
	}
}

// newCluster returns a client whose programs answer from f, and whose maui.cfg is a temporary file with f.maui.
func (f *fakeServer) newCluster(t *testing.T) client.Cluster {
	mauiPath := filepath.Join(t.TempDir(), "maui.cfg")
	writeTestFile(t, mauiPath, f.maui)
	run := func(_ context.Context, program string, _ ...string) (client.Output, error) {
		if f.isDown {
			return client.Output{}, errors.New("cannot connect to server")
		}
		queues := fmt.Sprintf("Queue: small\n    mtime = %d\n\nQueue: entry\n    mtime = 1000\n\n", f.queueTime.Unix())
		return client.Output{Stdout: map[string]string{"qmgr": f.qmgr, "pbsnodes": f.nodes, "qstat": queues}[program]}, nil
	}
	return client.Cluster{Run: run, MauiPath: mauiPath}
}

// readSite returns the fake's current configuration as the filter's site, installed after the queues' last change. The site's
// procct limits count as known.
func (f *fakeServer) readSite(t *testing.T) *filterSite {
	configuration, err := f.newCluster(t).ReadConfiguration(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	site, err := configuration.LoadSite()
	if err != nil {
		t.Fatal(err)
	}
	site.Cluster.HidesProcct = false
	return &filterSite{name: "site.digest", cluster: site.Cluster, installTime: time.Unix(2000, 0)}
}

func writeTestFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestConfirmRejection_Cases(t *testing.T) {
	const wide, rejected = "-l nodes=1:ppn=14", "rejected"
	replace := func(text *string, old, replacement string) { *text = strings.Replace(*text, old, replacement, 1) }
	noChange := func(*fakeServer, *filterSite) {}
	moveMaui := func(f *fakeServer, _ *filterSite) { f.maui = "SERVERHOST another-host.invalid\n" }
	needFast := func(_ *fakeServer, site *filterSite) {
		site.cluster.Queues.Get("small").Set(policy.Setting{Name: "resources_default.neednodes", Value: policy.Text("fast")})
	}
	for name, test := range map[string]struct {
		change               func(*fakeServer, *filterSite)
		user, args, expected string
	}{
		"current": {noChange, "ana", wide, rejected},
		"routed":  {noChange, "ana", "-q entry " + wide, rejected},
		"daily operation": {func(f *fakeServer, _ *filterSite) {
			replace(&f.qmgr, "started = True", "started = False")
			replace(&f.qmgr, "number = 7", "number = 9")
			replace(&f.nodes, "free", "offline")
		}, "ana", wide, rejected},
		"server down":      {func(f *fakeServer, _ *filterSite) { f.isDown = true }, "ana", wide, "cannot confirm that site.digest is current"},
		"more cores":       {func(f *fakeServer, _ *filterSite) { replace(&f.nodes, "np = 8", "np = 16") }, "ana", wide, "out of date: node a1 np differs"},
		"another host":     {func(f *fakeServer, _ *filterSite) { f.qmgr += "set queue small acl_hosts += b1\n" }, "ana", wide, "queue small acl_hosts differs"},
		"higher limit":     {func(f *fakeServer, _ *filterSite) { replace(&f.maui, "MAXPROC=2", "MAXPROC=8") }, "ben", "-l nodes=1:ppn=4", "USERCFG ben MAXPROC differs"},
		"unchanged limit":  {noChange, "ben", "-l nodes=1:ppn=4", rejected},
		"remote limit":     {moveMaui, "ben", "-l nodes=1:ppn=4", "the live maui.cfg cannot be read here"},
		"remote node size": {moveMaui, "ana", wide, rejected},
		"more real memory": {func(_ *fakeServer, site *filterSite) {
			site.cluster.Nodes.Get("a1").Memory = policy.Size{Count: 1, Unit: policy.GiB}
		}, "ana", "-l mem=2gb", "it can run"},
		"hidden neednodes": {needFast, "ana", "", rejected},
		"hidden neednodes of a changed queue": {func(f *fakeServer, site *filterSite) {
			needFast(f, site)
			f.queueTime = time.Unix(3000, 0)
		}, "ana", "", "it can run"},
		"hidden procct of a changed queue": {func(f *fakeServer, _ *filterSite) { f.queueTime = time.Unix(3000, 0) }, "ana", "-q entry " + wide, "procct"},
	} {
		t.Run(name, func(t *testing.T) {
			server := newFakeServer(t)
			site := server.readSite(t)
			test.change(server, site)
			request, err := parseRequest(strings.Fields(test.args), []byte("true\n"))
			if err != nil {
				t.Fatal(err)
			}
			request.Identity = policy.Identity{User: test.user, Groups: []string{"staff"}}
			if verdict := submitfilter.CheckSubmission(site.cluster, request, ""); !verdict.IsRejected {
				t.Fatalf("the digest alone accepts the job: %s", verdict.Message)
			}
			verdict, err := confirmRejection(t.Context(), server.newCluster(t), site, request, "")
			actual := verdict.Message
			if err != nil {
				actual = err.Error()
			}
			if verdict.IsRejected != (test.expected == rejected) || !verdict.IsRejected && !strings.Contains(actual, test.expected) {
				t.Errorf("IsRejected is %v (%s), expected %q", verdict.IsRejected, actual, test.expected)
			}
		})
	}
}

func TestRefreshInstalledDigest_Cases(t *testing.T) {
	for name, test := range map[string]struct {
		torqueConfig, digest string
		isRefreshed          bool
	}{
		"wrapper":           {"QSUBHOST login\nSUBMITFILTER DIR/submit_filter\n", "", true},
		"site's own filter": {"SUBMITFILTER DIR/own_filter\n", "", true},
		"no filter":         {"QSUBHOST login\n", "", false},
		"foreign file":      {"SUBMITFILTER DIR/submit_filter\n", "not generated\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			directory, err := os.MkdirTemp("", "digest") // t.TempDir has characters that qsub cannot take
			if err != nil {
				t.Fatal(err)
			}
			defer os.RemoveAll(directory)
			server := newFakeServer(t)
			site := server.readSite(t)
			site.cluster.BuildLimits.Queues = 61
			original, err := FormatDigest(site.cluster)
			if err != nil {
				t.Fatal(err)
			}
			original = cmp.Or(test.digest, original)
			digestPath := filepath.Join(directory, "site.digest")
			writeTestFile(t, digestPath, original)
			writeTestFile(t, filepath.Join(directory, "torque.cfg"), strings.ReplaceAll(test.torqueConfig, "DIR", directory))
			writeTestFile(t, filepath.Join(directory, "own_filter"), "cat | "+directory+"/submit_filter \"$@\"\n")

			server.nodes = strings.Replace(server.nodes, "np = 8", "np = 16", 1)
			cluster := server.newCluster(t)
			cluster.SpoolDirectory = directory
			path, err := RefreshInstalledDigest(t.Context(), cluster)
			if err != nil || (path == digestPath) != test.isRefreshed {
				t.Fatalf("path is %q with error %v, expected a refresh: %v", path, err, test.isRefreshed)
			}
			if !test.isRefreshed {
				if text, err := os.ReadFile(digestPath); err != nil || string(text) != original {
					t.Errorf("the file was changed (error: %v)", err)
				}
				return
			}
			refreshed, err := loadDigest(digestPath)
			if err != nil {
				t.Fatal(err)
			}
			if cores := refreshed.cluster.Nodes.Get("a1").Cores(); cores != 16 || refreshed.cluster.BuildLimits.Queues != 61 {
				t.Errorf("np is %d and the build limits are %+v, expected 16 and 61 queues", cores, refreshed.cluster.BuildLimits)
			}
		})
	}
}

func TestWriteLiveDigest_UnreadableDigest(t *testing.T) {
	const truncated = `{"format":1,"build_limits":{"queues":61},`
	path := filepath.Join(t.TempDir(), "site.digest")
	writeTestFile(t, path, truncated)
	err := writeLiveDigest(t.Context(), newFakeServer(t).newCluster(t), path)
	if err == nil || !strings.Contains(err.Error(), "maui_build") {
		t.Errorf("actual error %v, expected one that names maui_build", err)
	}
	if text, err := os.ReadFile(path); err != nil || string(text) != truncated {
		t.Errorf("the digest was changed (error: %v)", err)
	}
}

func TestFilterRun_PanicRejectsNoJob(t *testing.T) {
	digest, err := FormatDigest(newFakeServer(t).readSite(t).cluster)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "site.digest")
	writeTestFile(t, path, digest)
	filter := Filter{
		SitePaths: []string{path},
		QsubArgs:  []string{"-l", "nodes=1:ppn=14"},
		Submitter: policy.Identity{User: "ana", Groups: []string{"staff"}},
		Confirm:   true,
	}
	var nilContext context.Context // makes the confirmation panic before it runs a program
	var messages strings.Builder
	if filter.Run(nilContext, strings.NewReader("true\n"), io.Discard, &messages) || !strings.Contains(messages.String(), "internal error") {
		t.Errorf("expected an accepted job and an internal error: %s", &messages)
	}
}

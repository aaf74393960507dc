package client

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writeTestFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestLoadSite_IncludesOnlyFromMauiDirectory(t *testing.T) {
	mauiDirectory := t.TempDir()
	text := "SERVERHOST head\n"
	for user, directory := range map[string]string{"inside": mauiDirectory, "outside": t.TempDir()} {
		path := filepath.Join(directory, "limits.cfg")
		writeTestFile(t, path, "USERCFG["+user+"] MAXJOB=1\n")
		text += "#INCLUDE " + path + "\n"
	}
	site, err := Configuration{MauiPath: filepath.Join(mauiDirectory, "maui.cfg"), MauiText: []byte(text)}.LoadSite()
	if err != nil {
		t.Fatal(err)
	}
	if sections := site.Cluster.Maui.Sections.All(); len(sections) != 1 || sections[0].Label() != "USERCFG[inside]" {
		t.Errorf("sections: %v", sections)
	}
	if unsupported := site.ListUnsupportedMauiStatements(); len(unsupported) != 1 || !strings.Contains(unsupported[0].Message, "outside Maui's directory") {
		t.Errorf("unsupported statements: %v", unsupported)
	}
}

func TestReadServer_OmittedAttributes(t *testing.T) {
	const (
		report        = "create queue quick\nset server managers = admin@head\n"
		neednodesLine = "set queue quick resources_default.neednodes = fast\n"
		procctLine    = "set queue quick resources_max.procct = 4\n"
		// pbs_server writes bytes that are not valid in XML without escaping them.
		xmlServerDB = "<server_db><attributes><comment>Universit\xe9 \x1b</comment></attributes></server_db>"
	)
	for _, test := range []struct {
		name, user, report, serverDB string
		expected                     Configuration
	}{
		{name: "manager with server_priv", user: "admin", report: report + neednodesLine, serverDB: xmlServerDB, expected: Configuration{StoredAttributes: procctLine}},
		{name: "user with server_priv", user: "user01", report: report, serverDB: xmlServerDB, expected: Configuration{StoredAttributes: neednodesLine + procctLine}},
		{name: "listed manager", user: "admin", report: report, expected: Configuration{ProcctUnknown: true}},
		{name: "neednodes is printed", user: "user01", report: report + neednodesLine, expected: Configuration{ProcctUnknown: true}},
		{name: "root with a binary serverdb", user: "root", report: report, serverDB: "\x01\x02", expected: Configuration{ProcctUnknown: true}},
		{name: "root on another host", user: "root", report: report, expected: Configuration{ProcctUnknown: true, NeednodesUnknown: true}},
		{name: "user", user: "user01", report: report, expected: Configuration{ProcctUnknown: true, NeednodesUnknown: true}},
	} {
		t.Run(test.name, func(t *testing.T) {
			cluster := Cluster{
				Run:            func(context.Context, string, ...string) (Output, error) { return Output{Stdout: test.report}, nil },
				SpoolDirectory: t.TempDir(),
				Caller:         Caller{User: test.user, Host: "head"},
			}
			if test.serverDB != "" {
				writeTestFile(t, filepath.Join(cluster.SpoolDirectory, "server_priv/serverdb"), test.serverDB)
				writeTestFile(t, filepath.Join(cluster.SpoolDirectory, "server_priv/queues/quick"), "<queue><name>quick</name><attributes>"+
					"<resources_default><neednodes>fast</neednodes></resources_default><resources_max><procct>4</procct></resources_max></attributes></queue>")
			}
			actual, err := cluster.ReadServer(t.Context())
			if err != nil || actual.StoredAttributes != test.expected.StoredAttributes ||
				actual.ProcctUnknown != test.expected.ProcctUnknown || actual.NeednodesUnknown != test.expected.NeednodesUnknown {
				t.Errorf("actual %+v, error %v", actual, err)
			}
		})
	}
}

package backup

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Version 1 wrote the files in testdata on a real head node. Never regenerate them.
func TestRead_Version1(t *testing.T) {
	loaded, err := Read("testdata/backup-version-1.json")
	requireNoError(t, err)
	loaded.Path = filepath.Join(t.TempDir(), "copy")
	requireNoError(t, loaded.Save())
	loaded, err = Read(loaded.Path)
	requireNoError(t, err)
	site, err := loaded.GetConfiguration(client.Configuration{}).LoadSite()
	requireNoError(t, err)
	batch := site.Cluster.Queues.Get("batch")
	if batch.Int("resources_max.procct") != 8 || !batch.IsEnabled("enabled") || site.Cluster.Nodes.Get("n2").Cores() != 4 ||
		site.Cluster.Maui.Parameters.Text("SERVERHOST") != "head" || loaded.Stage != Applied || loaded.RestartCommand != "restart-maui" || !loaded.IsMauiModified {
		t.Errorf("read as %+v", loaded)
	}
}

func TestSave_KeepsEveryByte(t *testing.T) {
	for _, text := range []string{"plain\n", "Universit\xe9", "\x00\x1b\ufffd", `{"base64": ""}`} {
		live := client.Configuration{Server: text, Nodes: text, StoredAttributes: text, MauiText: []byte(text)}
		saved, err := New(t.TempDir(), Unfinished, live, client.Showconfig(text))
		requireNoError(t, err)
		saved.SetReservations(&client.ReservationReport{Showres: text, Diagnostics: text})
		requireNoError(t, saved.Save())
		loaded, err := Read(saved.Path)
		requireNoError(t, err)
		configuration := loaded.GetConfiguration(client.Configuration{})
		reservations := loaded.GetReservations()
		fields := []string{
			configuration.Server, configuration.Nodes, configuration.StoredAttributes, string(configuration.MauiText),
			string(loaded.Showconfig), reservations.Showres, reservations.Diagnostics,
		}
		if slices.ContainsFunc(fields, func(field string) bool { return field != text }) {
			t.Errorf("%q is read back as %q", text, fields)
		}
	}
}

func TestFindLast_SkipsRestoredAndReplaced(t *testing.T) {
	for expected, stages := range map[string][]Stage{
		"":                   {Restored, Replaced},
		"backup-000001.json": {Applied, Restored, Replaced},
		"backup-000003.json": {Applied, Replaced, Restored, Unfinished},
	} {
		directory := t.TempDir()
		for _, stage := range stages {
			saved, err := New(directory, stage, client.Configuration{Server: "set server scheduling = True\n"}, "")
			requireNoError(t, err)
			requireNoError(t, saved.Save())
		}
		last, err := FindLast(directory)
		requireNoError(t, err)
		actual := ""
		if last != nil {
			actual = filepath.Base(last.Path)
		}
		if actual != expected {
			t.Errorf("stages %v: the last backup is %q, expected %q", stages, actual, expected)
		}
	}
}

package apply

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Version 1 wrote these on a real head node. Every release must restore them; never regenerate them.
const (
	version1Backup = "../backup/testdata/backup-version-1.json"
	// version1AwkwardBackup was written by an apply of newPolicy to oldPolicy plus version1AwkwardValues.
	version1AwkwardBackup = "../backup/testdata/backup-version-1-awkward.json"
)

var version1AwkwardValues = []struct{ object, attribute, value string }{
	{object: "server", attribute: "mail_subject_fmt", value: "Job #%i, %m; done"},
	{object: "server", attribute: "mail_body_fmt", value: `"quoted" ,,`},
	{object: "node n2", attribute: "note", value: "Universit\xe9"},
	{object: "queue old", attribute: "acl_users", value: "user01,user02"},
	{object: "queue old", attribute: "resources_max.mem", value: "8mw"},
	{object: "node n4", attribute: "note", value: " bad fan, again "},
}

func readFixture(t testing.TB, path string) []byte {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// installBackup replaces the state directory with one whose only backup is content, in which the path of maui.cfg is replaced
// with that of the fake.
func (f *fakeCluster) installBackup(content []byte) {
	requireNoError(f.t, os.RemoveAll(f.StateDirectory))
	requireNoError(f.t, os.Mkdir(f.StateDirectory, 0o700))
	f.writeFile(filepath.Join(f.StateDirectory, "backup-000001.json"), strings.ReplaceAll(string(content), "/var/spool/maui/maui.cfg", f.Cluster.MauiPath))
}

func TestRollback_Version1Backup(t *testing.T) {
	for _, isLatin1StillLive := range []bool{true, false} {
		f := newFakeCluster(t)
		requireNoError(t, f.applyPolicy(newPolicy))
		f.installBackup(readFixture(t, version1AwkwardBackup))
		if isLatin1StillLive {
			f.runQmgr("set node n2 note = Universit\xe9")
		}
		f.log.Reset()
		err := f.rollBack()
		if !isLatin1StillLive { // version 1 did not save that byte
			requireError(t, err, "still differs from the backup")
			f.requireLog("U+FFFD")
			continue
		}
		requireNoError(t, err)
		f.requireLog("The old state is back, and verified.")
		for _, expected := range version1AwkwardValues {
			if actual := f.server.Objects[expected.object][expected.attribute]; actual != expected.value {
				t.Errorf("%s %s is %q, expected %q", expected.object, expected.attribute, actual, expected.value)
			}
		}
	}
}

func TestRollback_InvalidBackup(t *testing.T) {
	valid := readFixture(t, version1Backup)
	for expected, content := range map[string][]byte{
		"later qpolicy":         bytes.Replace(valid, []byte(`"version": 1`), []byte(`"version": 3`), 1),
		"is damaged":            valid[:len(valid)/2],
		"not a complete backup": []byte("{}"),
	} {
		f := newFakeCluster(t)
		f.installBackup(content)
		requireError(t, f.rollBack(), expected)
	}
}

func TestSaveBackup_OnlyOwnerCanRead(t *testing.T) {
	f := newFakeCluster(t)
	requireNoError(t, f.applyPolicy(newPolicy))
	requireNoError(t, f.rollBack())
	for _, name := range []string{".", "backup-000001.json", "replaced-000001.json"} {
		info, err := os.Stat(filepath.Join(f.StateDirectory, name))
		requireNoError(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %s", name, info.Mode())
		}
	}
}

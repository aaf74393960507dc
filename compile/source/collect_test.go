package source

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestCollectInputs_SelectsSiteFiles(t *testing.T) {
	contents := map[string]string{"maui.cfg": "#INCLUDE fair.cfg\n", "fair.cfg": "FSDEPTH 7\n", "notes.md": "create queue a\n"}
	for names, expected := range map[string]string{
		"nodes maui.cfg maui.cfg.2019 nodes~ .nodes": "site/maui.cfg site/nodes",
		"site.qp nodes job.pbs":                      "site/job.pbs site/site.qp",
		"maui.cfg fair.cfg":                          "site/maui.cfg",
		"server_priv/nodes other/nodes":              "site/server_priv/nodes",
		"notes.md":                                   "site: " + ErrNoSite.Error(),
	} {
		fsys := fstest.MapFS{}
		for name := range strings.FieldsSeq(names) {
			fsys["site/"+name] = &fstest.MapFile{Data: []byte(contents[name])}
		}
		inputs, err := CollectInputs(fsys, []string{"site", "site"})
		var actual []string
		for _, input := range inputs {
			actual = append(actual, input.File.Name)
		}
		if err != nil {
			actual = append(actual, err.Error())
		}
		if strings.Join(actual, " ") != expected {
			t.Errorf("%s: %q, expected %s", names, actual, expected)
		}
	}
}

func TestReadWithin_RejectsPathsOutsideDirectory(t *testing.T) {
	fsys := fstest.MapFS{"site/sub/a": {}, "other": {}}
	for name, expected := range map[string]string{"../other": "outside the site directory", "/other": "absolute paths", "sub": "not a regular file"} {
		if _, err := ReadWithin(fsys, "site", name); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: %v, expected %s", name, err, expected)
		}
	}
}

func TestNewOverlay_ReplacesAndAddsFiles(t *testing.T) {
	base := fstest.MapFS{"site/a.qp": {Data: []byte("saved")}}
	inputs, err := CollectInputs(NewOverlay(base, map[string]string{"site/a.qp": "edited", "site/b.qp": "new"}), []string{"site"})
	if err != nil || len(inputs) != 2 || inputs[0].File.Text != "edited" || inputs[1].File.Text != "new" {
		t.Errorf("%+v, %v", inputs, err)
	}
}

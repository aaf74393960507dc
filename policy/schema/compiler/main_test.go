package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

// readFile returns the content of a file whose path is relative to policy/schema.
func readFile(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", path))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestGenerateFiles_MatchCommittedFiles(t *testing.T) {
	files, err := generateFiles(os.DirFS(".."))
	if err != nil {
		t.Fatal(err)
	}
	for path, source := range files {
		if !bytes.Equal(source, readFile(t, path)) {
			t.Errorf("%s is stale: run go generate ./policy/schema", path)
		}
	}
}

func TestEvaluateCUE_RejectsInvalidEntries(t *testing.T) {
	for data, isValid := range map[string]bool{
		`parameter: X: {type: "time"}`:             true,
		`parameter: X: {type: "integr"}`:           false,
		`parameter: X: {type: "enum"}`:             false,
		`parameter: X: {type: "time", deflt: "1"}`: false,
		`queue: x: {type: "time", alias_of: "Y"}`:  false,
		`qeue: x: {type: "time"}`:                  false,
	} {
		_, err := evaluateCUE(fstest.MapFS{"schema.cue": {Data: readFile(t, "schema.cue")}, "data.cue": {Data: []byte(data)}})
		if (err == nil) != isValid {
			t.Errorf("%s: error %v, expected valid = %t", data, err, isValid)
		}
	}
}

func TestMakeIdentifier_SplitsWords(t *testing.T) {
	for name, expected := range map[string]string{
		"acl_hosts":          "ACLHosts",
		"$node_check_script": "NodeCheckScript",
		"RESDEPTH":           "ResDepth",
		"DEFAULT.WCLIMIT":    "DefaultWCLimit",
		"MAXIJOB":            "MaxIJob",
		"ZZZ":                "",
	} {
		actual, err := makeIdentifier(name)
		if actual != expected || (err != nil) != (expected == "") {
			t.Errorf("makeIdentifier(%q) = %q, %v; expected %q", name, actual, err, expected)
		}
	}
}

func TestLoadCatalogue_RequiresSupportStatus(t *testing.T) {
	for fields, isValid := range map[string]bool{
		``:                       false,
		`support: "unsupported"`: true,
		`effect: "no"`:           true,
		`alias_of: "MISSING"`:    false,
	} {
		data := "foreign: {}\nparameter: X: {type: \"time\", " + fields + "}"
		_, err := loadCatalogue(fstest.MapFS{"schema.cue": {Data: readFile(t, "schema.cue")}, "data.cue": {Data: []byte(data)}})
		if (err == nil) != isValid {
			t.Errorf("%q: error %v, expected valid = %t", fields, err, isValid)
		}
	}
}

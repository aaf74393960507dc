package fuzz

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qpolicy/qpolicy/compile/doctor"
	"github.com/qpolicy/qpolicy/compile/lint/rules"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// maxSampleSize keeps the seeds small enough for a mutation to matter.
const maxSampleSize = 4 << 10

// longRangePattern matches a host range that makes a small sample slow.
var longRangePattern = regexp.MustCompile(`-\d{4,}\]`)

// extraSamples contain syntax that no other sample has and that mutation would not find.
var extraSamples = map[string]string{
	"calls.qmgr": `#!/bin/sh
sudo qmgr -c "create queue a queue_type=e" && $QMGR -c 'set queue a acl_hosts += "x,y"'
echo "set queue a acl_hosts -= x; set queue a priority -= 1" | qmgr
qmgr <<EOF
delete queue a
set server default_queue = $name
EOF
sett queue a enabled = true
`,
	"wrapped.txt": "n1\n     state = free\n     np = 2\n     status = opsys=linux,phys\nmem=4096kb,uname=Linux\nn1 3.10\n     ntype = cluster\n",
	"maui.cfg": `RESOURCELIMITPOLICY MEM:ALWAYS:CANCEL
NODEAVAILABILITYPOLICY DEDICATED:PROCS
SRCFG[a] RESOURCES=PROCS:2;MEM:100 USERLIST=ann
SRCFG[a] USERLIST=bob
USERCFG[ann] QLIST=a QLIST=b
MAXJOBPERUSERPOLICY ON
SRHOSTLIST node1
`,
}

// loadSamples returns the small, distinct input files of the golden cases, the examples and the rules' examples, and
// extraSamples.
var loadSamples = sync.OnceValues(func() (files []*diag.File, err error) {
	seen := map[string]bool{}
	add := func(name, text string) {
		if len(text) <= maxSampleSize && !seen[text] && !longRangePattern.MatchString(text) {
			files = append(files, diag.NewFile(name, []byte(text)))
			seen[text] = true
		}
	}
	for _, pattern := range []string{"golden/*.txtar", "compile/snapshot/testdata/*.txtar", "examples/*/*"} {
		names, _ := fs.Glob(os.DirFS("../.."), pattern) // the patterns are well formed
		for _, name := range names {
			raw, err := os.ReadFile(filepath.Join("../..", name))
			if err != nil {
				return nil, err
			} else if !strings.HasSuffix(name, ".txtar") {
				add(name, string(raw))
				continue
			}
			for _, file := range txtar.Parse(raw).Files {
				add(file.Name, string(file.Data))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(extraSamples)) {
		add(name, extraSamples[name])
	}
	for _, rule := range slices.Concat(rules.All(), doctor.ListRules()) {
		for _, file := range rule.Bad.Texts() {
			add(file.Name, file.Text)
		}
	}
	return files, nil
})

// addSeeds calls add for each sample of one of the file types, with that type's index in kinds. It fails the test if a type has
// no sample.
func addSeeds(f *testing.F, kinds []source.FileType, add func(typeIndex uint8, text string)) {
	files, err := loadSamples()
	if err != nil {
		f.Fatal(err)
	}
	for i, kind := range kinds {
		matching := slices.DeleteFunc(slices.Clone(files), func(file *diag.File) bool { return source.DetectType(file) != kind })
		if len(matching) == 0 {
			f.Fatalf("there is no sample of kind %d", kind)
		}
		for _, file := range matching {
			add(uint8(i), file.Text)
		}
	}
}

func newFile(name, text string) *diag.File { return diag.NewFile(name, []byte(text)) }

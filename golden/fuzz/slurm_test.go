package fuzz

import (
	"io/fs"
	"testing"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/export"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// FuzzSlurm checks a file of Slurm as part of a healthy site, and also splits it as a paste.
func FuzzSlurm(f *testing.F) {
	fileTypes := []source.FileType{source.SlurmConf, source.SlurmGres, source.SlurmCgroup, source.SlurmTopology, source.SlurmDBD, source.SlurmDump}
	for _, rule := range rules.All() {
		files := rule.Bad.Files()
		for index, fileType := range fileTypes {
			if text, exists := files[fileType.FileName()]; exists {
				f.Add(uint8(index), text)
			}
		}
	}
	f.Add(uint8(0), "$ cat slurm.conf\n> Include %c/input\nNodeName=n[1-2] Features=\"a b\", c \\\n Port=1-2\nNodeSet=s Feature=c\nDownNodes=n1\nPartitionName=p Nodes=s,feature{c}\n")
	validConfiguration := lint.Example{Slurm: "GresTypes=gpu\nTopologyPlugin=topology/tree"}.Files()["slurm.conf"]
	f.Fuzz(func(t *testing.T, typeIndex uint8, text string) {
		input := source.Input{Type: fileTypes[int(typeIndex)%len(fileTypes)], File: newFile("input", text)}
		input.Include = func(name string) (*diag.File, error) {
			if name != input.File.Name {
				return nil, fs.ErrNotExist
			}
			return input.File, nil
		}
		source.Split(input)
		inputs := []source.Input{input}
		if input.Type != source.SlurmConf {
			inputs = append(inputs, source.Input{Type: source.SlurmConf, File: newFile("slurm.conf", validConfiguration)})
		}
		if site, err := compile.LoadInputs(inputs); err == nil {
			assertValidFindings(t, rules.Check(site).Findings...)
			export.NewSlurmSite(site.Slurm)
		}
	})
}

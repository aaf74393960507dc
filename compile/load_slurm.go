package compile

import (
	"errors"
	"fmt"

	"github.com/qpolicy/qpolicy/compile/native/sacctmgr"
	nativeslurm "github.com/qpolicy/qpolicy/compile/native/slurm"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// readSlurm sets site.Slurm from the native files of Slurm among inputs, and adds to the site's files, skips and
// statement log. It fails if there is an override, or more than one sacctmgr dump.
func (site *Site) readSlurm(inputs []source.Input, overrides []Override) error {
	if len(overrides) > 0 {
		return errors.New("the native files of Slurm take no overrides: edit a copy of the files")
	}
	result, err := nativeslurm.Read(&site.StatementLog, inputs, site.statedSlurmReleases)
	site.Slurm = result.Cluster
	site.Files = append(result.Files, site.Files...)
	site.Skipped = append(site.Skipped, result.Skipped...)
	if err != nil {
		return err
	}
	var dump *diag.File
	for _, input := range inputs {
		if input.Type != source.SlurmDump {
			continue
		}
		if dump != nil {
			return fmt.Errorf("%s and %s are each the output of sacctmgr dump: give one cluster at a time", dump.Name, input.File.Name)
		}
		dump = input.File
	}
	if dump == nil {
		return nil
	}
	site.Files = append(site.Files, dump)
	return sacctmgr.Read(site.Slurm, &site.StatementLog, dump)
}

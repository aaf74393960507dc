package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/fromslurm"
	"github.com/qpolicy/qpolicy/compile/native/sacctmgr"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/compile/toslurm"
	"github.com/qpolicy/qpolicy/emit/qp"
	emitslurm "github.com/qpolicy/qpolicy/emit/slurm"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// checkSlurmIsComplete returns an error if the files lack slurm.conf, or have a part that could not be read, since a policy
// without that part could admit other jobs. A dump that only lacks its QOS is accepted.
func checkSlurmIsComplete(cluster *slurm.Cluster) error {
	if !cluster.LoadedFiles.Has(slurm.SlurmConf) {
		return errors.New("nothing to import: the site has no slurm.conf")
	}
	for _, input := range cluster.Unsupported {
		if input.Message != sacctmgr.MissingQOSMessage {
			return fmt.Errorf("%s: %s, so nothing was written: qpolicy check shows what to correct", input.Range, secret.Redact(input.Message))
		}
	}
	return nil
}

// importSlurm returns the policy for the native files of Slurm. It fails unless the files that build writes for the
// policy give the daemons the same configuration. It modifies site, as removeSlurmSettings describes.
func importSlurm(site *compile.Site) (*Result, error) {
	removeSlurmSettings(site)
	result := &Result{ImportResult: qp.FormatImport(site, fromslurm.ToIntent(site.Slurm), lintDraft), site: site}
	recompiled, err := compilePolicy(result.Text)
	if err != nil {
		return nil, err
	}
	mismatches := listErrors(recompiled.Findings)
	if len(mismatches) == 0 {
		mismatches = listErrors(recompiled.Migration.Findings)
	}
	if len(mismatches) == 0 {
		if mismatches, err = listSlurmMismatches(site, recompiled.Migration); err != nil {
			return nil, err
		}
	}
	if len(mismatches) > 0 {
		return nil, newMismatchError(mismatches)
	}
	return result, nil
}

// listSlurmMismatches reads back the files generated for migration, and returns how they differ from original,
// including statements that Slurm newly refuses.
func listSlurmMismatches(original *compile.Site, migration *toslurm.Migration) (mismatches []string, err error) {
	files := emitslurm.FormatFiles(migration)
	var inputs []source.Input
	for _, fileType := range []source.FileType{source.SlurmConf, source.SlurmGres, source.SlurmCgroup, source.SlurmTopology, source.SlurmDump} {
		index := slices.IndexFunc(files, func(file emitslurm.File) bool { return file.Name == fileType.FileName() })
		if file := files[index]; file.Text != "" {
			inputs = append(inputs, source.Input{Type: fileType, File: &diag.File{Name: file.Name, Text: file.Text}})
		}
	}
	rebuilt, err := compile.LoadInputs(inputs)
	if err != nil {
		return nil, err
	}
	for _, difference := range fromslurm.ListDifferences(original.Slurm, rebuilt.Slurm) {
		mismatches = append(mismatches, formatMismatch(difference.Range, secret.Redact(difference.Message)))
	}
	isRefusedRule := map[string]bool{}
	for _, statement := range original.StatementLog {
		isRefusedRule[statement.Rule] = isRefusedRule[statement.Rule] || statement.Status == policy.Refused
	}
	for _, statement := range rebuilt.StatementLog {
		if statement.Status == policy.Refused && !isRefusedRule[statement.Rule] {
			mismatches = append(mismatches, "in the built files, "+statement.Message)
		}
	}
	return mismatches, nil
}

// removeSlurmSettings deletes the settings that become comments: those that contain a secret, which it logs as
// unsupported, and those that every release of the site refuses or ignores, which the reader has logged.
func removeSlurmSettings(site *compile.Site) {
	cluster := site.Slurm
	removeFrom := func(scope schema.Scope, settings *policy.Settings) {
		*settings = slices.DeleteFunc(slices.Clone(*settings), func(item policy.Setting) bool {
			if isSlurmSecret(item) {
				site.StatementLog.Add(policy.Unsupported, diag.Finding{Range: item.Range, Message: "its value contains a secret"})
				return true
			}
			entry := schema.Lookup(scope, item.Name)
			return entry != nil && !slices.ContainsFunc(cluster.Releases.List(), func(release slurm.Release) bool {
				return release.HasSetting(entry) && !release.IgnoresSetting(entry)
			})
		})
	}
	removeFrom(schema.SlurmConf, &cluster.Parameters)
	removeFrom(schema.SlurmCgroup, &cluster.CgroupParameters)
	for _, record := range cluster.Nodes {
		removeFrom(schema.SlurmNode, &record.Settings)
	}
	for _, record := range cluster.Partitions {
		removeFrom(schema.SlurmPartition, &record.Settings)
	}
	for _, record := range cluster.Database.QOS {
		removeFrom(schema.SlurmQOS, &record.OtherSettings)
	}
	for _, record := range cluster.Database.Associations {
		removeFrom(schema.SlurmAssociation, &record.OtherSettings)
	}
}

// isSlurmSecret reports whether a setting's value contains a secret, or is a password: its name ends in "Pass". An
// AccountingStoragePass that starts with "/" is the path of a socket, and no secret.
func isSlurmSecret(item policy.Setting) bool {
	value := item.Value.String()
	if item.Name == setting.Slurm.AccountingStoragePass.Name && strings.HasPrefix(value, "/") {
		return false
	}
	return strings.HasSuffix(item.Name, "Pass") && value != "" || secret.Contains(value)
}

// listSlurmComponents returns the counts of imported objects as phrases, such as "3 partitions".
func listSlurmComponents(cluster *slurm.Cluster) []string {
	nodeCount := 0
	for _, record := range cluster.Nodes {
		nodeCount += len(record.Names)
	}
	components := []string{diag.FormatCount(len(cluster.Partitions), "partition"), diag.FormatCount(nodeCount, "node")}
	if database := &cluster.Database; cluster.LoadedFiles.Has(slurm.DatabaseDump) {
		components = append(components, fmt.Sprintf("%d QOS", len(database.QOS)), diag.FormatCount(len(database.Associations), "association"))
	}
	return components
}

// Package slurm reads Slurm's configuration files into a slurm.Cluster as its daemons do, and logs each line
// that a daemon refuses, ignores or misreads.
//
// Where a refused line has an evident meaning, such as RealMemory=30GB, the model holds that meaning, so that
// one mistake causes one finding.
package slurm

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/native/slurm/slurmlog"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// The reasons in Result.Skipped.
const (
	ReasonNotIncluded = "no Include line names it"
	reasonYAML        = "Slurm's YAML files are not parsed; a verdict that this one can change is unknown"
)

// opaqueFiles has the types of the inputs that the cluster keeps unparsed.
var opaqueFiles = map[source.FileType]slurm.FileSet{
	source.SlurmSubmitScript:  slurm.SubmitScript,
	source.SlurmTopologyYAML:  slurm.TopologyYAML,
	source.SlurmResourcesYAML: slurm.ResourcesYAML,
	source.SlurmTPUYAML:       slurm.TPUYAML,
}

// Result is what Read found.
type Result struct {
	Cluster *slurm.Cluster
	Files   []*diag.File  // those that were read, with the included ones
	Skipped []source.Skip // the inputs that the daemons would not read, and the YAML files
}

// format describes one of the configuration files.
type format struct {
	fileType source.FileType
	file     slurm.FileSet
	scope    schema.Scope
	daemon   string // the one that exits on an error in the file
	// readPair reads a line that starts with pair, and returns the text that it did not use.
	readPair func(r *reader, pair slurmconf.Pair, rest slurmconf.Span) slurmconf.Span
	// finish runs after the last line, if it is set.
	finish func(r *reader, file *diag.File)
}

// listFormats returns the formats in reading order: slurm.conf says which of the others a daemon reads.
func listFormats() []format {
	return []format{
		{fileType: source.SlurmConf, file: slurm.SlurmConf, scope: schema.SlurmConf, daemon: "slurmctld", readPair: (*reader).readMainPair, finish: (*reader).finishMainFile},
		{fileType: source.SlurmGres, file: slurm.GresConf, scope: schema.SlurmGres, daemon: "slurmd", readPair: (*reader).readGresPair},
		{fileType: source.SlurmCgroup, file: slurm.CgroupConf, scope: schema.SlurmCgroup, daemon: "slurmd", readPair: (*reader).readCgroupPair},
		{fileType: source.SlurmTopology, file: slurm.TopologyConf, scope: schema.SlurmTopology, daemon: "slurmctld", readPair: (*reader).readTopologyPair},
		{fileType: source.SlurmDBD, file: slurm.DBDConf, scope: schema.SlurmDBD, daemon: "slurmdbd", readPair: (*reader).readDBDPair, finish: (*reader).finishDBDFile},
	}
}

// reader builds a cluster from the lines of a site's files.
type reader struct {
	lineParser
	includes     includeState
	records      recordState
	isIncomplete bool                // an included file, or the file that includes this one, is missing
	err          error               // a limit was exceeded, so reading stops
	isReported   map[diag.Range]bool // the values of DEFAULT lines that have a finding, which each record would repeat
}

// Read reads the Slurm configuration files among inputs. Unless releases.IsStated, the cluster has
// the releases that refuse the fewest lines, and log has only the findings that hold for all of those.
func Read(log *policy.StatementLog, inputs []source.Input, releases slurm.Releases) (Result, error) {
	r := newReader(log)
	r.includes.inputs = inputs
	for _, input := range inputs {
		if file, isOpaque := opaqueFiles[input.Type]; isOpaque {
			r.cluster.LoadedFiles |= file
			r.cluster.OpaqueFiles[file] = input.File
		}
	}
	for _, fileFormat := range listFormats() {
		r.cluster.Releases = r.ResolveReleases(releases) // from the files read so far, for findUnusedReason
		r.setFormat(fileFormat)
		if err := r.readFormat(); err != nil {
			return Result{Cluster: r.cluster}, err
		}
	}
	r.finishCluster(releases)
	result := Result{Cluster: r.cluster, Files: slices.Clone(r.cluster.Files)}
	for _, input := range inputs {
		switch file, isOpaque := opaqueFiles[input.Type]; {
		case file == slurm.SubmitScript:
			result.Files = append(result.Files, input.File)
		case isOpaque:
			result.Skipped = append(result.Skipped, input.ListSkips(reasonYAML)...)
		case isConfigurationFile(input) && !r.includes.isRead[input.File.Name]:
			result.Skipped = append(result.Skipped, input.ListSkips(ReasonNotIncluded)...)
		}
	}
	return result, nil
}

func newReader(log *policy.StatementLog) *reader {
	return &reader{
		Recorder:           &slurmlog.Recorder{Log: log},
		cluster:            &slurm.Cluster{OpaqueFiles: map[slurm.FileSet]*diag.File{}},
		isReported:         map[diag.Range]bool{},
		isOverrideReported: map[[2]string]bool{},
		entries:            map[catalogueKey]*schema.Setting{},
		includes:           includeState{isRead: map[string]bool{}},
		records:            recordState{nodeIndex: slurm.NewNodeIndex(nil), partitionRanges: map[string]diag.Range{}},
	}
}

// setFormat selects the file that the next lines belong to.
func (r *reader) setFormat(fileFormat format) {
	r.format = fileFormat
	r.File = slurmlog.File{
		Daemon:          fileFormat.daemon,
		UnusedReason:    r.findUnusedReason(),
		AffectsVerdicts: fileFormat.file&(slurm.CgroupConf|slurm.DBDConf) == 0,
	}
}

// finishCluster sets the cluster's Releases, Unsupported and NodeIndex after the last file, and withdraws the findings
// that do not hold for all those releases.
func (r *reader) finishCluster(releases slurm.Releases) {
	r.cluster.Releases = r.SettleReleases(releases)
	r.cluster.Unsupported = r.Unsupported
	r.cluster.NodeIndex = r.records.nodeIndex
}

// isConfigurationFile reports whether input is of a type that this package parses: slurm.conf, gres.conf, cgroup.conf,
// topology.conf or slurmdbd.conf.
func isConfigurationFile(input source.Input) bool {
	return slices.ContainsFunc(listFormats(), func(f format) bool { return f.fileType == input.Type })
}

// readFormat reads the main file of the current format with its includes: the input that has that file's name, or else the one
// that defines a cluster. Without either, it reads each input of the format that no other includes. It fails if two inputs are
// each a main file, or if a limit is exceeded.
func (r *reader) readFormat() error {
	candidates := slices.DeleteFunc(slices.Clone(r.includes.inputs), func(input source.Input) bool {
		return input.Type != r.format.fileType || r.includes.isRead[input.File.Name] && !input.IsPasted
	})
	mainFiles := slices.DeleteFunc(slices.Clone(candidates), func(input source.Input) bool { return !r.hasMainName(input.File) })
	if len(mainFiles) == 0 && len(candidates) > 1 {
		mainFiles = slices.DeleteFunc(slices.Clone(candidates), func(input source.Input) bool { return !definesCluster(input.File) })
	}
	if len(mainFiles) > 1 {
		return fmt.Errorf("%s and %s are each a %s: give one site at a time", mainFiles[0].File.Name, mainFiles[1].File.Name, r.format.scope)
	}
	if len(mainFiles) == 1 {
		candidates = mainFiles
	}
	if len(candidates) == 0 {
		return nil
	}
	first := candidates[0].File
	r.cluster.LoadedFiles |= r.format.file
	r.isIncomplete = r.format.file == slurm.SlurmConf && !r.hasMainName(first) && !definesCluster(first)
	if r.isIncomplete {
		r.AddUnsupported(findFirstLine(first), "this is only a part of slurm.conf")
	}
	for _, input := range candidates {
		if !r.includes.isRead[input.File.Name] || input.IsPasted {
			r.includes.main = input
			r.readFile(input.File)
		}
	}
	if r.format.finish != nil && r.err == nil {
		r.format.finish(r, first)
	}
	return r.err
}

// hasMainName reports whether file has the standard name of the current format, such as slurm.conf, with or without
// .gz.
func (r *reader) hasMainName(file *diag.File) bool {
	return strings.TrimSuffix(path.Base(file.Name), ".gz") == r.format.fileType.FileName()
}

// definesCluster reports whether file sets ClusterName or SlurmctldHost, as every whole slurm.conf does.
func definesCluster(file *diag.File) bool {
	for line := range slurmconf.Lines(file) {
		key, _ := slurmconf.CutKey(line)
		if entry := schema.Lookup(schema.SlurmConf, key.Text); entry != nil && slices.Contains([]string{"ClusterName", "SlurmctldHost"}, cmp.Or(entry.AliasOf, entry.Name)) {
			return true
		}
	}
	return false
}

// readFile reads the lines of a main or an included file, adds the file to Cluster.Files, and logs each line without a finding
// as applied. It stops when r.err is set.
func (r *reader) readFile(file *diag.File) {
	r.cluster.Files = append(r.cluster.Files, file)
	r.includes.isRead[file.Name] = true
	r.includes.stack = append(r.includes.stack, file.Name)
	r.checkEncoding(file)
	for line := range slurmconf.Lines(file) {
		r.err = cmp.Or(r.err, r.CheckErrorLimit(line.Range))
		if r.err != nil {
			break
		}
		entryCount := len(*r.Log)
		r.readLine(line)
		if len(*r.Log) == entryCount {
			r.Log.ExtendApplied(line.Range)
		}
	}
	r.includes.stack = r.includes.stack[:len(r.includes.stack)-1]
}

// readLine reads an Include line or a line of Key=Value pairs, and reports any other text.
func (r *reader) readLine(line slurmconf.Span) {
	if target, rest, isInclude := slurmconf.CutInclude(line); isInclude {
		r.readInclude(target)
		r.checkEndOfLine(rest)
	} else if pair, rest, ok := r.cutPair(line); ok {
		r.checkEndOfLine(r.format.readPair(r, pair, rest))
	} else {
		r.reportStrayText(line)
	}
}

package slurm

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/native/slurm/slurmlog"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

const maxIncludeCount = 10_000

// includeState tracks the files of a site while Include lines are followed.
type includeState struct {
	inputs    []source.Input
	main      source.Input    // every relative path starts at its directory
	stack     []string        // the names of the files being read, outermost first
	isRead    map[string]bool // by file name
	count     int
	byteCount int
}

// readInclude reads the file that an Include line names, with %c replaced by ClusterName. It logs a missing file, a
// cycle or a glob instead; an exceeded limit sets r.err.
func (r *reader) readInclude(target slurmconf.Span) {
	finding := diag.Finding{Rule: slurmlog.RuleInclude, Range: target.Range}
	name := target.Text
	if strings.Contains(name, "%c") {
		clusterName, isSet := setting.Slurm.ClusterName.Lookup(r.cluster.Parameters)
		if !r.isIncomplete && (!isSet || r.format.fileType != source.SlurmConf) {
			finding.Message = "%c in an Include path needs a ClusterName line before it"
			r.Report(policy.Refused, finding)
			r.markIncomplete(target)
			return
		}
		name = strings.ReplaceAll(name, "%c", strings.ToLower(string(clusterName)))
	}
	if strings.Contains(name, "*") {
		r.reportGlob(target)
		return
	}
	file, err := r.findIncludedFile(name)
	if _, isLimit := errors.AsType[diag.LimitError](err); isLimit {
		r.err = fmt.Errorf("%s: %w", target.Range, err)
		return
	}
	switch {
	case err != nil:
		r.reportMissingInclude(target, name, err)
		if r.File.UnusedReason == "" {
			r.cluster.MissingIncludes = append(r.cluster.MissingIncludes, policy.NewOptional(name, target.Range))
		}
	case slices.Contains(r.includes.stack, file.Name):
		finding.Message = file.Name + " includes itself without end"
		finding.Help = "remove this line"
		r.Report(policy.Refused, finding)
	default:
		r.Log.AddApplied(target.Range)
		r.includes.count++
		r.includes.byteCount += len(file.Text)
		if r.includes.count > maxIncludeCount || r.includes.byteCount > diag.MaxFileSize {
			r.err = fmt.Errorf("%s: %w", target.Range, diag.NewLimitError("a site may include at most %d files, and %d MiB in all", maxIncludeCount, diag.MaxFileSize>>20))
			return
		}
		r.readFile(file)
	}
}

// findIncludedFile returns the file that an Include path names, or why there is none. It tries the path and then each
// shorter suffix of it in the main file's directory, because a copy of a site has its files at other absolute paths,
// and often in one directory.
func (r *reader) findIncludedFile(name string) (*diag.File, error) {
	const maxPathLength = 4096
	main := r.includes.main
	if main.Include == nil || main.IsPasted || len(name) > maxPathLength {
		return nil, errors.New("it is not among the files given")
	}
	var firstErr error
	name = path.Clean(name)
	for suffix, hasSuffix := name, true; hasSuffix; _, suffix, hasSuffix = strings.Cut(suffix, "/") {
		fileName := path.Join(path.Dir(main.File.Name), suffix)
		if path.IsAbs(suffix) || suffix != name && slices.Contains(r.includes.stack, fileName) { // only the base names are equal
			continue
		}
		if index := slices.IndexFunc(r.includes.inputs, func(input source.Input) bool { return input.File.Name == fileName && !input.IsPasted }); index >= 0 {
			return r.includes.inputs[index].File, nil
		}
		file, err := main.Include(suffix)
		if _, isLimit := errors.AsType[diag.LimitError](err); err == nil || isLimit {
			return file, err
		}
		if firstErr == nil && suffix == name {
			firstErr = err
		}
	}
	if firstErr == nil {
		return nil, fmt.Errorf("the site directory has no %s", path.Base(name))
	}
	return nil, firstErr
}

// reportMissingInclude logs a warning, since the file may exist where the daemon runs. It logs an
// error if the site directory has the file under a similar name. In both cases it marks the site as incomplete.
func (r *reader) reportMissingInclude(target slurmconf.Span, name string, cause error) {
	finding := diag.Finding{Rule: slurmlog.RuleInclude, Range: target.Range}
	if similarName := r.findSimilarFile(name); similarName != "" {
		finding.Message = fmt.Sprintf("the included file %s does not exist", name)
		finding.Help = fmt.Sprintf("did you mean %q, which no line includes?", similarName)
		r.Report(policy.Refused, finding)
	} else {
		finding.Severity = diag.Warning
		finding.Message = fmt.Sprintf("the included file %s was not read, so results that depend on it are unknown", name)
		finding.Label = cause.Error()
		finding.Help = fmt.Sprintf("copy it into the site directory; %s does not start without it", r.File.Daemon)
		r.Report(policy.Unsupported, finding)
	}
	r.markIncomplete(target)
}

// markIncomplete records that the included file target was not read, which suppresses the findings about missing
// definitions and adds to Cluster.Unsupported.
func (r *reader) markIncomplete(target slurmconf.Span) {
	r.isIncomplete = true
	r.AddUnsupported(target.Range, fmt.Sprintf("the included file %s was not read", target.Text))
}

// findSimilarFile returns the name of an input beside the main file that no Include line of that
// file names, and that extends or misspells the relative path name. It returns "" if there is none.
func (r *reader) findSimilarFile(name string) string {
	main := r.includes.main.File
	if strings.Contains(name, "/") {
		return ""
	}
	stem := strings.TrimSuffix(name, path.Ext(name))
	for _, input := range r.includes.inputs {
		baseName := path.Base(input.File.Name)
		isCandidate := input.Type == r.format.fileType && !r.includes.isRead[input.File.Name] && path.Dir(input.File.Name) == path.Dir(main.Name)
		isSimilar := path.Ext(baseName) == path.Ext(name) && strings.HasPrefix(baseName, stem) || diag.FindClosestMatch(name, []string{baseName}) != ""
		if isCandidate && isSimilar && !includesName(main, baseName) {
			return baseName
		}
	}
	return ""
}

// includesName reports whether an Include line of file names a path with baseName.
func includesName(file *diag.File, baseName string) bool {
	for line := range slurmconf.Lines(file) {
		if target, _, isInclude := slurmconf.CutInclude(line); isInclude && path.Base(target.Text) == baseName {
			return true
		}
	}
	return false
}

// reportGlob reports an Include path with "*", which no release expands. Since 23.11, DebugFlags=GLOB_SILENCE
// makes a daemon skip the line, except in slurm.conf. Otherwise the site is marked as incomplete.
func (r *reader) reportGlob(target slurmconf.Span) {
	finding := diag.Finding{Rule: slurmlog.RuleInclude, Range: target.Range, Message: `Slurm does not expand "*" in an Include path`, Help: "write one Include line for each file"}
	if r.format.fileType == source.SlurmConf || !slices.Contains(setting.Slurm.DebugFlags.Get(r.cluster.Parameters), "GLOB_SILENCE") {
		r.Report(policy.Refused, finding)
		r.markIncomplete(target)
		return
	}
	finding.Severity = diag.Note
	finding.Message += ", and skips this line"
	r.Report(policy.Ignored, finding)
}

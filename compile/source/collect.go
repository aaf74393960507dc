package source

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/paste"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
)

// ErrNoSite is returned for a directory that contains no input file.
var ErrNoSite = errors.New("the directory contains no .qp policy and no Torque, Maui or Slurm files")

// Input is a file with its type.
type Input struct {
	Type FileType
	File *diag.File
	// Include reads a file that this one names. It fails for a path outside the site directory.
	Include func(name string) (*diag.File, error)
	// IsPasted means that File is one part of a paste: its lines have their original numbers, but other text is removed.
	IsPasted bool
	// Commands are those at the prompts before the part.
	Commands []string
	// Skipped is the text, of any file, that was skipped while this input was collected.
	Skipped []Skip

	lineSpans [][2]int // the first and last line of each section; nil if the part is all of the file
	// Variant is the variant of a policy to compile, or "" if none was selected.
	Variant string
	// TorqueVersion is the release that --torque-version states for the file, or "".
	TorqueVersion string
	// SlurmVersion is the release that --slurm-version states for the file, or "".
	SlurmVersion string
}

// CollectInputs reads the site in the files and directories at paths, each file once. It splits each paste (a file that holds
// several files or command outputs, as in a mail), and returns the parts that describe a site. The first input lists what was
// skipped. It fails if a path is unreadable, or if nothing in it is usable.
func CollectInputs(fsys fs.SubFS, paths []string) ([]Input, error) {
	c := collector{fsys: fsys}
	return c.collectPaths(paths)
}

// CollectSnapshot is CollectInputs for a caller that also reads the state of jobs. It returns each file whole, for the
// caller to split, and includes every file that is itself one of paths, whatever its type.
func CollectSnapshot(fsys fs.SubFS, paths []string) ([]Input, error) {
	c := collector{fsys: fsys, isSnapshot: true}
	return c.collectPaths(paths)
}

// collector accumulates the inputs of one command.
type collector struct {
	fsys        fs.SubFS
	isSnapshot  bool
	inputs      []Input
	skips       []Skip
	isCollected map[string]bool // by file name
}

// collectPaths returns the inputs of the files and directories at paths, with all skips in the first input. It fails
// if paths has no usable input.
func (c *collector) collectPaths(paths []string) ([]Input, error) {
	c.isCollected = map[string]bool{}
	for _, name := range paths {
		info, err := fs.Stat(c.fsys, name)
		if err != nil {
			return nil, WrapFileError(name, err)
		}
		collect := c.collectFile
		if info.IsDir() {
			collect = c.collectDirectory
		}
		if err := collect(name); err != nil {
			return nil, err
		}
	}
	if len(c.inputs) > 0 {
		c.inputs[0].Skipped = slices.DeleteFunc(c.skips, func(skip Skip) bool { return skip.FirstLine == 0 && c.isCollected[skip.File] })
	} else if len(paths) > 0 {
		return nil, NewUnusableInputError(paths[0], c.skips)
	}
	return c.inputs, nil
}

// collectFile reads a file that the user named, and adds its parts. Except for a snapshot, it fails if nothing in
// the file is recognised, or if the file is empty and its type may not be.
func (c *collector) collectFile(name string) error {
	file, err := fileReader{fsys: c.fsys, isSnapshot: c.isSnapshot}.decodeFile(name)
	if err != nil {
		return err
	}
	include := func(included string) (*diag.File, error) { return ReadWithin(c.fsys, path.Dir(name), included) }
	input := Input{Type: DetectType(file), File: file, Include: include}
	if !c.isSnapshot && strings.TrimSpace(file.Text) == "" && input.Type != Nodes && input.Type != SlurmGres && input.Type != SlurmCgroup { // these may be empty
		return fmt.Errorf("%s: the file is empty", file.Name)
	}
	skipCount := len(c.skips)
	isUsed, err := c.addInput(input)
	if err == nil && !isUsed && !slices.ContainsFunc(c.skips[skipCount:], Skip.IsRecognised) {
		return NewUnusableInputError(file.Name, nil)
	}
	return err
}

// addInput adds the parts of input that the command reads, and records the rest as skipped. It ignores a file that
// is already collected, and adds a snapshot's file whole. isUsed is false if no part is read.
func (c *collector) addInput(input Input) (isUsed bool, err error) {
	if c.isCollected[input.File.Name] {
		return true, nil
	}
	if c.isSnapshot {
		c.inputs = append(c.inputs, input)
		c.isCollected[input.File.Name] = true
		return true, nil
	}
	parts, skips := Split(input)
	for _, part := range parts {
		if !part.Type.IsSiteFile() {
			skips = append(skips, part.ListSkips(reasonLiveState)...)
			continue
		}
		if err := part.CheckLimits(); err != nil {
			return false, err
		}
		c.inputs = append(c.inputs, part)
		isUsed = true
	}
	slices.SortStableFunc(skips, func(a, b Skip) int { return a.FirstLine - b.FirstLine })
	c.skips = append(c.skips, skips...)
	c.isCollected[input.File.Name] = isUsed
	return isUsed, nil
}

// collectDirectory adds a directory's .qp files if it has any, or else its native files. It always reads .pbs files, scripts
// for sbatch and site rules. It skips backup copies, included files, and Slurm's files beside Torque's, and returns ErrNoSite
// if nothing remains.
func (c *collector) collectDirectory(directory string) error {
	subtree, err := c.fsys.Sub(directory)
	if err != nil {
		return WrapFileError(directory, err)
	}
	reader := fileReader{fsys: subtree, directory: directory}
	names, backupNames := listCandidateFiles(subtree)
	hasPolicy := slices.ContainsFunc(names, func(name string) bool { return hasExtension(name, ".qp") })
	var inputs []Input
	var skips []Skip
	for _, name := range names {
		prefix, err := reader.readPrefix(name)
		fileType := DetectType(prefix)
		isReadBesidePolicy := hasExtension(name, ".qp", ".pbs", ".cue") || fileType == SlurmScript
		isSiteFile := fileType != Unknown && !isDocumentName(name) && !hasExtension(name, ".md") && (!hasPolicy || isReadBesidePolicy)
		switch {
		case isSiteFile && err != nil:
			return err
		case errors.Is(err, fs.ErrInvalid): // a subdirectory
			continue
		case !isSiteFile:
			if reason := c.findSkipReason(prefix, hasPolicy); reason != "" {
				if err != nil {
					reason = strings.TrimPrefix(err.Error(), reader.getDisplayName(name)+": ")
				}
				skips = append(skips, Skip{File: reader.getDisplayName(name), Reason: reason})
				continue
			}
		}
		file, err := fileReader{fsys: subtree, directory: directory, isSnapshot: c.isSnapshot}.decodeFile(name)
		if err != nil {
			return err
		}
		inputs = append(inputs, Input{Type: DetectType(file), File: file, Include: reader.readIncluded})
	}
	if slices.ContainsFunc(inputs, func(input Input) bool { return input.Type.IsTorqueConfiguration() || input.Type.IsLiveState() }) {
		inputs = slices.DeleteFunc(inputs, func(input Input) bool {
			if input.Type.IsSlurm() {
				skips = append(skips, input.ListSkips(reasonBesideTorque)...)
			}
			return input.Type.IsSlurm()
		})
	}
	for _, name := range backupNames {
		skips = append(skips, Skip{File: reader.getDisplayName(name), Reason: reasonBackupCopy})
	}
	isIncluded := findIncludedFiles(inputs)
	// Beside a policy, only a file that could be mistaken for part of the site is listed as skipped.
	isUnlisted := func(skip Skip) bool { return isIncluded[skip.File] || hasPolicy && skip.Reason != reasonBesidePolicy }
	c.skips = append(c.skips, slices.DeleteFunc(skips, isUnlisted)...)
	hasInput := false
	for _, input := range inputs {
		if isIncluded[input.File.Name] && path.Base(input.File.Name) != "maui.cfg" && !input.Type.IsSlurm() {
			continue
		}
		isUsed, err := c.addInput(input)
		if err != nil {
			return err
		}
		hasInput = hasInput || isUsed
	}
	if !hasInput {
		return fmt.Errorf("%s: %w", directory, ErrNoSite)
	}
	return nil
}

// findSkipReason returns why a file of a directory is not read, or "" if it contains output that the command reads. prefix is
// the start of a file that is of no site type, is documentation, or is beside a .qp file, which hasPolicy indicates.
func (c *collector) findSkipReason(prefix *diag.File, hasPolicy bool) string {
	switch {
	case secret.IsKeyFile(prefix.Name):
		return reasonSecretKeys
	case path.Base(prefix.Name) == "setres.sh":
		return "not a configuration file; import, plan and apply read only its reservations"
	case hasForeignFormat(prefix) || isDocumentName(prefix.Name):
		return reasonUnknownFile
	case hasExtension(prefix.Name, ".md"):
		return reasonMarkdown
	case hasPolicy && DetectType(prefix) != Unknown && (!c.isSnapshot || isEditable(DetectType(prefix))):
		return reasonBesidePolicy
	case hasPolicy && !c.isSnapshot:
		return reasonUnknownFile
	}
	scanner := scanSections(paste.StripFileEscapes(prefix))
	hasSection := func(predicate func(FileType) bool) bool {
		return slices.ContainsFunc(scanner.sections, func(s section) bool { return s.fileType != Unknown && predicate(s.fileType) })
	}
	isOutput := func(fileType FileType) bool { return !isEditable(fileType) || fileType == Qmgr || scanner.isTranscript }
	switch {
	case !hasSection(isOutput):
		skips := listSkippedSections(prefix.Name, scanner.sections)
		if index := slices.IndexFunc(skips, Skip.IsRecognised); index >= 0 {
			return skips[index].Reason
		}
		if output := findSlurmOutput(prefix.Text); output != nil {
			return output.describeSkipReason()
		}
		return reasonUnknownFile
	case !c.isSnapshot && !scanner.isTranscript && !hasSection(FileType.IsSiteFile):
		return reasonLiveState
	}
	return ""
}

// siteFilePatterns match the top level of a site directory, and Torque's layout of its spool directory and of server_priv.
var siteFilePatterns = []string{"*", "server_priv/serverdb", "server_priv/nodes", "server_priv/queues/*", "queues/*", "mom_priv/config"}

// listCandidateFiles returns the matches of siteFilePatterns, without hidden files, and with the backup copies apart.
func listCandidateFiles(fsys fs.FS) (names, backupNames []string) {
	var allNames []string
	exists := map[string]bool{}
	for _, pattern := range siteFilePatterns {
		matches, _ := fs.Glob(fsys, pattern) // fails only for a malformed pattern
		for _, name := range matches {
			exists[name] = true
		}
		allNames = append(allNames, matches...)
	}
	for _, name := range allNames {
		switch {
		case name[0] == '.':
		case name[0] == '#' || strings.HasSuffix(name, "~") || hasExtension(name, ".bak", ".old", ".orig") || !hasExtension(name, ".md") && isBackupCopy(name, exists):
			backupNames = append(backupNames, name)
		default:
			names = append(names, name)
		}
	}
	return names, backupNames
}

// isBackupCopy reports whether name is that of an existing site file plus a suffix, such as maui.cfg.2019. exists holds the
// names in the directory. A .qp, .qmgr or .cue file is never a copy.
func isBackupCopy(name string, exists map[string]bool) bool {
	if hasExtension(name, ".qp", ".qmgr", ".cue") {
		return false
	}
	for i, r := range name {
		if strings.ContainsRune(".~-_", r) && exists[name[:i]] && isSiteFileName(name[:i]) {
			return true
		}
	}
	return false
}

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, path.Ext(name))
}

// isSiteFileName reports whether the name alone identifies a site file.
func isSiteFileName(name string) bool {
	return path.Base(name) == "serverdb" || DetectType(diag.NewFile(name, nil)) != Unknown
}

// findIncludedFiles returns the paths of the targets of Slurm's Include and Maui's #INCLUDE lines, which are read through the
// including file. Of an Include it takes only the base name, in the directory of the including file.
func findIncludedFiles(inputs []Input) map[string]bool {
	isIncluded := map[string]bool{}
	for _, input := range inputs {
		if input.Type.IsSlurm() {
			for line := range slurmconf.Lines(input.File) {
				if target, _, isInclude := slurmconf.CutInclude(line); isInclude {
					isIncluded[path.Join(path.Dir(input.File.Name), path.Base(target.Text))] = true
				}
			}
		}
		if input.Type != Maui {
			continue
		}
		for line := range strings.Lines(input.File.Text) {
			if name, ok := strings.CutPrefix(line, "#INCLUDE"); ok {
				isIncluded[path.Join(path.Dir(input.File.Name), strings.Trim(name, diag.Whitespace+`"`))] = true
			}
		}
	}
	return isIncluded
}

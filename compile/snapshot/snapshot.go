// Package snapshot parses the output of Torque's and Maui's commands on a running cluster, and saves copies of it.
package snapshot

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/native/maui"
	"github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Bundle is the configuration and the state of a cluster at one time.
type Bundle struct {
	Site         *compile.Site // the configuration, job scripts and pbsnodes reports
	Snapshot     *policy.Snapshot
	Showconfig   *policy.Cluster // Maui's running configuration; nil without showconfig
	UnknownFiles []string        // the inputs of no known type
	Skipped      []source.Skip   // the other text that was not read

	parts []source.Input // sorted by type
}

// Load reads the named files and directories. In a directory, it skips files of no known type.
func Load(fsys fs.SubFS, paths ...string) (*Bundle, error) { return LoadVariant(fsys, "", paths...) }

// LoadVariant is Load with a variant of the policy among the files.
func LoadVariant(fsys fs.SubFS, variant string, paths ...string) (*Bundle, error) {
	inputs, err := source.CollectSnapshot(fsys, paths)
	if err != nil {
		return nil, err
	}
	return Read(compile.SelectVariant(inputs, variant))
}

// Read parses files that are in memory. It detects types by content, and one file may contain several
// outputs. It returns an error if no input has a known type.
func Read(inputs []source.Input) (*Bundle, error) {
	bundle := &Bundle{Snapshot: &policy.Snapshot{}}
	for _, input := range inputs {
		if input.Include == nil {
			input.Include = func(string) (*diag.File, error) { return nil, fs.ErrNotExist }
		}
		parts, skips := source.Split(input)
		bundle.parts = append(bundle.parts, parts...)
		bundle.Skipped = append(bundle.Skipped, input.Skipped...)
		if len(parts) > 0 || slices.ContainsFunc(skips, source.Skip.IsRecognised) {
			bundle.Skipped = append(bundle.Skipped, skips...)
		} else if strings.TrimSpace(input.File.Text) != "" {
			bundle.UnknownFiles = append(bundle.UnknownFiles, input.File.Name)
		}
	}
	if len(bundle.parts) == 0 && len(inputs) > 0 {
		return nil, source.NewUnusableInputError(inputs[0].File.Name, bundle.Skipped)
	}
	slices.SortStableFunc(bundle.parts, func(a, b source.Input) int { return cmp.Compare(a.Type, b.Type) })
	if err := bundle.readSite(); err != nil {
		return nil, err
	}
	return bundle, bundle.readState()
}

func (b *Bundle) hasType(fileType source.FileType) bool {
	return slices.ContainsFunc(b.parts, func(p source.Input) bool { return p.Type == fileType })
}

// readSite sets Site and Showconfig, and adds to Skipped the native files that a policy replaces. The pbs_version of qstat -Bf
// overrides the site's release. It fails for Slurm's files, and for a site that was not read completely.
func (b *Bundle) readSite() (err error) {
	var inputs []source.Input
	hasPolicy := b.hasType(source.Policy)
	for _, p := range b.parts {
		if !p.Type.IsSiteFile() {
			continue
		}
		if p.Type.IsSlurm() {
			return fmt.Errorf("%s: %w", p.File.Name, compile.NewNativeSlurmError("doctor"))
		}
		if err := p.CheckLimits(); err != nil {
			return err
		}
		if p.Type == source.Showconfig {
			b.Showconfig = &policy.Cluster{}
			if err := maui.ReadShowconfig(b.Showconfig, &policy.StatementLog{}, p.File); err != nil {
				return err
			}
		}
		if !hasPolicy || !isOverriddenByPolicy(p.Type) {
			inputs = append(inputs, p)
		} else if p.Type != source.Showconfig {
			b.Skipped = append(b.Skipped, p.ListSkips("a policy is given, which replaces native files")...)
		}
	}
	if b.Site, err = compile.LoadInputs(inputs); err != nil {
		return err
	}
	for _, p := range b.parts {
		if p.Type == source.QueueListing { // qstat -Bf has the version even if another input defines the server
			b.Site.Cluster.Version = cmp.Or(parseServerVersion(p.File), b.Site.Cluster.Version)
		}
	}
	return b.Site.StatementLog.CheckComplete()
}

// parseServerVersion returns the pbs_version in a listing, or the zero Version.
func parseServerVersion(file *diag.File) policy.Version {
	var cluster policy.Cluster
	_ = torque.ReadListing(&cluster, &policy.StatementLog{}, file) // an unreadable listing has no version
	return cluster.Version
}

// isOverriddenByPolicy reports whether a policy among the inputs replaces files of this type.
func isOverriddenByPolicy(fileType source.FileType) bool {
	return fileType >= source.ServerDB && fileType <= source.QueueListing || fileType == source.Maui || fileType == source.Showconfig
}

// stateReader fills a Snapshot from the parts of a bundle.
type stateReader struct {
	*policy.Snapshot
	cluster *policy.Cluster
	jobs    *jobReader

	reservationIndexes   map[string]int  // into Reservations, by name
	hasReservationTotals map[string]bool // showres has given the reservation's node and core counts
	// An output may be pasted twice, so these record what has been read.
	seenReservedNodes map[[2]string]bool // by reservation and host
	seenMessages      map[[2]string]bool // by job ID and text
}

// readState fills Snapshot from the command outputs, and infers Now and which lists are complete. It needs Site,
// whose nodes it updates from pestat.
func (b *Bundle) readState() error {
	r := &stateReader{
		Snapshot: b.Snapshot, cluster: b.Site.Cluster, jobs: newJobReader(b.Snapshot),
		reservationIndexes: map[string]int{}, hasReservationTotals: map[string]bool{},
		seenReservedNodes: map[[2]string]bool{}, seenMessages: map[[2]string]bool{},
	}
	readByType := map[source.FileType]func(*diag.File){
		source.QueueTable: r.readQueueTable, source.JobTable: r.readJobTable, source.Pestat: r.readPestat, source.Showq: r.readShowq, source.Showres: r.readShowres,
		source.Checkjob: r.readCheckjob, source.Checknode: r.readChecknode, source.DiagnoseJobs: r.readDiagnoseJobs,
		source.DiagnoseBlocked: r.readDiagnoseBlocked, source.DiagnoseNodes: r.readDiagnoseNodes, source.MauiLog: r.readLog,
		source.DiagnoseReservations: r.readDiagnoseReservations,
	}
	var latestLocalTime policy.Timestamp // from qstat -f, whose time zone is a guess, so it is used only as a last resort
	for _, p := range b.parts {
		if read := readByType[p.Type]; read != nil {
			read(p.File)
		} else if p.Type == source.JobListing || p.Type == source.JobXML {
			if err := r.jobs.readListing(p.File); err != nil {
				return err
			}
		}
		if p.Type == source.JobListing {
			latestLocalTime = max(latestLocalTime, r.Now)
			r.Now = 0
		}
	}
	for _, node := range r.cluster.Nodes.All() {
		reportTime, _ := strconv.ParseInt(string(setting.NodeReport.ReportTime.Get(node.State)), 10, 64)
		r.Now = max(r.Now, policy.Timestamp(reportTime))
	}
	r.Now = cmp.Or(r.Now, latestLocalTime)
	r.HasAllJobs = b.listsAllJobs()
	r.HasAllReservations = slices.ContainsFunc(b.parts, func(p source.Input) bool {
		return (p.Type == source.Showres || p.Type == source.DiagnoseReservations) && listsAllReservations(p)
	})
	for _, p := range b.parts {
		if p.Type == source.Showq && slices.ContainsFunc(p.Commands, func(command string) bool { return strings.Contains(command, " -") || strings.Contains(command, "|") }) {
			r.HasAllMauiJobs = false // with an option or a filter, showq lists only some jobs
		} else if p.Type == source.CollectionMetadata {
			r.readMetadata(p.File)
		}
	}
	_, utcOffset := time.Unix(r.Now.Unix(), 0).Zone()
	r.ZoneOffset = int64(utcOffset)
	return nil
}

// readLog appends each non-blank line of maui.log to Snapshot.Log.
func (r *stateReader) readLog(file *diag.File) {
	r.Log = slices.Grow(r.Log, strings.Count(file.Text, "\n")+1)
	for line := range file.Lines() {
		if trimmed := line.Trim(); trimmed.Len() > 0 {
			r.Log = append(r.Log, trimmed)
		}
	}
}

// listsAllJobs infers whether qstat's output is complete. It is not if an unfinished array's members are not listed. Otherwise
// the commands at the prompts decide. Without those, the output must have every job that Maui has, and at least two jobs, or
// one beside Maui's complete list.
func (b *Bundle) listsAllJobs() bool {
	state := b.Snapshot
	if slices.ContainsFunc(state.Jobs.All(), func(job *policy.LiveJob) bool { return job.ArraySize > 0 && job.State != policy.JobCompleted }) {
		return false
	}
	var commands []string
	for _, p := range b.parts {
		if p.Type >= source.JobTable && p.Type <= source.JobXML {
			commands = append(commands, p.Commands...)
		}
	}
	if len(commands) > 0 {
		return slices.ContainsFunc(commands, selectsAllJobs)
	}
	lacksMauiJob := slices.ContainsFunc(state.MauiJobs.Names(), func(id string) bool { return state.Jobs.Get(id) == nil })
	return !lacksMauiJob && (state.Jobs.Len() > 1 || state.Jobs.Len() == 1 && state.HasAllMauiJobs)
}

// selectsAllJobs reports whether command is qstat with only options that change its format.
func selectsAllJobs(command string) bool {
	return !slices.ContainsFunc(strings.Fields(command), func(word string) bool {
		return word != "qstat" && (word[0] != '-' || strings.Trim(word, "-afxtn1l") != "")
	})
}

// listsAllReservations reports whether part, an output of showres or diagnose -r, is complete: Maui has not truncated it,
// and no command at its prompts is known, or one selects all reservations.
func listsAllReservations(part source.Input) bool {
	return !strings.Contains(part.File.Text, "output truncated") &&
		(len(part.Commands) == 0 || slices.ContainsFunc(part.Commands, selectsAllReservations))
}

// selectsAllReservations reports whether command has no pipeline, and either prints a whole file or has no operand, such
// as a reservation's ID or a pattern of grep.
func selectsAllReservations(command string) bool {
	program, arguments, _ := strings.Cut(command, " ")
	hasOperand := slices.ContainsFunc(strings.Fields(arguments), func(word string) bool { return word[0] != '-' })
	return !strings.Contains(command, "|") && (!hasOperand || slices.Contains([]string{"cat", "less", "more"}, program))
}

// Package behavior is the result of comparing two sites, for any scheduler: what changes for which jobs, and the edits that are
// responsible. The packages compare and slurmcompare compute it.
package behavior

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/secret"
)

// Result holds every difference between two clusters.
type Result struct {
	Changes  []Change // sorted by Kind, the most severe first
	Reorders []Edit   // can change a job's start time or allocated nodes, but not whether it runs
	Unknown  []Edit   // differences and inputs that the proof does not cover
	Harmless []Edit   // have no effect on jobs
}

// IsEquivalent reports whether the clusters are proved to treat all jobs identically: every difference is harmless or without
// effect.
func (r *Result) IsEquivalent() bool { return len(r.Changes)+len(r.Reorders)+len(r.Unknown) == 0 }

// Merge adds the differences of other, which compares the same sites under another scheduler.
func (r *Result) Merge(other *Result) {
	r.Changes = append(r.Changes, other.Changes...)
	SortChanges(r.Changes)
	r.Reorders = append(r.Reorders, other.Reorders...)
	r.Unknown = append(r.Unknown, other.Unknown...)
	r.Harmless = append(r.Harmless, other.Harmless...)
}

// Kind classifies what happens to the jobs of a Change. Its values appear in JSON and in keys.
type Kind string

// The kinds of change, the most severe first.
const (
	Rejected  Kind = "rejected" // ran; Torque now rejects or deletes it
	Stuck     Kind = "stuck"    // ran or was rejected; it is now accepted and never starts
	Rerouted  Kind = "rerouted" // runs in a different queue
	Moved     Kind = "moved"    // has different feasible nodes
	Defaulted Kind = "defaults" // gets different default resources
	Accepted  Kind = "accepted" // was rejected; now runs
	Unstuck   Kind = "unstuck"  // never started; now runs
	Refused   Kind = "refused"  // never started; Torque now rejects it
)

// ListKinds returns all kinds, the most severe first.
func ListKinds() []Kind {
	return []Kind{Rejected, Stuck, Rerouted, Moved, Defaulted, Accepted, Unstuck, Refused}
}

// Severity ranks a kind: an error if jobs stop running, a warning if they run differently, else a note.
func (k Kind) Severity() diag.Severity {
	switch k {
	case Rejected, Stuck:
		return diag.Error
	case Rerouted, Moved, Defaulted:
		return diag.Warning
	default:
		return diag.Note
	}
}

// Change is a set of jobs whose outcome differs between the clusters for one cause.
type Change struct {
	Kind  Kind
	Queue string // the jobs' final queue on the old cluster, or on the new one if the old rejected them
	// Key identifies the change and its extent, as in "rejected:optlong:walltime>3d". It depends on no
	// line number or message, and a wider change has a different key.
	Key string
	// UnredactedKey is Key as earlier releases derived it, with any secrets in its input. It only matches their
	// acknowledgements, and must not be printed or stored.
	UnredactedKey string

	Message string
	Scope   string // the affected jobs, as in "walltime above 3d"; "" for all jobs of the queue

	IsSlurm bool // Queue is a partition, and Witness an sbatch command

	Witness       string                // the smallest qsub command that shows the change
	Before, After Outcome               // of the witness
	Submitter     diag.Submitter        // of the witness, if it matters
	Old, New      *engine.JobEvaluation // of the witness; nil if IsSlurm
	Edits         []Edit                // the configuration differences responsible

	subject, predicate string // of Message
}

// Outcome is what one site does with the witness of a change, for any scheduler.
type Outcome struct {
	IsAccepted, IsRunnable bool
	IsUnknown              bool   // IsRunnable is not certain
	Queue                  string // the queue or partition of an accepted job
	Reason                 string // why it does not run, or why that is unknown
	Summary                string // all of the above, in one line
}

// SetMessage sets Message from a subject, such as "jobs with walltime above 3d", and its predicate.
func (c *Change) SetMessage(subject, predicate string) {
	c.subject = subject
	c.predicate = predicate
	c.Message = fmt.Sprintf("in %s %q, %s %s", c.getQueueNoun(), c.Queue, subject, predicate)
}

// getQueueNoun returns the scheduler's word for Change.Queue: "partition" or "queue".
func (c *Change) getQueueNoun() string {
	if c.IsSlurm {
		return "partition"
	}
	return "queue"
}

// SortChanges puts the most severe kinds first, and sorts the changes of one kind by key.
func SortChanges(changes []Change) {
	kinds := ListKinds()
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), strings.Compare(a.Key, b.Key))
	})
}

// Edit is one configuration difference, or one gap in the proof.
type Edit struct {
	// Range is in the new site, or in the old one if only that has the setting. It may be invalid.
	Range   diag.Range
	Message string

	// The other fields identify the edit independently of Range and Message. Acknowledgement keys are
	// derived from them, so their values are a stored format.
	Topic   Topic
	Subject string // depends on Topic
	Side    string // OldSide or NewSide, for MissingServer, MissingMaui, MissingNodes, UnsupportedStatement and DaemonFailure
	Rule    string // for UnsupportedStatement and DaemonFailure: the ID of the rule that reports it, if any

	// RedactedSubject is Subject as built from values without their secrets, if it has values or their hashes; else "".
	RedactedSubject string
}

// GetKeySubject returns the Subject without secrets, from which a key is derived. Users commit keys, and a weak password
// could be guessed from its hash.
func (e Edit) GetKeySubject() string {
	if e.RedactedSubject != "" {
		return e.RedactedSubject
	}
	return secret.RedactQuotation(e.Subject, e.Range)
}

// ListSubjects returns the GetKeySubject and the Subject of each of c.Edits: the inputs of Key and of UnredactedKey. Both
// lists are sorted.
func (c *Change) ListSubjects() (redacted, unredacted []string) {
	for _, edit := range c.Edits {
		redacted = append(redacted, edit.GetKeySubject())
		unredacted = append(unredacted, edit.Subject)
	}
	slices.Sort(redacted)
	slices.Sort(unredacted)
	return redacted, unredacted
}

// The values of Edit.Side.
const (
	OldSide = "old"
	NewSide = "new"
)

// Topic says what an Edit is about.
type Topic string

// The topics, each with the Subject that goes with it.
const (
	SettingDifference    Topic = "setting"          // the signature: object, setting, old and new value
	UnsupportedStatement Topic = "statement"        // the statement's line, with white space normalized
	NoServer             Topic = "no-server"        // none; neither site has the server's configuration
	MissingServer        Topic = "missing-server"   // none
	MissingMaui          Topic = "missing-maui"     // none
	MissingNodes         Topic = "missing-nodes"    // none
	MissingSlurmFile     Topic = "missing-file"     // the file
	UnreadSlurmFile      Topic = "unread-file"      // the file's name, and the hashes of both versions if the sites have it
	OtherScheduler       Topic = "scheduler"        // none; the sites have no scheduler in common
	SubmitScript         Topic = "submit-script"    // the hashes of both versions of job_submit.lua
	MoabConfiguration    Topic = "moab"             // none
	HiddenProcct         Topic = "hidden-procct"    // the queue, setting and value
	IncompletePlacement  Topic = "placement"        // the queue
	TooManyRegions       Topic = "too-many-regions" // the entry queue
	PartialQueue         Topic = "partial-queue"    // the queue
	JobTypeFilter        Topic = "job-type"         // the queue that sets disallowed_types
	SubmitHostFilter     Topic = "submit-host"      // the queue that sets acl_host_enable
	NonNumericLimit      Topic = "non-numeric"      // the queue that has the limit
	DaemonFailure        Topic = "daemon"           // the ID of the lint rule, and the line, with white space normalized
	UnknownVerdict       Topic = "verdict"          // why the verdict is unknown
)
